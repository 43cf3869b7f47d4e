"""How the noise of two reviewers differs on the same cases. `compare` and `rank` both stand on this. Pure."""

from dataclasses import dataclass
from math import sqrt
from statistics import fmean

from calibrate.schema.comparison import ChangeVerdict
from calibrate.schema.scores import Interval
from calibrate.scoring.clusters import groups_of
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, normal_quantile
from calibrate.scoring.noise import RunNoise, case_interval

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
