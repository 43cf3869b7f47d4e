"""Recall and precision over many scored reviews."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from calibrate.results import PlacedPlant, Review
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, Interval, normal_quantile, wilson
from calibrate.scoring.score import Scored

PlantFilter = Callable[[Review, PlacedPlant], bool]


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    def interval(self, confidence: float = DEFAULT_CONFIDENCE) -> Interval | None:
        return wilson(self.hits / self.total, self.total, normal_quantile(confidence)) if self.total else None


def in_category(category: str | None) -> PlantFilter:
    return lambda _review, plant: category in (None, plant.category)


def recall(scored: Sequence[Scored], wanted: PlantFilter | None = None) -> Rate:
    """Unjudged plants are left out: they are neither caught nor missed."""
    statuses = [
        each.statuses[plant.id]
        for each in scored
        for plant in each.review.plants
        if wanted is None or wanted(each.review, plant)
    ]
    return Rate(statuses.count("caught"), len(statuses) - statuses.count("unjudged"))


def precision(scored: Sequence[Scored], category: str | None = None) -> Rate:
    if category is None:
        counts = [(each.true_positives, each.false_positives) for each in scored]
    else:
        counts = [(each.true_by_category[category], each.false_by_category[category]) for each in scored]
    return Rate(sum(true for true, _ in counts), sum(true + false for true, false in counts))
