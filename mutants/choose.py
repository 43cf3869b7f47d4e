"""Pick a varied, well-spaced set of plants, rendering only the candidates that get a turn."""

import random
from collections import deque
from collections.abc import Iterable, Sequence

from mutants.apply import last_line
from mutants.candidate import Candidate
from mutants.plant import NEAR_LINES, Edit, Exclusion, Plant

# A category's candidates: one queue per operator, the operator whose turn it is first.
_Turns = deque[deque[Candidate]]


def choose(
    candidates: Iterable[Candidate], *, count: int, seed: int, first: Sequence[str] = ()
) -> tuple[list[Plant], list[Exclusion]]:
    """Up to `count` plants in file order, and the candidates that were tried and proved to be no plant."""
    ordered = sorted(candidates, key=lambda c: (c.category, c.operator, c.file, c.line))
    # Seeded with text, because an integer seed loses its sign.
    random.Random(str(seed)).shuffle(ordered)
    present = sorted({candidate.category for candidate in ordered})
    random.Random(f"categories {seed}").shuffle(present)
    named = [category for category in dict.fromkeys(first) if category in present]
    categories = named + [category for category in present if category not in named]

    chosen = _Selection()
    spread = {category: _turns(ordered, category) for category in categories}
    crowded = {category: _turns(ordered, category) for category in categories}
    # A named category needs its plant more than the plants need a function each.
    for category in named:
        if len(chosen.plants) < count and not chosen.take(spread[category], share_function=False):
            chosen.take(crowded[category], share_function=True)
    for turns, share_function in ((spread, False), (crowded, True)):
        waiting = deque(sorted(categories, key=chosen.count_of))
        while waiting and len(chosen.plants) < count:
            category = waiting.popleft()
            if chosen.take(turns[category], share_function=share_function):
                waiting.append(category)
    return sorted(chosen.plants, key=lambda plant: (plant.file, plant.line)), chosen.exclusions()


def too_close(a: Edit, b: Edit) -> bool:
    """Whether a finding on one line could locate both, once both are planted."""
    (a_first, a_last), (b_first, b_last) = _reach(a), _reach(b)
    return a.file == b.file and a_first <= b_last and b_first <= a_last


def _reach(edit: Edit) -> tuple[int, int]:
    """The lines of the commit that locate the edit. Lines between two edits move together."""
    # A removal is placed on a neighbouring line, which reaches one line further.
    margin = NEAR_LINES + (not edit.mutated)
    first, last = edit.line - margin, last_line(edit) + margin
    if edit.function_lines:
        return min(first, edit.function_lines[0]), max(last, edit.function_lines[1])
    return first, last


def _turns(candidates: list[Candidate], category: str) -> _Turns:
    by_operator: dict[str, deque[Candidate]] = {}
    for candidate in candidates:
        if candidate.category == category:
            by_operator.setdefault(candidate.operator, deque()).append(candidate)
    # Shuffled again, or the operator with the most candidates would nearly always lead.
    draw = random.Random(repr([(queue[0].file, queue[0].line) for queue in by_operator.values()]))
    return deque(draw.sample(list(by_operator.values()), len(by_operator)))


class _Selection:
    def __init__(self) -> None:
        self.plants: list[Plant] = []
        self._rendered: dict[Candidate, Plant | Exclusion] = {}

    def count_of(self, category: str) -> int:
        return sum(plant.category == category for plant in self.plants)

    def exclusions(self) -> list[Exclusion]:
        return [result for result in self._rendered.values() if isinstance(result, Exclusion)]

    def take(self, turns: _Turns, *, share_function: bool) -> bool:
        """Add a plant from the next operator that still has one that fits."""
        while turns:
            queue = turns.popleft()
            while queue:
                if plant := self._fitting_plant(queue.popleft(), share_function):
                    self.plants.append(plant)
                    turns.append(queue)
                    return True
        return False

    def _fitting_plant(self, candidate: Candidate, share_function: bool) -> Plant | None:
        neighbours = [plant for plant in self.plants if plant.file == candidate.file]
        for plant in neighbours:
            first, last = _reach(plant)
            if first - NEAR_LINES <= candidate.line <= last + NEAR_LINES:
                return None
            if not share_function and candidate.function and candidate.function == plant.function:
                return None
        if candidate not in self._rendered:
            self._rendered[candidate] = candidate.render()
        result = self._rendered[candidate]
        if isinstance(result, Exclusion) or any(too_close(result, plant) for plant in neighbours):
            return None
        return result
