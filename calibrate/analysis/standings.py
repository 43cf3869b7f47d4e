"""Which of several reviewers can be told apart, and so their ranks. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb, prod
from typing import Self

from calibrate.analysis import paired
from calibrate.analysis.plant_recall import RecallChange, RunRecall, recall_change
from calibrate.schema.comparison import Delta
from calibrate.schema.ranking import Together
from calibrate.schema.review import Review
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE, Group, rate_interval, rate_of


@dataclass(frozen=True)
class RecallBounds:
    seen: RunRecall
    least: RunRecall
    """With all that is unjudged taken as missed; `most` takes it as caught."""
    most: RunRecall

    @classmethod
    def of(cls, reviews: Sequence[Review]) -> Self:
        seen = RunRecall.of(reviews)
        if not any(each.unjudged_plants for each in seen.scored):
            return cls(seen, seen, seen)
        return cls(seen, RunRecall.of(reviews, False), RunRecall.of(reviews, True))

    @property
    def floor(self) -> float:
        """The number of plants that it surely caught."""
        return sum(catch.share for catch in self.least.plants.values())


@dataclass(frozen=True)
class Standings:
    """Reviewers go by their index. The intervals of all pairs hold at once, so the best may be picked afterwards."""

    bounds: Sequence[RecallBounds]
    margin: float
    _changes: dict[tuple[RunRecall, RunRecall], RecallChange] = field(default_factory=dict, init=False)

    def _change(self, old: RunRecall, new: RunRecall) -> RecallChange:
        """Ranks, pairs and the recommendation all ask about the same pairs, so each is worked out once."""
        if (old, new) not in self._changes:
            confidence = paired.corrected(DEFAULT_CONFIDENCE, comb(len(self.bounds), 2))
            self._changes[old, new] = recall_change(old, new, self.margin, confidence)
        return self._changes[old, new]

    def lead(self, one: int, other: int) -> Delta:
        return self._change(self.bounds[other].seen, self.bounds[one].seen).overall

    def _at_worst(self, one: int, other: int) -> RecallChange:
        return self._change(self.bounds[other].most, self.bounds[one].least)

    def beats(self, one: int, other: int) -> bool:
        return self._at_worst(one, other).overall.interval[0] > 0

    def could_beat(self, one: int, other: int) -> bool:
        """If what is unjudged fell its way."""
        return self._change(self.bounds[other].least, self.bounds[one].most).overall.interval[0] > 0

    def is_no_worse(self, one: int, other: int) -> bool:
        """By the rule of `compare`, categories included."""
        change = self._at_worst(one, other)
        return paired.joint_verdict([change.overall], list(change.categories.values())) == "no-worse"

    def ranks(self) -> list[int]:
        """Ties cannot be chained: two may each be too near a third, and still be told apart."""
        indexes = range(len(self.bounds))
        return [1 + sum(self.beats(other, one) for other in indexes if other != one) for one in indexes]


def together(runs: Sequence[RunRecall]) -> Together | None:
    """With repeats, a plant counts by the chance that one review of each would catch it."""
    shared = [key for key in runs[0].plants if all(key in run.plants for run in runs)]
    shares: dict[str, list[float]] = defaultdict(list, {group: [] for group in runs[0].groups})
    for key in shared:
        shares[runs[0].plants[key].group].append(1 - prod(1 - run.plants[key].share for run in runs))
    groups = [Group(sum(each), len(each), len(each)) for each in shares.values()]
    recall, interval = rate_of(groups), rate_interval(groups)
    if recall is None or interval is None:
        return None
    alone = max(sum(run.plants[key].share for key in shared) for run in runs) / len(shared)
    return Together(recall=recall, recall_interval=interval, gain=max(0.0, recall - alone))
