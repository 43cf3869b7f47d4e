"""One version of a file, with its code told from its comments, docstrings and imports."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


class Unreadable(ValueError):
    """The source cannot be parsed, or cannot be edited exactly. The message says why."""


@dataclass(frozen=True)
class Unit:
    """A function or method, or a statement outside any, with its decorators."""

    name: str
    first: int
    last: int


class Outline(ABC):
    lines: list[str]
    units: list[Unit]

    def text(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def unit_at(self, line: int) -> Unit | None:
        return next((unit for unit in self.units if unit.first <= line <= unit.last), None)

    @abstractmethod
    def code(self) -> dict[int, str]:
        """The lines that do something, without their comments."""

    @abstractmethod
    def defined_names(self) -> set[str]:
        """What a test could ask of this file: functions, classes, parameters, attributes, imports, globals."""

    @abstractmethod
    def used_names(self) -> set[str]: ...

    @abstractmethod
    def imports(self) -> dict[str, str]:
        """What each imported name stands for."""

    @abstractmethod
    def parameters(self) -> dict[str, int]:
        """How many each function takes."""

    @abstractmethod
    def calls(self) -> list[tuple[int, str]]:
        """The line of each call, and the last part of the name that is called."""

    def call_name(self, unit: Unit) -> str:
        """The name by which a function is called."""
        return unit.name.rpartition(".")[2]
