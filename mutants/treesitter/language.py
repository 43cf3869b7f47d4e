"""A `Language` made of a grammar's tables and its operators."""

import re
from collections.abc import Iterator, Sequence

from mutants.candidate import Candidate, SourceFile
from mutants.catalogue import Selection
from mutants.language import Language
from mutants.outline import Unreadable
from mutants.plant import Problem, Skip
from mutants.text import decode
from mutants.treesitter.operator import NodeOperator
from mutants.treesitter.sites import candidates_in
from mutants.treesitter.tree import Grammar, SyntaxTree, parse


class TreeSitterLanguage(Language, Grammar):
    extra = ""
    """The package extra that installs the grammar."""
    skip_mark: re.Pattern[str] = re.compile(r"(//|/\*)\s*calibrate:\s*skip\b")

    def operators(self) -> Sequence[NodeOperator]:
        return ()

    def parse(self, path: str, data: bytes) -> SyntaxTree:
        """Raises `Unreadable`."""
        try:
            return parse(self, path, decode(data).lines)
        except ImportError:
            raise Unreadable(
                f"{' and '.join(self.names)} {'need' if self.names[1:] else 'needs'} tree-sitter: install "
                f'review-calibration with its `{self.extra}` extra, as in `pip install ".[{self.extra}]"`'
            ) from None

    def unchecked_reason(self, path: str, data: bytes) -> str | None:
        try:
            self.parse(path, data)
        except Unreadable as error:
            return str(error)
        return None

    def problem(self, path: str, original: bytes, planted: bytes) -> Problem | None:
        reason = self.unchecked_reason(path, planted)
        if reason and not self.unchecked_reason(path, original):
            return "invalid", f"the planted file does not parse ({reason})"
        return None

    def candidates(self, source: SourceFile, selection: Selection) -> Iterator[Candidate | Skip]:
        try:
            tree = self.parse(source.path, source.data)
        except Unreadable as error:
            yield Skip(file=source.path, reason=str(error))
            return
        yield from candidates_in(source, tree, self.operators(), selection, self.skip_mark)
