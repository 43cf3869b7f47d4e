"""What every language's front end is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mutants.plant import Exclusion, Plant


@dataclass(frozen=True)
class SourceFile:
    """A file of the commit."""

    path: str
    data: bytes = field(repr=False)
    lines: frozenset[int] | None = None
    """The lines that may take a plant; None for the whole file."""
    parent: bytes | None = field(default=None, repr=False)
    """The file in the commit's parent, when it was there."""

    def touches(self, first: int, last: int) -> bool:
        return self.lines is None or not self.lines.isdisjoint(range(first, last + 1))


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A place where an operator applies. Cheap to list; the costly checks wait for `render`."""

    file: str
    line: int
    category: str
    operator: str
    function: str | None
    render: Callable[[], Plant | Exclusion] = field(repr=False)
