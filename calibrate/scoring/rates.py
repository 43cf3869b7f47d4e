"""Recall and precision over many scored reviews."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from calibrate.schema.gate import Basis
from calibrate.schema.review import PlacedPlant, Review
from calibrate.schema.scores import Interval
from calibrate.scoring.clusters import Groups, groups_of
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, Group, rate_interval, rate_of
from calibrate.scoring.precision_basis import credit_for
from calibrate.scoring.score import Scored

PlantFilter = Callable[[Review, PlacedPlant], bool]


@dataclass(frozen=True)
class Rate:
    groups: tuple[Group, ...]

    @property
    def hits(self) -> int:
        return int(sum(group.hits for group in self.groups))

    @property
    def total(self) -> int:
        return int(sum(group.total for group in self.groups))

    @property
    def size(self) -> int:
        """Distinct bugs: a repeat is no new evidence."""
        return int(sum(group.size for group in self.groups))

    @property
    def value(self) -> float | None:
        return rate_of(self.groups)

    def interval(self, confidence: float = DEFAULT_CONFIDENCE) -> Interval | None:
        return rate_interval(self.groups, confidence)


def in_category(category: str | None) -> PlantFilter:
    return lambda _review, plant: category in (None, plant.category)


def _grouped(scored: Sequence[Scored], groups: Groups | None = None) -> list[list[Scored]]:
    groups, members = groups or groups_of([each.review for each in scored]), defaultdict(list)
    for each in scored:
        members[groups[each.review.case]].append(each)
    return list(members.values())


def trials_in(
    scored: Sequence[Scored], wanted: PlantFilter | None = None, with_optional: bool = False
) -> Iterator[tuple[Scored, PlacedPlant]]:
    """Unjudged plants are left out: they are neither caught nor missed."""
    for each in scored:
        for plant in each.review.plants:
            is_wanted = (with_optional or not plant.optional) and (
                wanted is None or wanted(each.review, plant)
            )
            if is_wanted and each.statuses[plant.id] != "unjudged":
                yield each, plant


def recall(scored: Sequence[Scored], wanted: PlantFilter | None = None, with_optional: bool = False) -> Rate:
    groups = []
    for members in _grouped(scored):
        trials = [
            (plant.id, each.statuses[plant.id] == "caught")
            for each, plant in trials_in(members, wanted, with_optional)
        ]
        groups.append(Group(sum(caught for _, caught in trials), len(trials), len(dict(trials))))
    return Rate(tuple(groups))


def precision(
    scored: Sequence[Scored],
    category: str | None = None,
    basis: Basis = "strict",
    unchecked: bool | None = None,
    grouping: Groups | None = None,
) -> Rate:
    """Enough false findings outweigh any true ones, so one flooded review takes the rate to zero."""
    flooded = any(
        category in (None, plant.category) for each in scored if each.flooded for plant in each.review.plants
    )
    groups = []
    for members in _grouped(scored, grouping):
        true = sum(
            each.true_positives if category is None else each.true_by_category[category] for each in members
        )
        others = [
            credit
            for each in members
            for index, credit in credit_for(each, basis, unchecked).items()
            if category in (None, each.unmatched[index])
        ]
        total, repeats = true + len(others), len({each.review.repeat for each in members})
        groups.append(Group(0 if flooded else true + sum(others), total, total / repeats))
    return Rate(tuple(groups))
