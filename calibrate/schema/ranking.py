"""The result of `rank`."""

from typing import Literal

from calibrate.schema.judging import ModelInfo
from calibrate.schema.scores import CheckedPrecision, GroupScore, Interval, UnitCost
from mutants.plant import Plant
from mutants.record import Record


class RankedReviewer(UnitCost, CheckedPrecision):
    label: str
    """From `--label`, or else made of its command. No two are equal."""
    rank: int
    """One more than the number of reviewers that surely catch more."""
    run_id: str
    review_cmd: str | None
    reviewer_id: str | None
    recall: float
    recall_interval: Interval
    caught: int
    total: int
    precision: float | None
    """Strict."""
    precision_interval: Interval | None
    failed_precision_gate: bool
    ruled_out: str | None = None
    """Why it cannot be recommended."""
    caught_elsewhere: int = 0
    noise_per_review: Interval | None = None
    findings_per_review: float
    cost_interval: Interval | None
    seconds_per_review: float
    seconds_interval: Interval | None
    failed_reviews: int
    review_count: int
    per_category: dict[str, GroupScore]


class Together(Record):
    """What reviewers catch when the findings of all are read."""

    recall: float
    recall_interval: Interval
    gain: float
    """Over the best of them alone, on the same plants."""


class RankedPair(Record):
    """`first` stands above `second` in `reviewers`."""

    first: str
    second: str
    recall_delta: float
    """The first's recall less the second's, on the plants that were measured in both."""
    recall_delta_interval: Interval
    """Widened for the number of pairs."""
    better: str | None
    """The one that surely catches more, however unjudged plants fall."""
    plants: int
    together: Together


class UncaughtPlant(Plant):
    commit: str


class Ranking(Record):
    """The result of `rank`."""

    schema_version: Literal[1] = 1
    summary: str
    """The recommendation, with its reason."""
    recommended: str | None
    """A label; null when every reviewer is ruled out."""
    margin: float
    suite: str
    judge: ModelInfo
    reviewers: tuple[RankedReviewer, ...]
    """Best first."""
    pairs: tuple[RankedPair, ...]
    all_together: Together | None
    """Null when no plant was measured in all runs."""
    none_caught: tuple[UncaughtPlant, ...]
    """Missed by every reviewer in every repeat. A plant that was unjudged in some run is not among them."""
    warnings: tuple[str, ...]
