"""The result of `compare`."""

from typing import Literal

from calibrate.schema.finding import Usage
from calibrate.schema.gate import Basis
from calibrate.schema.judging import ModelInfo
from calibrate.schema.scores import Healthy, Interval, UnitCost
from mutants.plant import Plant
from mutants.record import Record

ChangeVerdict = Literal["no-worse", "regressed", "inconclusive"]


class Delta(Record):
    old: float
    new: float
    delta: float
    interval: Interval
    verdict: ChangeVerdict
    size: int
    """Paired plants; for precision, findings."""


class Side(UnitCost):
    run_id: str
    review_cmd: str | None
    label: str | None = None
    reviewer_id: str | None = None
    recall: float | None
    recall_interval: Interval | None
    precision: float | None
    precision_range: Interval | None = None
    assessed_precision: float | None = None
    noise_per_review: Interval | None = None
    findings_per_review: float | None = None
    healthy: Healthy | None = None
    caught_elsewhere: int = 0
    failed_reviews: int
    review_count: int
    review_seconds: float
    review_usage: Usage


class CategoryChange(Record):
    verdict: ChangeVerdict
    old_recall: float
    new_recall: float
    recall_delta: float
    recall_delta_interval: Interval
    plants: int


class ChangedPlant(Plant):
    commit: str
    old: float
    """The share of its repeats in which the old reviewer caught it; likewise `new`."""
    new: float
    old_findings: tuple[str, ...]
    """What the old reviewer said near it; likewise `newFindings`."""
    new_findings: tuple[str, ...]
    not_reviewed: bool = False
    """Newly missed, in a file that the new reviewer says it left out."""


class Comparison(CategoryChange):
    """The result of `compare`."""

    schema_version: Literal[1] = 1
    summary: str
    shared_plants: int | None = None
    """The bugs that count and that both runs showed alike. Every figure is on those, and on their reviews."""
    improved: bool = False
    """Something is surely better, and recall and noise are both shown to be no worse."""
    noise_delta: Interval | None = None
    """The change in noise a review, with the unchecked findings falling for the new reviewer and then against it."""
    noise_delta_interval: Interval | None = None
    noise_verdict: ChangeVerdict | None = None
    margin: float
    confidence: float = 0.95
    """Of the changes' intervals. It is higher where a run stopped early."""
    precision_basis: Basis = "strict"
    more_plants_needed: int | None
    precision: Delta | None
    """Null unless it was asked for."""
    per_category: dict[str, CategoryChange]
    """Their intervals are widened for the number of categories."""
    suite: str
    judge: ModelInfo
    old: Side
    new: Side
    newly_missed: tuple[ChangedPlant, ...]
    newly_caught: tuple[ChangedPlant, ...]
    warnings: tuple[str, ...]
