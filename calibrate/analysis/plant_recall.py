"""What a run caught, plant by plant, and how two runs differ. `compare` and `rank` both stand on this. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Self

from calibrate.analysis import paired
from calibrate.analysis.paired import Paired
from calibrate.errors import CalibrationError
from calibrate.schema.comparison import Delta
from calibrate.schema.review import Review
from calibrate.scoring.clusters import groups_of
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE
from calibrate.scoring.rates import trials_in
from calibrate.scoring.score import Assumption, Scored, score

PlantKey = tuple[int, str]
"""A case, and a plant's id."""


class PlantRecall(NamedTuple):
    group: str
    category: str
    share: float
    """Of the repeats in which it was judged."""


@dataclass(frozen=True, eq=False)
class RunRecall:
    scored: list[Scored]
    plants: dict[PlantKey, PlantRecall]
    """Those that were measured."""
    groups: list[str]

    @classmethod
    def of(cls, reviews: Sequence[Review], unknown: bool | None = None) -> Self:
        scored = [score(review, Assumption(unknown)) for review in reviews]
        by_case = groups_of(reviews)
        groups = [by_case[review.case] for review in reviews]
        trials: dict[tuple[PlantKey, str, str], list[bool]] = defaultdict(list)
        for group, each in zip(groups, scored, strict=True):
            for _, plant in trials_in([each]):
                caught = each.statuses[plant.id] == "caught"
                trials[(each.review.case, plant.id), group, plant.category].append(caught)
        plants = {
            key: PlantRecall(group, category, fmean(hits)) for (key, group, category), hits in trials.items()
        }
        return cls(scored, plants, groups)

    @cached_property
    def skipped(self) -> set[PlantKey]:
        """Those that a bot skipped in every repeat."""
        reviews = (each.review for each in self.scored)
        seen = [((r.case, plant.id), r.bot_skipped(plant)) for r in reviews for plant in r.plants]
        return {key for key, _ in seen} - {key for key, is_skipped in seen if not is_skipped}


@dataclass(frozen=True)
class RecallChange:
    shares: dict[PlantKey, Paired]
    margin: float
    groups: list[str]
    confidence: float

    @cached_property
    def overall(self) -> Delta:
        return paired.recall_delta(list(self.shares.values()), self.margin, self.groups, self.confidence)

    @cached_property
    def categories(self) -> dict[str, Delta]:
        return paired.category_deltas(list(self.shares.values()), self.margin, self.groups, self.confidence)


def recall_change(
    old: RunRecall, new: RunRecall, margin: float, confidence: float = DEFAULT_CONFIDENCE
) -> RecallChange:
    # What both skip cannot tell them apart, whichever way unknowns are taken.
    shared = new.plants.keys() - (old.skipped & new.skipped)
    shares = {key: Paired(*old.plants[key], new.plants[key].share) for key in old.plants if key in shared}
    if not shares:
        raise CalibrationError(
            "mismatch", "No plant was measured in both runs. Run both on a suite that has plants."
        )
    return RecallChange(shares, margin, old.groups, confidence)
