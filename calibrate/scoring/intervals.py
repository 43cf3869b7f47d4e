"""Confidence intervals."""

from math import sqrt
from statistics import NormalDist

Interval = tuple[float, float]
DEFAULT_CONFIDENCE = 0.95


def wilson(rate: float, size: float, quantile: float) -> Interval:
    """The Wilson score interval, which keeps its width at 0% and 100%."""
    pull = quantile**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    half = quantile * sqrt(rate * (1 - rate) / size + pull / (4 * size)) / (1 + pull)
    return 0.0 if rate == 0 else max(0.0, centre - half), 1.0 if rate == 1 else min(1.0, centre + half)


def normal_quantile(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)
