"""A limit, and how a score stood against it."""

from typing import Literal

from mutants.plant import BugSeverity
from mutants.record import Record

GateResult = Literal["pass", "fail", "inconclusive"]
RunVerdict = Literal["pass", "fail", "inconclusive", "empty", "partial"]
Basis = Literal["strict", "adjusted", "triaged", "assessed"]
Metric = Literal["recall", "precision"]


class Gate(Record):
    name: str
    metric: Literal["recall", "precision", "noise", "independence"]
    category: str | None = None
    floor: float | None = None
    ceiling: float | None = None
    """Of the noise gate, which has no floor."""
    value: float | None = None
    range: tuple[float, float] | None = None
    """What was held against the limit: the gate passes or fails only if all of it does."""
    result: GateResult
    basis: Basis | None = None
    """Of a precision gate."""
    only_unchecked: bool = False
    """It would pass if the findings that nothing has checked were true."""
    comment_cap: int | None = None
    """Set where the reviewer seems to stop at this many findings, and snapshots showed it more bugs than that."""
    bugs_needed: int | None = None
    """Set where recall meets the floor, but on fewer bugs than this, which is too few to pass."""


class Gating(Record):
    """The limits, and how the run did against them."""

    verdict: RunVerdict
    gate_pass: bool | None
    """Null when the verdict is neither `pass` nor `fail`."""
    min_recall: float
    min_bug_severity: BugSeverity = "medium"
    max_noise: float | None = None
    """Null in a run that had no noise gate."""
    min_precision: float | None
    min_category_recall: dict[str, float]
    min_category_precision: dict[str, float]
    confidence: float | None
    precision_basis: Basis = "strict"
    precision_basis_given: bool = False
    """False where the evidence chose it."""
    gates: tuple[Gate, ...]
