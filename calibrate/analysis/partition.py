"""Puts each plant on one of two sides that share no tie, or on neither. Seeded, and pure."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from calibrate.analysis.overlap import holders_of
from calibrate.schema.suite import SplitPart

Sides = list[SplitPart | None]
Ties = Sequence[frozenset[str]]

# No plant is given up for sizes that are within this share of the smaller part's.
SLACK = 0.2
_PARTS: tuple[SplitPart, SplitPart] = ("tune", "holdout")
_STEPS_A_PLANT, _MOST_STEPS, _STARTS = 60, 12_000, 3
_HOT, _COLD = 2.0, 0.1


@dataclass(frozen=True)
class Balance:
    """What a division should come close to."""

    categories: Sequence[str]
    """Of each plant."""
    share: float
    """Of the held-out part."""

    def is_near(self, held: int, kept: int) -> bool:
        return 0 < held < kept and not self._excess(held, kept)

    def _excess(self, held: int, kept: int) -> float:
        smaller = min(self.share, 1 - self.share)
        return max(0.0, abs(held - self.share * kept) - max(0.5, SLACK * smaller * kept)) / smaller

    def cost(self, counts: Counter[tuple[SplitPart | None, str]]) -> float:
        """In plants lost. The small weights see to it that no plant is dropped just to even out a count."""
        sizes = dict.fromkeys((*_PARTS, None), 0)
        leaning: dict[str, float] = {}
        weights = {"holdout": 1 - self.share, "tune": -self.share, None: 0.0}
        for (side, category), number in counts.items():
            sizes[side] += number
            leaning[category] = leaning.get(category, 0.0) + weights[side] * number
        held, kept = sizes["holdout"], sizes["holdout"] + sizes["tune"]
        uneven = math.fsum(map(abs, leaning.values())) / 2 + abs(held - self.share * kept) / 4
        empty = 0 if 0 < held < kept else 2 * len(self.categories)
        return sizes[None] + uneven + 2 * self._excess(held, kept) + empty

    def cost_of(self, sides: Sides) -> float:
        return self.cost(Counter(zip(sides, self.categories, strict=True)))


def divisions(ties: Ties, balance: Balance, seed: int) -> list[Sides]:
    """The best first. Only when whole groups of tied plants give no fair sizes are some cut, at a loss."""
    chance = random.Random(seed)
    whole = min((_Search(_groups(ties), balance, chance).best() for _ in range(_STARTS)), key=balance.cost_of)
    if balance.is_near(whole.count("holdout"), len(whole)):
        return [whole]
    telling = _telling(ties)
    cuts = [_taken_back(_Search(telling, balance, chance).best(), ties) for _ in range(_STARTS)]
    return sorted([whole, *cuts], key=balance.cost_of)


def ties_on(side: SplitPart, sides: Sides, ties: Ties) -> set[str]:
    return {tie for own, where in zip(ties, sides, strict=True) if where == side for tie in own}


def _groups(ties: Ties) -> Ties:
    """One tie for each plant: that of its connected component."""
    holders, first = holders_of(ties), dict[int, int]()
    for start in range(len(ties)):
        reached = [start]
        while reached:
            if (plant := reached.pop()) not in first:
                first[plant] = start
                reached += [other for tie in ties[plant] for other in holders.pop(tie, ())]
    return [frozenset({str(first[plant])}) for plant in range(len(ties))]


def _telling(ties: Ties) -> Ties:
    """Less each tie whose plants all have one wider tie, since that keeps them together already."""
    holders = holders_of(ties)

    def is_implied(tie: str) -> bool:
        common = frozenset.intersection(*(ties[plant] for plant in holders[tie]))
        return any((len(holders[other]), other) > (len(holders[tie]), tie) for other in common)

    implied = set(filter(is_implied, holders))
    return [own - implied for own in ties]


def _taken_back(sides: Sides, ties: Ties) -> Sides:
    """A plant stays out only if it is tied to both parts."""
    sides = list(sides)
    taken = {side: ties_on(side, sides, ties) for side in _PARTS}
    for plant, own in enumerate(ties):
        for side, other in (_PARTS, _PARTS[::-1]):
            if sides[plant] is None and own.isdisjoint(taken[other]):
                sides[plant] = side
                taken[side] |= own
    return sides


class _Search:
    """Simulated annealing. Each tie belongs to a part, and a plant is in a part if all its ties are."""

    def __init__(self, ties: Ties, balance: Balance, chance: random.Random) -> None:
        self._ties, self._balance, self._chance = ties, balance, chance
        self._holders = holders_of(ties)
        self._owner = {tie: chance.choice(_PARTS) for tie in self._holders}
        self._sides = [self._side(own) for own in ties]
        self._counts = Counter(zip(self._sides, balance.categories, strict=True))

    def best(self) -> Sides:
        chance, names = self._chance, list(self._holders)
        cost = least = self._balance.cost(self._counts)
        best, steps = list(self._sides), min(_STEPS_A_PLANT * len(names), _MOST_STEPS)
        for step in range(steps):
            tie = chance.choice(names)
            was = self._owner[tie]
            # Alone, a tie can seldom cross without a loss, so it may take along those of one plant or of all.
            plants = chance.choice([[], [chance.choice(self._holders[tie])], self._holders[tie]])
            moved = [t for t in {tie}.union(*(self._ties[p] for p in plants)) if self._owner[t] == was]
            self._give(moved, "tune" if was == "holdout" else "holdout")
            after, heat = self._balance.cost(self._counts), _HOT * (_COLD / _HOT) ** (step / steps)
            if after - cost > heat * chance.expovariate(1):
                self._give(moved, was)
            elif (cost := after) < least:
                best, least = list(self._sides), cost
        return best

    def _give(self, ties: Sequence[str], owner: SplitPart) -> None:
        self._owner.update(dict.fromkeys(ties, owner))
        for plant in sorted({plant for tie in ties for plant in self._holders[tie]}):
            category = self._balance.categories[plant]
            self._counts[self._sides[plant], category] -= 1
            self._sides[plant] = self._side(self._ties[plant])
            self._counts[self._sides[plant], category] += 1

    def _side(self, ties: Iterable[str]) -> SplitPart | None:
        owners = {self._owner[tie] for tie in ties}
        return owners.pop() if len(owners) == 1 else None
