"""A floor, and how a score stood against it."""

from typing import Literal

from mutants.record import Record

GateResult = Literal["pass", "fail", "inconclusive"]
Basis = Literal["strict", "adjusted", "triaged", "assessed"]
Metric = Literal["recall", "precision"]


class Gate(Record):
    name: str
    metric: Literal["recall", "precision", "independence"]
    category: str | None = None
    floor: float | None = None
    value: float | None = None
    range: tuple[float, float] | None = None
    """What was held against the floor: the gate passes on the lower end and fails on the upper."""
    result: GateResult
    basis: Basis | None = None
    """Of a precision gate."""
    only_unchecked: bool = False
    """It would pass if the findings that nothing has checked were true."""
