"""Pick a varied, well-spaced set of plants, rendering only the candidates that get a turn."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence

from mutants.apply import last_line
from mutants.candidate import Candidate
from mutants.plant import NEAR_LINES, Edit, Exclusion, Plant

# By category and operator, the candidates that have not had their turn.
_Queues = dict[str, dict[str, deque[Candidate]]]


class Chooser:
    """Chooses among one change's candidates, as often as asked, rendering each at most once."""

    def __init__(
        self,
        candidates: Iterable[Candidate],
        *,
        seed: int | str,
        first: Sequence[str] = (),
        seems_easy: Callable[[Candidate], bool] = lambda _candidate: False,
        package_of: Callable[[str], str] = lambda _file: "",
    ) -> None:
        """Categories in `first` get a plant before any other does. After them, the packages take turns.

        Easy plants, whose fix is in the diff, come last. `seems_easy` guesses which they are, or a commit that
        only moves code would have every candidate rendered in the search for another kind.
        """
        self._candidates = sorted(candidates, key=lambda c: (c.category, c.operator, c.file, c.line))
        # Seeded with text, because an integer seed loses its sign.
        draw = random.Random(str(seed))
        draw.shuffle(self._candidates)
        # Ties are broken at random, or the name with the most candidates would nearly always lead.
        names = sorted({name for each in self._candidates for name in (each.category, each.operator)})
        self._tiebreak = {name: draw.random() for name in names}
        self._first, self._package_of = first, package_of
        self._easy = set(filter(seems_easy, self._candidates))
        self._functions: dict[str, set[tuple[str, str | None]]] = {}
        self._by_package: dict[str, list[Candidate]] = {}
        for each in self._candidates:
            self._by_package.setdefault(package_of(each.file), []).append(each)
            self._functions.setdefault(each.category, set()).add((each.file, each.function))
        self._rendered: dict[Candidate, Plant | Exclusion] = {}

    @property
    def exclusions(self) -> list[Exclusion]:
        """The candidates that were tried and proved to be no plant."""
        return [result for result in self._rendered.values() if isinstance(result, Exclusion)]

    def choose(
        self,
        count: int,
        *,
        keep: Sequence[Plant] = (),
        earlier: Sequence[Plant] = (),
        accept: Callable[[Plant], bool] = lambda _plant: True,
        easy_too: bool = True,
    ) -> list[Plant]:
        """Add to `keep` up to `count` plants, in file order.

        `earlier` holds the plants of a suite's other reviews: what is rare among them goes first here.
        Without `easy_too`, an easy plant is taken only for a category in `first` that has no other.
        """
        plants = list(keep)
        tally = Counter(name for plant in earlier for name in (plant.category, plant.operator))
        package_tally = Counter(self._package_of(plant.file) for plant in earlier)

        def turn(name: str) -> tuple[int, int, int, float]:
            planted = sum(name in (plant.category, plant.operator) for plant in plants)
            # A category that fits in only a function or two must get there before another takes them.
            return planted, tally[name], min(len(self._functions.get(name, ())), 3), self._tiebreak[name]

        def package_turn(name: str) -> tuple[int, int]:
            return sum(self._package_of(plant.file) == name for plant in plants), package_tally[name]

        def take(
            operators: dict[str, deque[Candidate]], share_function: bool, easy: bool, leave_room: bool = False
        ) -> bool:
            for operator in sorted(operators, key=turn):
                while operators[operator]:
                    plant = self._fitting(operators[operator].popleft(), plants, share_function)
                    if not plant or (plant.fix_in_diff and not easy):
                        continue
                    if accept(plant) and not (leave_room and self._crowds_out_others(plant)):
                        plants.append(plant)
                        return True
            return False

        def give_each_one(categories: Iterable[str], easy: bool, leave_room: bool) -> None:
            for share_function in (False, True):
                queues = self._queues(easy, self._candidates)
                for category in categories:
                    if category in queues and len(plants) < count and not turn(category)[0]:
                        take(queues[category], share_function, easy, leave_room)

        def fill(easy: bool) -> None:
            if len(set().union(*self._functions.values())) < count:
                give_each_one(sorted(self._functions, key=turn), easy, leave_room=True)
            for share_function in (False, True):
                packages = {name: self._queues(easy, own) for name, own in self._by_package.items()}
                while any(packages.values()) and len(plants) < count:
                    queues = packages[min((name for name in packages if packages[name]), key=package_turn)]
                    category = min(queues, key=turn)
                    if not take(queues[category], share_function, easy):
                        del queues[category]

        # A named category needs its plant more than the plants need a function each.
        for easy in (False, True):
            give_each_one(self._first, easy, leave_room=False)
        fill(easy=False)
        if easy_too and len(plants) < count:
            fill(easy=True)
        return sorted(plants, key=lambda plant: (plant.file, plant.line))

    def _crowds_out_others(self, plant: Plant) -> bool:
        """Removed code claims its whole function, which is a waste where several categories could share it."""
        sharers = sum((plant.file, plant.function) in functions for functions in self._functions.values())
        return plant.function_lines is not None and sharers > 3

    def _queues(self, easy: bool, candidates: Iterable[Candidate]) -> _Queues:
        queues: _Queues = {}
        for each in candidates:
            if easy or each not in self._easy:
                queues.setdefault(each.category, {}).setdefault(each.operator, deque()).append(each)
        return queues

    def _fitting(self, candidate: Candidate, plants: Sequence[Plant], share_function: bool) -> Plant | None:
        neighbours = [plant for plant in plants if plant.file == candidate.file]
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
