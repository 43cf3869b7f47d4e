"""Traces that would give a plant away without anyone understanding the code."""

from mutants.treesitter.operator import NodeEdit
from mutants.treesitter.tree import Node


def leaves_tell(mutation: NodeEdit) -> bool:
    target, kept = mutation.target, mutation.replacement
    if isinstance(kept, str) and kept:
        return False  # New code is the old with a token changed.
    if isinstance(kept, Node) and _looks_odd(target, kept):
        return True
    lost = [node for node in target.walk() if not (isinstance(kept, Node) and kept.holds(node))]
    if any(node.is_comment or _leaves_unused(node, lost) for node in lost):
        return True
    return not kept and not _can_vanish(target)


def _looks_odd(target: Node, kept: Node) -> bool:
    """`url = url`, or lines still indented for the code that held them."""
    parent = target.parent
    if parent and target.tree.grammar.is_assignment(parent) and parent.text_of("left") == kept.text:
        return True
    return "\n" in kept.text and kept.lines[0] != target.lines[0]


def _leaves_unused(node: Node, lost: list[Node]) -> bool:
    """Whether the name's nearest remaining mentions only declare it."""
    if node.children:
        return False
    declares = node.tree.grammar.declares
    others = [other for other in node.tree.mentions.get(node.text, ()) if other not in lost]
    for scope in node.ancestors():
        near = [other for other in others if scope.holds(other)]
        if any(map(declares, near)):
            return all(declares(other) or _is_assigned(other) for other in near)
    return False


def _is_assigned(name: Node) -> bool:
    return name.role == "left" and name.parent is not None and name.tree.grammar.is_assignment(name.parent)


def _can_vanish(statement: Node) -> bool:
    """It has its lines to itself, no comment describes it, and its block does not end up empty."""
    block, tree = statement.parent, statement.tree
    if not block or block.type not in tree.grammar.blocks:
        return False
    first, last = statement.lines
    previous = block.children[block.children.index(statement) - 1]
    return (
        "\n".join(tree.lines[first - 1 : last]).strip() == statement.text
        and not previous.is_comment
        and sum(part.role != "value" for part in block.parts) > 1
    )
