"""A `Language` made of a grammar's tables and its operators."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from mutants.apply import apply_edits
from mutants.candidate import Candidate, SourceFile
from mutants.language import Language
from mutants.operator import Operator
from mutants.outline import Span, Unreadable
from mutants.plant import Edit, Problem, Skip
from mutants.text import decode
from mutants.treesitter.candidates import candidates_in
from mutants.treesitter.outline import TreeSitterOutline
from mutants.treesitter.outline_table import OutlineTable
from mutants.treesitter.tree import parse

if TYPE_CHECKING:
    import tree_sitter


class TreeSitterLanguage(Language, OutlineTable):
    extra = ""
    """The package extra that installs the grammar."""
    skip_mark: re.Pattern[str] = re.compile(r"(//|/\*)\s*calibrate:\s*skip\b")
    entry = "language"
    """The function of its wheel that gives the grammar."""
    comment = r"//.*|/\*[\s\S]*?\*/"
    has_outline = True

    def load(self, path: str) -> object:
        """What the grammar's wheel gives to `tree_sitter.Language`."""
        return getattr(import_module(self.wheels[0]), self.entry)()

    def parser(self, path: str) -> "tree_sitter.Parser":
        try:
            import tree_sitter

            return tree_sitter.Parser(tree_sitter.Language(self.load(path)))
        except ImportError:
            raise Unreadable(
                f"{' and '.join(self.names)} {'need' if self.names[1:] else 'needs'} tree-sitter: install "
                f'review-calibration with its `{self.extra}` extra, as in `pip install ".[{self.extra}]"`'
            ) from None

    def outline(self, path: str, data: bytes) -> TreeSitterOutline:
        return TreeSitterOutline(self, path, data)

    def enclosing_function(self, path: str, data: bytes, first: int, last: int) -> tuple[str, Span] | None:
        try:
            return self.outline(path, data).function_around(first, last)
        except Unreadable:
            return None

    def statement_lines(self, data: bytes, first: int, last: int) -> range:
        try:
            outline = self.outline(self.suffixes[-1], data)
        except Unreadable:
            return super().statement_lines(data, first, last)
        return range(outline.statement_at(first)[0], outline.statement_at(last)[1] + 1)

    def unchecked_reason(self, path: str, data: bytes) -> str | None:
        try:
            self.outline(path, data)
        except Unreadable as error:
            return str(error)
        return None

    def problem(self, path: str, original: bytes, planted: bytes) -> Problem | None:
        try:
            before, after = self.outline(path, original), self.outline(path, planted)
        except Unreadable:
            return None
        # Macros and new syntax leave errors in good files, so only a further one counts.
        if after.errors() > before.errors():
            return "invalid", "the planted file does not parse"
        return ("equivalent", "it is the same code") if after.is_same_code(before) else None

    def giveaway(self, original: bytes, edit: Edit) -> str | None:
        versions = (original, apply_edits(edit.file, original, [edit]).data)
        before, after = (self.outline(edit.file, data).unused_names(edit.line) for data in versions)
        return f"an unused name (`{min(after - before)}`)" if after - before else None

    def candidates(self, source: SourceFile, operators: Sequence[Operator]) -> Iterator[Candidate | Skip]:
        if not self.operator_package:
            reason = f"no operators are written for {' or '.join(self.names)}: use --source history or model"
            yield Skip(file=source.path, reason=reason)
            return
        try:
            tree = parse(self, source.path, decode(source.data).lines)
        except Unreadable as error:
            yield Skip(file=source.path, reason=str(error))
            return
        yield from candidates_in(source, tree, operators, self.skip_mark)
