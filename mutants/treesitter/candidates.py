"""The places in a syntax tree where operators apply."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from mutants.apply import last_line
from mutants.candidate import Candidate, SourceFile
from mutants.operator import Operator, by_node_type
from mutants.treesitter.giveaways import leaves_giveaway
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.render import edit_of, render
from mutants.treesitter.tree import Node, SyntaxTree


def candidates_in(
    source: SourceFile, tree: SyntaxTree, operators: Sequence[Operator], skip_mark: re.Pattern[str]
) -> Iterator[Candidate]:
    dispatch = by_node_type(operators)
    for node in _plantable_nodes(source, tree):
        for operator in dispatch.get(node.type, ()):
            for mutation in operator.mutate(node):
                if line := _wanted_line(source, mutation, skip_mark):
                    make, function = partial(render, source, operator, mutation), node.function_name
                    yield Candidate(source.path, line, operator.category, operator.name, function, make)


def _plantable_nodes(source: SourceFile, tree: SyntaxTree) -> Iterator[Node]:
    pending = tree.nodes[:1]
    while pending:
        node = pending.pop()
        if source.touches(*node.lines) and not (
            tree.grammar.is_ignored(node) or tree.grammar.is_test_code(node)
        ):
            yield node
            pending.extend(reversed(node.parts))


def _wanted_line(source: SourceFile, mutation: Mutation, skip_mark: re.Pattern[str]) -> int | None:
    """The mutation's first line, unless it is outside the wanted lines, on a marked one, or leaves a giveaway."""
    first, last = mutation.lines
    if any(map(skip_mark.search, mutation.target.tree.lines[first - 1 : last])) or leaves_giveaway(mutation):
        return None
    edit = edit_of(source.path, mutation)
    return edit.line if source.touches(max(first, edit.line), min(last, last_line(edit))) else None
