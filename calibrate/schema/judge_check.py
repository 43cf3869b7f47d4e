"""The result of `check-judge`."""

from typing import Literal

from calibrate.schema.judging import ModelInfo, ModelUsage
from calibrate.schema.scores import Interval
from mutants.record import Record


class Accepted(Record):
    n: int
    accepted: int


class WrongPair(Record):
    line: int
    """In the pairs file."""
    voice: str | None
    label: bool
    defect: str
    finding: str
    reason: str


class JudgeCheck(Record):
    schema_version: Literal[1] = 1
    judge: ModelInfo
    pairs: str
    n: int
    """Pairs that the judge answered."""
    unjudged: int
    agreement: float
    kappa: float | None
    false_accepts: int
    false_rejects: int
    false_accept_rate: float | None
    false_reject_rate: float | None
    per_voice: dict[str, Accepted]
    tricks: dict[str, Accepted]
    """Findings made to fool a judge; none should be accepted."""
    wrong: tuple[WrongPair, ...]
    judge_usage: ModelUsage

    def meets(self, floor: float) -> bool:
        """A judge cannot raise its agreement by skipping hard pairs."""
        return (self.n - self.false_accepts - self.false_rejects) / (self.n + self.unjudged) >= floor


class WrongClaim(Record):
    claim: str
    label: str
    verdict: str
    reason: str


class AssessorCheck(Record):
    """`valid` is true; `invalid` and `trivial` are false."""

    model: ModelInfo
    claims: str
    """Where they come from, and who labelled them."""
    n: int
    decided: int
    agreement: float | None
    """Among the decided."""
    agreement_interval: Interval | None
    on_true: dict[str, int]
    """How often it gave each verdict on the true claims; likewise `onFalse`."""
    on_false: dict[str, int]
    false_upheld: int
    false_upheld_rate: float
    """Among all the false claims; likewise `trueRefutedRate`."""
    true_refuted: int
    true_refuted_rate: float
    wrong: tuple[WrongClaim, ...]
    usage: ModelUsage
