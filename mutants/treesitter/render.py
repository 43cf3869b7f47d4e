"""Turn a chosen mutation into a plant, or say why it is none."""

from mutants.apply import Drift, apply_edits
from mutants.candidate import SourceFile
from mutants.outline import Unreadable
from mutants.parent import shows_in_diff
from mutants.plant import Edit, Exclusion, Plant, plant_id
from mutants.text import common_ends, decode
from mutants.treesitter.operator import NodeEdit, NodeOperator
from mutants.treesitter.tree import Node, SyntaxTree, parse
from mutants.wording import describe_edit


def edit_of(path: str, mutation: NodeEdit) -> Edit:
    """The lines that change, before any check."""
    return _edit(path, _target(mutation), mutation.code)


def render(source: SourceFile, operator: NodeOperator, mutation: NodeEdit) -> Plant | Exclusion:
    target, code = _target(mutation), mutation.code
    edit = _edit(source.path, target, code)

    def excluded(reason: str) -> Exclusion:
        return Exclusion(file=source.path, line=edit.line, kind="invalid", reason=reason)

    try:
        if not _fits(source, edit, target, code):
            code = f"({code})"
            if mutation.code and _fits(source, wrapped := _edit(source.path, target, code), target, code):
                edit = wrapped
            else:
                return excluded("it would not parse, or would change how the code around it is read")
    except Drift as error:
        return excluded(f"the edit cannot be written: {error}")
    if not shows_in_diff(source, edit):
        return excluded("it restores the parent's code, so the diff would not show it")
    function = target.function
    return Plant(
        id=plant_id(edit.file, edit.line, edit.original, edit.mutated),
        file=edit.file,
        line=edit.line,
        original=edit.original,
        mutated=edit.mutated,
        function=target.function_name,
        function_lines=function.lines if function and not code else None,
        category=operator.category,
        operator=operator.name,
        defect=describe_edit(target.text, code, mutation.effect),
    )


def _target(mutation: NodeEdit) -> Node:
    """The target, with any parentheses that only it needed: `(a || []).length` gives `a.length`."""
    target, new, outer = mutation.target, mutation.replacement, mutation.target.parent
    is_spare = isinstance(new, Node) and target.tree.grammar.has_spare_parentheses(target, new)
    return outer if outer and is_spare and not any(child.is_comment for child in outer.children) else target


def _edit(path: str, target: Node, code: str) -> Edit:
    tree = target.tree
    first, last = target.lines
    if not code:
        # Take a blank line along, where it would be left doubled or at the edge of the block.
        above, below = tree.lines[first - 2].strip(), "".join(tree.lines[last : last + 1]).strip()
        if not below and (not above or above.endswith(("{", ":"))):
            last += 1
        elif not above and below.startswith("}"):
            first -= 1
        return Edit(file=path, line=first, original="\n".join(tree.lines[first - 1 : last]), mutated="")
    before = tree.data[tree.line_starts[first - 1] : target.start].decode()
    after = tree.data[target.end : tree.line_starts[last] - 1].decode()
    old, new = tree.lines[first - 1 : last], (before + code + after).split("\n")
    head, tail = common_ends(old, new)
    original, mutated = ("\n".join(lines[head : len(lines) - tail]) for lines in (old, new))
    return Edit(file=path, line=first + head, original=original, mutated=mutated)


def _fits(source: SourceFile, edit: Edit, target: Node, code: str) -> bool:
    """Whether the new code parses as one node, in an otherwise unchanged tree.

    That rules out lost precedence, and statements that join or part at an automatic semicolon.
    """
    planted = apply_edits(source.path, source.data, [edit]).data
    try:
        tree = parse(target.tree.grammar, source.path, decode(planted).lines)
    except Unreadable:
        return False
    around = _shape(target.tree, target.start, target.end)
    if not code:
        return around == _shape(tree, -1, -1)
    span = (target.start, target.start + len(code.encode()))
    new = [node for node in tree.nodes if (node.start, node.end) == span]
    return bool(new) and not any(map(tree.grammar.rejects, new)) and around == _shape(tree, *span)


def _shape(tree: SyntaxTree, start: int, end: int) -> list[tuple[str, int]]:
    return [(node.type, node.depth) for node in tree.nodes if not start <= node.start <= node.end <= end]
