"""One version of a file, with its code told from its comments, docstrings and imports."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

Span = tuple[int, int]
"""A first and a last line."""


class Unreadable(ValueError):
    """The source cannot be parsed, or cannot be edited exactly. The message says why."""


@dataclass(frozen=True, slots=True)
class Unit:
    """A function or method, or a statement outside any, with its decorators."""

    name: str
    first: int
    last: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1


class Outline(ABC):
    """Many versions of a large file get one, so only the list of units is made at once."""

    lines: list[str]
    units: Sequence[Unit]
    """In the order of the file."""
    classes: Sequence[Unit]
    """The outermost ones."""
    tests: Sequence[Unit] = ()
    """The units of tests that stand inside a source file. They are not among `units`."""
    test_blocks: Sequence[Unit] = ()
    """All the lines of those tests."""
    assigning_declares = False
    """Otherwise an assignment with no declaration sets a variable of an outer scope."""

    def text(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    @abstractmethod
    def code(self, unit: Unit) -> dict[int, str]:
        """The lines that do something, without their comments."""

    @abstractmethod
    def fingerprint(self, unit: Unit) -> str:
        """Equal for two units that are the same code, however they are formatted or commented."""

    @abstractmethod
    def parameters(self, unit: Unit) -> int:
        """How many a function takes."""

    @abstractmethod
    def defined_names(self) -> set[str]:
        """What a test could ask of this file: functions, classes, parameters, attributes, imports, globals."""

    @abstractmethod
    def used_names(self) -> set[str]: ...

    @abstractmethod
    def imports(self) -> dict[str, str]:
        """What each imported name stands for."""

    @abstractmethod
    def calls(self, unit: Unit) -> set[str]:
        """The last part of each name that it calls."""

    def call_name(self, unit: Unit) -> str:
        """The name by which a function is called."""
        return unit.name.rpartition(".")[2]

    def signature(self, unit: Unit) -> str:
        """What tells a function from its overloads."""
        return ""

    def is_readable(self, unit: Unit) -> bool:
        """False where the parser lost its way, in a file that it could read elsewhere."""
        return True

    def fields(self) -> set[str]:
        """The members of its types, where those are no units of their own."""
        return set()

    def headings(self) -> set[str]:
        """What its classes say of themselves outside any unit, where that can be code."""
        return set()

    def stretch_around(self, line: int) -> Span:
        """The lines from which runs of functions can be cut: a class, or what lies between two."""
        if owner := next((each for each in self.classes if each.first <= line <= each.last), None):
            return owner.first, owner.last
        first = max((each.last + 1 for each in self.classes if each.last < line), default=1)
        return first, min(
            (each.first - 1 for each in self.classes if each.first > line), default=len(self.lines)
        )

    def end_of(self, block: Unit) -> int:
        """The line before which a test block of another version of the file belongs."""
        return len(self.lines) + 1
