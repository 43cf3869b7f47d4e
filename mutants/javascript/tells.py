"""Traces that would give a plant away without anyone understanding the code."""

from mutants.javascript.operator import Mutation
from mutants.javascript.tree import Node

_DECLARING = {
    *("formal_parameters", "import_specifier", "import_clause", "namespace_import"),
    *("object_pattern", "array_pattern", "rest_pattern"),
}


def leaves_tell(mutation: Mutation) -> bool:
    target, kept = mutation.target, mutation.replacement
    if isinstance(kept, str) and kept:
        return False  # New code is the old with a token changed.
    if isinstance(kept, Node) and _looks_odd(target, kept):
        return True
    lost = [node for node in target.walk() if not (isinstance(kept, Node) and kept.holds(node))]
    if any(node.type == "comment" or _leaves_unused(node, lost) for node in lost):
        return True
    return not kept and not _can_vanish(target)


def _looks_odd(target: Node, kept: Node) -> bool:
    """`url = url`, or lines still indented for the code that held them."""
    parent = target.parent
    if parent and parent.type == "assignment_expression" and parent.text_of("left") == kept.text:
        return True
    return "\n" in kept.text and kept.lines[0] != target.lines[0]


def _leaves_unused(node: Node, lost: list[Node]) -> bool:
    """Whether the name's nearest remaining mentions only declare it."""
    if node.children:
        return False
    others = [other for other in node.tree.mentions.get(node.text, ()) if other not in lost]
    for scope in node.ancestors():
        near = [other for other in others if scope.holds(other)]
        if any(map(_declares, near)):
            return all(_declares(other) or _is_assigned(other) for other in near)
    return False


def _declares(name: Node) -> bool:
    return (
        name.role in ("name", "parameter", "pattern")
        or name.parent_type in _DECLARING
        or (name.role == "property" and name.parent_type == "field_definition")
        or (name.role == "left" and name.parent_type.endswith(("_pattern", "for_in_statement")))
        or (name.role == "value" and name.parent_type == "pair_pattern")
    )


def _is_assigned(name: Node) -> bool:
    return name.role == "left" and name.parent_type == "assignment_expression"


def _can_vanish(statement: Node) -> bool:
    """It has its lines to itself, no comment describes it, and its block does not end up empty."""
    block, tree = statement.parent, statement.tree
    if not block or block.type not in ("statement_block", "switch_case"):
        return False
    first, last = statement.lines
    previous = block.children[block.children.index(statement) - 1]
    return (
        "\n".join(tree.lines[first - 1 : last]).strip() == statement.text
        and previous.type != "comment"
        and sum(part.role != "value" for part in block.parts) > 1
    )
