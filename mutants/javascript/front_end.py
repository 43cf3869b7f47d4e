"""JavaScript or TypeScript source in, candidates out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from mutants.apply import last_line
from mutants.candidate import Candidate, SourceFile
from mutants.eligibility import JAVASCRIPT_SUFFIXES
from mutants.javascript.operator import Mutation, Operator
from mutants.javascript.operators import all_operators
from mutants.javascript.quiet import SKIP_MARK, is_quiet
from mutants.javascript.render import edit_of, render
from mutants.javascript.syntax import function_name
from mutants.javascript.tells import leaves_tell
from mutants.javascript.tree import Node, Tree, Unplantable, parse
from mutants.plant import Skip
from mutants.text import decode

SUFFIXES = JAVASCRIPT_SUFFIXES
_INSTALL_HINT = (
    "JavaScript and TypeScript need tree-sitter: install review-calibration with its `js` extra, "
    'as in `pip install ".[js]"`'
)


def javascript_candidates(
    source: SourceFile, operators: Sequence[Operator] | None = None
) -> Iterator[Candidate | Skip]:
    """The candidates in the wanted lines, or a skip when the file cannot be edited."""
    try:
        tree = parse(source.path, decode(source.path, source.data).lines)
    except (ImportError, Unplantable) as error:
        yield Skip(file=source.path, reason=_INSTALL_HINT if isinstance(error, ImportError) else str(error))
        return
    dispatch: dict[str, list[Operator]] = defaultdict(list)
    for operator in all_operators() if operators is None else operators:
        for node_type in operator.node_types:
            dispatch[node_type].append(operator)
    for node in _plantable_nodes(source, tree):
        for operator in dispatch.get(node.type, ()):
            for mutation in operator.mutate(node):
                if line := _wanted_line(source, mutation):
                    make, function = partial(render, source, operator, mutation), function_name(node)
                    yield Candidate(source.path, line, operator.category, operator.name, function, make)


def _plantable_nodes(source: SourceFile, tree: Tree) -> Iterator[Node]:
    pending = tree.nodes[:1]
    while pending:
        node = pending.pop()
        if source.touches(*node.lines) and not is_quiet(node):
            yield node
            pending.extend(reversed(node.parts))


def _wanted_line(source: SourceFile, mutation: Mutation) -> int | None:
    """The mutation's first line, unless it is outside the wanted lines, on a marked one, or leaves a tell."""
    first, last = mutation.target.lines
    if any(map(SKIP_MARK.search, mutation.target.tree.lines[first - 1 : last])) or leaves_tell(mutation):
        return None
    edit = edit_of(source.path, mutation)
    return edit.line if source.touches(max(first, edit.line), min(last, last_line(edit))) else None
