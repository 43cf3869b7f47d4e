"""A `Language` made of a grammar's tables and its operators."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from mutants.apply import last_line
from mutants.candidate import Candidate, SourceFile
from mutants.catalogue import Selection
from mutants.language import Language
from mutants.outline import Unreadable
from mutants.plant import Problem, Skip
from mutants.text import decode
from mutants.treesitter.operator import NodeEdit, NodeOperator
from mutants.treesitter.render import edit_of, render
from mutants.treesitter.tells import leaves_tell
from mutants.treesitter.tree import Grammar, Node, SyntaxTree, parse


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
        dispatch: dict[str, list[NodeOperator]] = defaultdict(list)
        for operator in self.operators():
            for node_type in (
                operator.node_types if selection.allows(operator.category, operator.name) else ()
            ):
                dispatch[node_type].append(operator)
        for node in _plantable_nodes(source, tree):
            for operator in dispatch.get(node.type, ()):
                for mutation in operator.mutate(node):
                    if line := _wanted_line(source, mutation, self.skip_mark):
                        make, function = partial(render, source, operator, mutation), node.function_name
                        yield Candidate(source.path, line, operator.category, operator.name, function, make)


def _plantable_nodes(source: SourceFile, tree: SyntaxTree) -> Iterator[Node]:
    pending = tree.nodes[:1]
    while pending:
        node = pending.pop()
        if source.touches(*node.lines) and not tree.grammar.is_quiet(node):
            yield node
            pending.extend(reversed(node.parts))


def _wanted_line(source: SourceFile, mutation: NodeEdit, skip_mark: re.Pattern[str]) -> int | None:
    """The mutation's first line, unless it is outside the wanted lines, on a marked one, or leaves a tell."""
    first, last = mutation.target.lines
    if any(map(skip_mark.search, mutation.target.tree.lines[first - 1 : last])) or leaves_tell(mutation):
        return None
    edit = edit_of(source.path, mutation)
    return edit.line if source.touches(max(first, edit.line), min(last, last_line(edit))) else None
