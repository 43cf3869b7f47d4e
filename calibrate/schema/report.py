"""The report: one versioned document that is enough to render, compare and judge a run again."""

from typing import Literal, Self

from pydantic import Field, model_validator

from calibrate.schema.comparison import Comparison
from calibrate.schema.gate import Gating
from calibrate.schema.judging import Judging
from calibrate.schema.review import JudgedFinding, NoiseKind, Outcome, PlacedPlant, Review, ReviewInfo, Status
from calibrate.schema.run_info import RunInfo
from calibrate.schema.scores import Baseline, Cost, Noise, Recall
from mutants.record import Record

Triage = Literal["pending", "published", "declined"]


class PlantResult(PlacedPlant):
    review: int
    """An index into `reviews`."""
    commit: str
    status: Status
    located: bool
    elsewhere: bool = False
    """Caught only by a finding away from its lines."""


class FindingResult(JudgedFinding):
    id: str
    """Made from the finding's content."""
    review: int
    commit_line: int | None = None
    """`line` as it is in the commit; null on a planted line, which the commit does not have."""
    outcome: Outcome
    noise: NoiseKind | None = None
    """Why it is noise, or `unchecked` if it may be. Null for a useful or filtered finding."""
    triage: Triage | None = None
    """Set for a false positive."""


class Evidence(Record):
    """The reviews, plants and findings that every figure is computed from."""

    unjudged: int
    """Pairs of a finding and a plant that the judge did not answer."""
    failed_reviews: int
    equivalent_excluded: int
    """Plants that nothing told from the original, those with a broken witness included."""
    broken_witnesses: int
    commit_ids: tuple[str, ...]
    review_exit_code: int | None
    """Of the last review."""
    reviews: tuple[ReviewInfo, ...] = Field(repr=False)
    baseline_reviews: tuple[Review, ...] = Field(repr=False)
    plants: tuple[PlantResult, ...] = Field(repr=False)
    findings: tuple[FindingResult, ...] = Field(repr=False)

    @model_validator(mode="after")
    def _refers_to_itself(self) -> Self:
        planted = {(plant.review, plant.id) for plant in self.plants}
        reviews = {plant.review for plant in self.plants} | {finding.review for finding in self.findings}
        judged = {
            (finding.review, verdict.plant) for finding in self.findings for verdict in finding.verdicts
        }
        if not reviews <= set(range(len(self.reviews))) or not judged <= planted:
            raise ValueError("a plant or finding refers to a review or plant that is not in the report")
        return self


# Fields print in the reverse of this order, so the verdict comes first and the evidence last.
class Report(Evidence, RunInfo, Judging, Cost, Baseline, Noise, Recall, Gating):
    """The result of a run: its parts, printed side by side as one flat document."""

    schema_version: Literal[1] = 1
    warnings: tuple[str, ...]
    comparison: Comparison | None = None
    """With the run that `--against` names. It is printed, and not stored."""
