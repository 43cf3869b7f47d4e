"""From a few reviews to many: what their amounts and counts will add up to. Pure, and seeded."""

import heapq
from collections.abc import Sequence
from math import exp, log, sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, student_quantile

_DRAWS = 600
# An amount is a fixed part, and a part that grows with the diff or with its root. The share is that at the mean size.
_SHAPES = [(share / 10, power) for share in range(10) for power in (0.5, 1.0)]
# A few reviews may agree by chance, so one more is assumed that is off by this share.
_ASSUMED_SPREAD = 0.25


class Guess(NamedTuple):
    low: float
    likely: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> "Guess":
        return cls(value, value, value)

    def plus(self, other: "Guess") -> "Guess":
        return Guess(*map(sum, zip(self, other, strict=True)))

    def times(self, other: "Guess") -> "Guess":
        return Guess(*(mine * theirs for mine, theirs in zip(self, other, strict=True)))


def amount_for(seen: Sequence[tuple[int, float]], sizes: Sequence[int], jobs: int = 1) -> Guess:
    """Dollars or seconds, for diffs of these `sizes`. `seen` holds sizes with their amounts.

    A few reviews cannot tell how the amount grows with the diff, so each shape is drawn as often as it is likely.
    With several `jobs`, the result is the time at which the last review ends.
    """
    mean = fmean(amount for _, amount in seen)
    if not (mean > 0 and sizes):
        return Guess.exactly(0)
    usual, freedom = max(fmean(sizes), 1), len(seen)

    def curve(shape: tuple[float, float], size: int) -> float:
        return 1 - shape[0] + shape[0] * float((size / usual) ** shape[1])

    fits = []
    for shape in _SHAPES:
        logs = [log(max(amount, mean / 20) / curve(shape, size)) for size, amount in seen]
        centre = fmean(logs)
        squares = sum((each - centre) ** 2 for each in logs) + _ASSUMED_SPREAD**2
        # The level comes from the amounts themselves, since their logarithms hide a few dear reviews.
        level = fmean(amount / curve(shape, size) for size, amount in seen)
        fits.append((squares, level, [curve(shape, size) for size in sizes]))
    best = min(fit[0] for fit in fits)
    chance, totals = Random(0), []
    for squares, level, expected in chance.choices(
        fits, [(best / f[0]) ** (freedom / 2) for f in fits], k=_DRAWS
    ):
        spread = sqrt(squares / chance.gammavariate(freedom / 2, 2))
        level *= chance.lognormvariate(0, spread / sqrt(freedom))
        ends = [0.0] * jobs
        for each in expected:
            heapq.heapreplace(ends, ends[0] + level * each * chance.lognormvariate(-(spread**2) / 2, spread))
        totals.append(max(ends))
    totals.sort()
    outside = int(_DRAWS * (1 - DEFAULT_CONFIDENCE) / 2)
    return Guess(totals[outside], totals[_DRAWS // 2], totals[-1 - outside])


def count_for(seen: Sequence[tuple[int, float]], units: int) -> Guess:
    """Such as the judge's calls for this many bugs. `seen` holds each review's units with its count."""
    rows = [row for row in seen if row[0]]
    if not (rows and units):
        return Guess.exactly(0)
    had, total = sum(size for size, _ in rows), sum(number for _, number in rows)
    if not total:
        return Guess(0, 0, 3 * units / had)  # The rule of three.
    squares = sum((number - size * total / had) ** 2 for size, number in rows)
    # Never steadier than independent events are.
    variance = max(squares * len(rows) / max(len(rows) - 1, 1), total) / total**2 * (1 + had / units)
    factor = exp(student_quantile(DEFAULT_CONFIDENCE, max(len(rows) - 1, 4)) * sqrt(variance))
    likely = units * total / had
    return Guess(likely / factor, likely, likely * factor)
