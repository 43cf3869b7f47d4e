"""Confidence intervals for plants that come in groups.

Plants of one group (see `clusters`) share its difficulty, so they tell less than as many independent ones. The
spread between groups measures by how much. With few groups, or few misses, that spread is itself a poor
estimate, so it is blended with an assumed one. `benchmarks/simulate.py` measures the result.

Only a run that is one group takes its plants as independent, since it speaks for that commit alone. A slice
of a larger run speaks for all commits, even when its plants lie in one. So callers pass every group of the
run, those that the slice leaves empty included.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from operator import mul
from random import Random
from statistics import NormalDist, fmean, stdev

from calibrate.schema.scores import Interval

DEFAULT_CONFIDENCE = 0.95
# The assumption: two plants of one commit correlate this much, and that weighs as much as this many commits.
ASSUMED_CORRELATION = 0.3
ASSUMED_GROUPS = 4
_DRAWS = 1000


@dataclass(frozen=True)
class Group:
    """One commit's part of a rate."""

    hits: float
    total: float
    size: float
    """Distinct plants, or findings a repeat: repeating a review adds to `total` and not to this."""


@dataclass(frozen=True)
class Amount:
    """One group's sum of a count, such as of noise."""

    total: float
    reviews: int


def wilson(rate: float, size: float, quantile: float) -> Interval:
    """The Wilson score interval, which keeps its width at 0% and 100%."""
    pull = quantile**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    half = quantile * sqrt(rate * (1 - rate) / size + pull / (4 * size)) / (1 + pull)
    return 0.0 if rate == 0 else max(0.0, centre - half), 1.0 if rate == 1 else min(1.0, centre + half)


def normal_quantile(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def student_quantile(confidence: float, freedom: float) -> float:
    """By Fisher's expansion, which is within 1% from four degrees of freedom on; SciPy is a lot for one function."""
    z = normal_quantile(confidence)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def rate_of(groups: Sequence[Group]) -> float | None:
    total = sum(group.total for group in groups)
    return sum(group.hits for group in groups) / total if total else None


def rate_interval(groups: Sequence[Group], confidence: float = DEFAULT_CONFIDENCE) -> Interval | None:
    """Wilson's interval, on the number of independent plants that the groups are worth."""
    whole_run_is_one = len(groups) == 1
    groups = [group for group in groups if group.total]
    rate = rate_of(groups)
    if rate is None:
        return None
    size = sum(group.size for group in groups)
    if whole_run_is_one or size <= 1:  # A lone plant has none to fall together with.
        return wilson(rate, size, normal_quantile(confidence))
    # Only the rarer outcome can show whether outcomes bunch.
    evidence = min(len(groups) - 1, size * min(rate, 1 - rate))
    seen = _variance(_residuals(groups)) * size / (rate * (1 - rate)) if evidence else 1.0
    inflation = _cautious(seen, evidence, _assumed_inflation(groups))
    quantile = student_quantile(confidence, len(groups) - 1 + ASSUMED_GROUPS)
    return wilson(rate, size / max(1.0, inflation), quantile)


def change_interval(
    old: Sequence[Group], new: Sequence[Group], disagreement: float, confidence: float = DEFAULT_CONFIDENCE
) -> Interval:
    """For the new rate less the old, over the same commits in the same order.

    `disagreement` is the sum of squared changes over the plants, which gives the spread if they were independent.
    """
    change = (rate_of(new) or 0) - (rate_of(old) or 0)
    size = min(sum(group.size for group in side) for side in (old, new))
    # Two made-up plants that changed, one each way, keep the width when no real one did.
    independent = max(disagreement + 2 - size * change**2, 2) / size**2
    if len(old) == 1:
        variance, quantile = independent, normal_quantile(confidence)
    else:
        filled = [(a, b) for a, b in zip(old, new, strict=True) if a.total or b.total]
        old, new = [a for a, _ in filled], [b for _, b in filled]
        evidence = min(len(old) - 1, disagreement)
        moves = [b - a for a, b in zip(_residuals(old), _residuals(new), strict=True)]
        seen = _variance(moves) if evidence else 0.0
        assumed = independent * _assumed_inflation(old)
        variance = max(independent, _cautious(seen, evidence, assumed))
        quantile = student_quantile(confidence, len(old) - 1 + ASSUMED_GROUPS)
    half = quantile * sqrt(variance)
    return max(-1.0, change - half), min(1.0, change + half)


def mean_interval(values: Sequence[float]) -> Interval | None:
    """Student's interval for the mean of amounts, such as costs. Fewer than five say too little of their spread."""
    if len(values) < 5:
        return None
    half = student_quantile(DEFAULT_CONFIDENCE, len(values) - 1) * stdev(values) / sqrt(len(values))
    return max(0.0, fmean(values) - half), fmean(values) + half


def amount_interval(groups: Sequence[Amount], confidence: float) -> Interval:
    """For a count a review, by a Bayesian bootstrap over the groups.

    Student's interval would not do: one very noisy review widens it so much that its lower end falls. Here every
    draw is a weighted mean with fixed weights, so both ends rise with every count. The ends are taken further out
    where groups are few, and each is moved by one finding, which keeps a width where all groups agree.
    """
    totals, reviews = [g.total for g in groups], tuple(g.reviews for g in groups)
    means = sorted(sum(map(mul, weights, totals)) / whole for weights, whole in _draws(reviews))
    freedom = max(len(groups) - 1, 1)
    tail = NormalDist().cdf(-student_quantile(confidence, freedom) * sqrt(1 + 2 / freedom))
    outside, slack = int(tail * _DRAWS), 1 / sum(group.reviews for group in groups)
    return round(means[outside] - slack, 6), round(means[-1 - outside] + slack, 6)


@lru_cache(maxsize=4)
def _draws(reviews: tuple[int, ...]) -> list[tuple[list[float], float]]:
    """A weight for each group, and the weighted number of reviews."""
    chance = Random(0)
    weights = ([chance.expovariate(1) for _ in reviews] for _ in range(_DRAWS))
    return [(own, sum(map(mul, own, reviews))) for own in weights]


def _cautious(seen: float, evidence: float, assumed: float) -> float:
    """The assumption may widen an interval, and never narrows one."""
    return max(seen, (evidence * seen + ASSUMED_GROUPS * assumed) / (evidence + ASSUMED_GROUPS))


def _residuals(groups: Sequence[Group]) -> list[float]:
    rate, total = rate_of(groups) or 0, sum(group.total for group in groups)
    return [(group.hits - rate * group.total) / total for group in groups]


def _variance(residuals: Sequence[float]) -> float:
    return sum(each**2 for each in residuals) * len(residuals) / (len(residuals) - 1)


def _assumed_inflation(groups: Sequence[Group]) -> float:
    typical = sum(group.size**2 for group in groups) / sum(group.size for group in groups)
    return 1 + ASSUMED_CORRELATION * max(0.0, typical - 1)
