"""Turn a chosen mutation into a plant, or say why it is none."""

from dataclasses import replace

from mutants.apply import Drift, apply_edits
from mutants.candidate import SourceFile
from mutants.operator import Operator
from mutants.outline import Unreadable
from mutants.parent import shows_in_diff
from mutants.plant import Edit, Exclusion, Plant
from mutants.text import common_ends
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.tree import Node, reparse
from mutants.wording import describe_edit


def edit_of(path: str, mutation: Mutation) -> Edit:
    """The lines that change, before any check."""
    return _edit(path, _widened(mutation))


def render(source: SourceFile, operator: Operator, mutation: Mutation) -> Plant | Exclusion:
    mutation = _widened(mutation)
    edit = _edit(source.path, mutation)

    def excluded(reason: str) -> Exclusion:
        return Exclusion(file=source.path, line=edit.line, kind="invalid", reason=reason)

    if not _fits(mutation):
        if not mutation.code or not _fits(mutation := replace(mutation, replacement=f"({mutation.code})")):
            return excluded("it would not parse, or would change how the code around it is read")
        edit = _edit(source.path, mutation)
    target, code = mutation.target, mutation.code
    try:
        if not (edit.original + edit.mutated).isascii():
            apply_edits(source.path, source.data, [edit])
    except Drift as error:
        return excluded(f"the edit cannot be written: {error}")
    if not shows_in_diff(source, edit):
        return excluded("it restores the parent's code, so the diff would not show it")
    function = target.function
    defect = describe_edit(target.tree.data[target.start : mutation.end].decode(), code, mutation.effect)
    return operator.plant(
        edit, defect, target.function_name, function.lines if function and not code else None
    )


def _widened(mutation: Mutation) -> Mutation:
    """With any parentheses that only the target needed: `(a || []).length` gives `a.length`."""
    new, outer = mutation.replacement, mutation.target.parent
    if not outer or outer.type != "parenthesized_expression" or any(n.is_comment for n in outer.children):
        return mutation
    is_spare = isinstance(new, Node) and outer.tree.grammar.has_spare_parentheses(outer, new)
    return replace(mutation, target=outer) if is_spare else mutation


def _edit(path: str, mutation: Mutation) -> Edit:
    target, code, tree = mutation.target, mutation.code, mutation.target.tree
    first, last = mutation.lines
    if not code:
        # Take a blank line along, where it would be left doubled or at the edge of the block.
        above, below = tree.lines[first - 2].strip(), "".join(tree.lines[last : last + 1]).strip()
        if not below and (not above or above.endswith(("{", ":"))):
            last += 1
        elif not above and below.startswith("}"):
            first -= 1
        return Edit(file=path, line=first, original="\n".join(tree.lines[first - 1 : last]), mutated="")
    before = tree.data[tree.line_starts[first - 1] : target.start].decode()
    after = tree.data[mutation.end : tree.line_starts[last] - 1].decode()
    old, new = tree.lines[first - 1 : last], (before + code + after).split("\n")
    head, tail = common_ends(old, new)
    original, mutated = ("\n".join(lines[head : len(lines) - tail]) for lines in (old, new))
    return Edit(file=path, line=first + head, original=original, mutated=mutated)


def _fits(mutation: Mutation) -> bool:
    """Whether the new code parses as one node or as whole statements, in an otherwise unchanged tree.

    That rules out lost precedence, and statements that join or part at an automatic semicolon.
    """
    target, grammar = mutation.target, mutation.target.tree.grammar
    code = mutation.reads_like or mutation.code
    start, end = target.start, mutation.end
    around = (up for up in target.ancestors() if up.start < start and end < up.end)
    scope = next((up for up in around if up.type.endswith(("block", "body"))), target.tree.nodes[0])
    try:
        planted = reparse(scope, start, end, code)
    except Unreadable:
        return False
    span = (start, start + len(code.encode())) if code else (-1, -1)
    if not planted or _shape(scope, start, end) != _shape(planted, *span):
        return False
    if not code or mutation.until or target.parent_type in grammar.blocks:
        return True
    new = [node for node in planted.walk() if (node.start, node.end) == span]
    return bool(new) and not any(map(grammar.rejects, new))


def _shape(scope: Node, start: int, end: int) -> list[tuple[str, int]]:
    outside = (node for node in scope.walk() if not start <= node.start <= node.end <= end)
    return [(node.type, node.depth - scope.depth) for node in outside]
