"""A floor, and how a score stood against it."""

from typing import Literal

from mutants.record import Record

GateResult = Literal["pass", "fail", "inconclusive"]
RunVerdict = Literal["pass", "fail", "inconclusive", "empty", "partial"]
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


class Gating(Record):
    """The floors, and how the run did against them."""

    verdict: RunVerdict
    gate_pass: bool | None
    """Null when the verdict is neither `pass` nor `fail`."""
    min_recall: float
    min_precision: float | None
    min_category_recall: dict[str, float]
    min_category_precision: dict[str, float]
    confidence: float | None
    precision_basis: Basis = "strict"
    gates: tuple[Gate, ...]
