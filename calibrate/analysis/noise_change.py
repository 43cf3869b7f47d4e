"""How the noise of two reviewers differs on the same cases. `compare` and `rank` both stand on this. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

from calibrate.analysis.comparable import assessors_differ
from calibrate.schema.comparison import ChangeVerdict
from calibrate.schema.report import Report
from calibrate.schema.review import JudgedFinding, Review
from calibrate.schema.scores import Interval
from calibrate.scoring.clusters import groups_of
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, normal_quantile
from calibrate.scoring.noise import RunNoise, case_interval
from calibrate.scoring.report import planted_reviews

NOISE_MARGIN = 1.0
"""In findings a review: a rise of up to this is no worse."""


@dataclass(frozen=True)
class NoiseChange:
    delta: Interval
    interval: Interval
    ceiling_rise: float
    """By how much the high end rose."""

    @property
    def verdict(self) -> ChangeVerdict:
        low, high = self.interval
        return "regressed" if low > 0 else "no-worse" if high <= NOISE_MARGIN else "inconclusive"

    @property
    def is_suspect(self) -> bool:
        """Two reviewers with as many unchecked findings give no cause for doubt, though nothing is shown."""
        return self.verdict == "regressed" or (
            self.verdict != "no-worse" and self.ceiling_rise > NOISE_MARGIN
        )


def comparable_noise(reports: Sequence[Report]) -> list[RunNoise]:
    """A stricter assessor would look like a noisier reviewer, so unlike assessors are not heard."""

    def unassessed(review: Review) -> Review:
        findings = (
            each.model_copy(update={"estimate": None, **({"assessment": None} if is_models(each) else {})})
            for each in review.findings
        )
        return review.model_copy(update={"findings": tuple(findings)})

    def is_models(finding: JudgedFinding) -> bool:
        return finding.assessment is not None and finding.assessment.evidence == "model"

    runs = list(map(planted_reviews, reports))
    if assessors_differ(reports):
        runs = [list(map(unassessed, reviews)) for reviews in runs]
    return [RunNoise.of_reviews(reviews, reports[0].by_location) for reviews in runs]


def noise_change(old: RunNoise, new: RunNoise, confidence: float = DEFAULT_CONFIDENCE) -> NoiseChange | None:
    """None where no case was reviewed by both."""
    before, after = old.by_case(), new.by_case()
    cases = sorted(before.keys() & after.keys())
    if not cases:
        return None
    moves = {case: (after[case][0] - before[case][1], after[case][1] - before[case][0]) for case in cases}
    least, most = (fmean(each[end] for each in moves.values()) for end in (0, 1))
    low, high = case_interval(moves, groups_of(old.reviews), confidence)
    # A few reviews may agree by luck, so a rise must also pass the spread of two Poisson counts.
    chance = normal_quantile(confidence) * sqrt(sum(after[case][0] + before[case][1] for case in cases))
    return NoiseChange(
        (round(least, 6), round(most, 6)),
        (min(low, round(least - chance / len(cases), 6)), high),
        round(fmean(after[case][1] - before[case][1] for case in cases), 6),
    )
