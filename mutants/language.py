"""The Language seam: all that the rest of the tool asks about a kind of source file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from mutants.candidate import Candidate, SourceFile
from mutants.operator import Operator, operators_in
from mutants.outline import Outline, Span, Unreadable
from mutants.plant import Edit, Exclusion, Plant, Problem, Skip

Search = Callable[[str], Iterable[tuple[str, bytes]]]
"""Gives the path and bytes of each file of a language that holds a word."""


class Language:
    """As it stands, this is a file of no known language, which takes only authored plants."""

    names: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    """Of the source that takes generated plants."""
    other_suffixes: tuple[str, ...] = ()
    """Of files in the same syntax that take none, such as type stubs."""
    test_names: re.Pattern[str] | None = None
    """File names that are tests, beyond the conventions that all languages share."""
    test_folders: re.Pattern[str] | None = None
    """Likewise for folders."""
    test_mark: re.Pattern[str] | None = None
    """The attribute that makes a test of what follows, in a language that keeps tests in its source files."""
    skipped: Sequence[tuple[str, str]] = ()
    """Why a source file is not worth a plant, and a pattern to search for in its path."""
    wheels: tuple[str, ...] = ()
    """The modules of its grammars."""
    comment = ""
    """The pattern of a comment, for a language that is not written like Python."""
    quoted = r"'(?:\\.\w*|\\u\{\w+\}|[^'\\])'"
    """The pattern of a literal in single quotes: by default, one character."""
    manifests: re.Pattern[str] | None = None
    """The names of the files that list a project's dependencies and its version."""
    skip_mark: re.Pattern[str] | None = None
    """The comment that keeps plants off a line."""
    operator_package = ""
    """The package that holds its operators. It is imported only when they are needed."""
    has_outline = False
    """Past bugs and model-written plants need one."""

    def content_skip_reason(self, data: bytes) -> str | None:
        return None

    def is_test_module(self, path: str, search: Search) -> bool:
        """Whether other files declare this one for tests alone."""
        return False

    def outline(self, path: str, data: bytes) -> Outline:
        """Raises `Unreadable`."""
        raise Unreadable("its language has no outline")

    def enclosing_function(self, path: str, data: bytes, first: int, last: int) -> tuple[str, Span] | None:
        """The name and the lines of the innermost function around these lines."""
        return None

    def statement_lines(self, data: bytes, first: int, last: int) -> range:
        """These lines, widened to whole statements: a tracer may report a statement by any of its lines."""
        return range(first - 3, last + 4)

    def unchecked_reason(self, path: str, data: bytes) -> str | None:
        """Why `problem` could not tell anything of an edit to this file."""
        return "its language has no parser"

    def problem(self, path: str, original: bytes, planted: bytes) -> Problem | None:
        """Whether the planted text is not valid, or is the same code as the original."""
        return None

    def giveaway(self, original: bytes, edit: Edit) -> str | None:
        """What an edit leaves behind that would give it away."""
        return None

    def operators(self) -> Sequence[Operator]:
        """The built-in ones."""
        return operators_in(self.operator_package) if self.operator_package else ()

    def added_operators(self) -> Sequence[Operator]:
        """Those of other packages."""
        return ()

    def candidates(self, source: SourceFile, operators: Sequence[Operator]) -> Iterator[Candidate | Skip]:
        """The places in the wanted lines where these operators apply, and a skip for what cannot be edited."""
        return iter(())

    def examine(self, data: bytes, plant: Plant) -> Plant | Exclusion:
        """The plant with what reading alone can prove of it, or its exclusion as equivalent."""
        return plant
