"""What a reviewer's comments cost the reader: those that are invalid, trivial or repeats. Pure.

Every rule here is monotone: one more finding never lowers either end of a review's noise.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from calibrate.schema.review import Estimate, JudgedFinding, NoiseKind, Review
from calibrate.schema.scores import Interval
from calibrate.scoring.clusters import Groups, groups_of
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, Amount, amount_interval, normal_quantile, wilson
from calibrate.scoring.locate import nearest_hunk
from calibrate.scoring.score import Scored, score
from calibrate.scoring.similarity import Said


def noise_kinds(scored: Scored, by_location: bool = False) -> list[NoiseKind | None]:
    """For each finding. `by_location` says that no judge read them, so two near one plant may differ."""
    findings, real = scored.review.findings, Said()
    kinds: dict[int, NoiseKind | None] = {}
    named: set[tuple[str, int]] = set()
    for index, outcome in sorted(enumerate(scored.outcomes), key=lambda each: each[1] != "true-positive"):
        if outcome == "unjudged":
            kinds[index] = "unchecked"
        elif outcome in ("true-positive", "duplicate"):
            # A past bug may lie in several places, and each is worth a comment.
            hunks = _hunks_named(findings[index], scored.review)
            if outcome == "duplicate" and hunks <= named:
                kinds[index] = "unchecked" if by_location else "repeat"
            named |= hunks
            real.add(findings[index])
    for index in scored.unmatched:
        finding = findings[index]
        verdict = finding.assessment.verdict if finding.assessment else "unknown"
        if verdict in ("invalid", "trivial"):
            kinds[index] = verdict
            continue
        # Without evidence, two like remarks may be about two real bugs. An estimate counts repeats already.
        is_copy = finding.estimate is None and real.has_copy(finding)
        if is_copy or (verdict == "valid" and real.has_remark(finding)):
            kinds[index] = "repeat"
        elif verdict == "unknown":
            kinds[index] = "unchecked"
        real.add(finding)
    return [kinds.get(index) for index in range(len(findings))]


def _hunks_named(finding: JudgedFinding, review: Review) -> set[tuple[str, int]]:
    identified = {verdict.plant for verdict in finding.verdicts if verdict.match}
    return {(plant.id, nearest_hunk(finding, plant)) for plant in review.plants if plant.id in identified}


def estimate_from(sample: Sequence[NoiseKind | None]) -> Estimate | None:
    """None where nothing of the sample was decided."""
    useful, undecided = sample.count(None), sample.count("unchecked")
    false, quantile = sample.count("invalid") + sample.count("trivial"), normal_quantile(DEFAULT_CONFIDENCE)
    if undecided == len(sample):
        return None

    def chance(sure: int) -> Interval:
        size = sure + undecided + useful
        if not size:  # All were repeats of real bugs.
            return 0, 1
        return wilson(sure / size, size, quantile)[0], wilson((sure + undecided) / size, size, quantile)[1]

    return Estimate(
        noise=chance(false + sample.count("repeat")),
        false=chance(false),
        false_share=false / max(false + useful, 1),
    )


def _chance(finding: JudgedFinding, kind: NoiseKind | None) -> Interval:
    if kind == "unchecked":
        return finding.estimate.noise if finding.estimate else (0, 1)
    return (1, 1) if kind else (0, 0)


def noise_in(scored: Scored, by_location: bool = False) -> Interval:
    chances = list(map(_chance, scored.review.findings, noise_kinds(scored, by_location)))
    return sum(low for low, _ in chances), sum(high for _, high in chances)


@dataclass(frozen=True)
class RunNoise:
    """The noise of each review of a run; None for one that failed."""

    reviews: Sequence[Review]
    ranges: Sequence[Interval | None]

    @classmethod
    def of(cls, scored: Sequence[Scored], by_location: bool = False) -> Self:
        ranges = [noise_in(each, by_location) if each.review.error is None else None for each in scored]
        return cls([each.review for each in scored], ranges)

    @classmethod
    def of_reviews(cls, reviews: Sequence[Review], by_location: bool) -> Self:
        return cls.of([score(review) for review in reviews], by_location)

    def assuming(self, went_well: bool | None) -> "RunNoise":
        """A failed review is silent at best, and at worst as noisy as the noisiest that finished."""
        finished = list(filter(None, self.ranges))
        if went_well is None or not finished:
            return self
        stand_in = (0.0, 0.0) if went_well else (max(r[0] for r in finished), max(r[1] for r in finished))
        return RunNoise(self.reviews, [each or stand_in for each in self.ranges])

    @property
    def per_review(self) -> Interval | None:
        lows, highs = ([each[end] for each in self.ranges if each] for end in (0, 1))
        return (round(fmean(lows), 6), round(fmean(highs), 6)) if lows else None

    def by_case(self) -> dict[int, Interval]:
        """The mean of each case's repeats."""
        repeats = defaultdict(list)
        for review, each in zip(self.reviews, self.ranges, strict=True):
            if each:
                repeats[review.case].append(each)
        return {case: (fmean(r[0] for r in own), fmean(r[1] for r in own)) for case, own in repeats.items()}

    def interval(self, confidence: float) -> Interval:
        """For other changes like these."""
        low, high = case_interval(self.by_case(), groups_of(self.reviews), confidence)
        return max(0.0, low), high


def case_interval(ranges: dict[int, Interval], groups: Groups, confidence: float) -> Interval:
    """For the mean of an amount that is known, in each case, only to lie in a range."""
    members = defaultdict(list)
    for case, each in sorted(ranges.items()):
        members[groups[case]].append(each)
    lows, highs = (
        [Amount(sum(each[end] for each in own), len(own)) for own in members.values()] for end in (0, 1)
    )
    return amount_interval(lows, confidence)[0], amount_interval(highs, confidence)[1]
