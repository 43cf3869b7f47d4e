"""The change between two reviewers on the same plants, and what it shows."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import ceil

from calibrate.schema.comparison import ChangeVerdict, Delta
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, Group, change_interval, normal_quantile, rate_of

POWER = 0.8
# For planning only: the share of plants on which two reviewers of about equal skill differ.
TYPICAL_DISAGREEMENT = 0.3


@dataclass(frozen=True)
class Paired:
    """One plant: the share of its repeats in which each reviewer caught it."""

    group: str
    category: str
    old: float
    new: float


def delta_of(
    old: Sequence[Group], new: Sequence[Group], disagreement: float, margin: float, confidence: float
) -> Delta:
    low, high = change_interval(old, new, disagreement, confidence)
    before, after = rate_of(old) or 0.0, rate_of(new) or 0.0
    return Delta(
        old=before,
        new=after,
        delta=after - before,
        interval=(low, high),
        verdict="regressed" if high < 0 else "no-worse" if low > -margin else "inconclusive",
        size=round(min(sum(group.size for group in side) for side in (old, new))),
    )


def recall_delta(
    plants: Sequence[Paired],
    margin: float,
    run_groups: Sequence[str] = (),
    confidence: float = DEFAULT_CONFIDENCE,
) -> Delta:
    """`run_groups` names the run's groups, when these plants are only a slice of it."""
    groups: dict[str, list[Paired]] = defaultdict(list, {name: [] for name in run_groups})
    for plant in plants:
        groups[plant.group].append(plant)
    old = [Group(sum(plant.old for plant in each), len(each), len(each)) for each in groups.values()]
    new = [Group(sum(plant.new for plant in each), len(each), len(each)) for each in groups.values()]
    return delta_of(old, new, sum((plant.new - plant.old) ** 2 for plant in plants), margin, confidence)


def precision_delta(old: Sequence[Group], new: Sequence[Group], margin: float) -> Delta:
    """Findings cannot be paired, only commits; so within a commit the two sides count as independent."""
    sides = [(rate_of(side) or 0.0, sum(group.size for group in side)) for side in (old, new)]
    size, change = min(size for _, size in sides), sides[1][0] - sides[0][0]
    variance = sum(rate * (1 - rate) / count for rate, count in sides)
    return delta_of(old, new, variance * size**2 + size * change**2, margin, DEFAULT_CONFIDENCE)


def corrected(confidence: float, intervals: int) -> float:
    """Bonferroni's rule. Without it, one of a dozen intervals would often miss the truth by chance."""
    return 1 - (1 - confidence) / max(intervals, 1)


def category_deltas(
    plants: Sequence[Paired],
    margin: float,
    run_groups: Sequence[str] = (),
    confidence: float = DEFAULT_CONFIDENCE,
) -> dict[str, Delta]:
    names = sorted({plant.category for plant in plants})
    confidence = corrected(confidence, len(names))
    groups = [*run_groups, *(plant.group for plant in plants)]
    return {
        name: recall_delta([p for p in plants if p.category == name], margin, groups, confidence)
        for name in names
    }


def joint_verdict(main: Sequence[Delta], categories: Sequence[Delta]) -> ChangeVerdict:
    if any(each.verdict == "regressed" for each in (*main, *categories)):
        return "regressed"
    return "no-worse" if all(each.verdict == "no-worse" for each in main) else "inconclusive"


def more_needed(change: Delta, margin: float) -> int | None:
    """About how many more would settle an inconclusive change, if it stays as it is."""
    room = max(-change.delta, change.delta + margin)
    if room <= 0:
        return None
    half = max(change.delta - change.interval[0], change.interval[1] - change.delta)
    return 10 * max(1, ceil(change.size * ((half / room) ** 2 - 1) / 10))


def groups_needed(sizes: Sequence[int], drop: float) -> int | None:
    """How many groups of such sizes show this drop four times in five."""

    def shows(groups: int) -> bool:
        return (smallest_drop(list(islice(cycle(sizes), groups))) or 1) <= drop

    # Groups of one plant need the most: about 8 times the disagreement over the square of the drop.
    return (
        bisect_left(range(ceil(16 * TYPICAL_DISAGREEMENT / drop**2)), True, lo=2, key=shows)
        if sizes
        else None
    )


def smallest_drop(sizes: Sequence[int]) -> float | None:
    """The drop in recall that groups of these sizes show four times in five; None when even all of it would not."""
    if not sizes:
        return None
    groups, plants = [Group(0, size, size) for size in sizes], sum(sizes)
    for points in range(1, 101):
        drop = points / 100
        disagreement = max(drop, TYPICAL_DISAGREEMENT)
        spread = ((disagreement - drop**2) / plants) ** 0.5
        # The made-up groups show no spread of their own, so this is the interval for independent plants, or wider.
        dropped = [Group(-drop * size, size, size) for size in sizes]
        _, high = change_interval(groups, dropped, disagreement * plants)
        if high + normal_quantile(2 * POWER - 1) * spread < 0:
            return drop
    return None
