"""Traces that would give a plant away without anyone understanding the code."""

import re

from mutants.treesitter.mutation import Mutation
from mutants.treesitter.tree import Node


def leaves_giveaway(mutation: Mutation) -> bool:
    target, kept = mutation.target, mutation.replacement
    if isinstance(kept, Node) and _looks_odd(target, kept):
        return True
    lost = lost_nodes(mutation)
    if any(node.is_comment or _leaves_unused(node, lost) for node in lost):
        return True
    return (not kept and not _can_vanish(mutation)) or target.tree.grammar.is_giveaway(mutation)


def lost_nodes(mutation: Mutation) -> set[Node]:
    """The names and comments that the edit takes out."""
    kept, identifiers = mutation.replacement, mutation.target.tree.grammar.identifiers
    old = (n for each in mutation.targets for n in each.walk() if n.is_comment or n.type in identifiers)
    if isinstance(kept, Node):
        return {node for node in old if not kept.holds(node)}
    return {node for node in old if not re.search(rf"(?<!\w){re.escape(node.text)}(?!\w)", kept)}


def _looks_odd(target: Node, kept: Node) -> bool:
    """`url = url`, or lines still indented for the code that held them."""
    parent = target.parent
    if parent and parent.type == target.tree.grammar.assignment and parent.text_of("left") == kept.text:
        return True
    return "\n" in kept.text and kept.lines[0] != target.lines[0]


def _leaves_unused(node: Node, lost: set[Node]) -> bool:
    """Whether the name's nearest remaining mentions only declare it."""
    if node.children:
        return False
    declares = node.tree.grammar.declares
    for scope in node.ancestors():
        near = [other for other in scope.mentions(node.text) if other not in lost]
        if any(map(declares, near)):
            return all(declares(other) or _is_assigned(other) for other in near)
    return False


def _is_assigned(name: Node) -> bool:
    place = name.parent if name.parent and name.parent_type == "expression_list" else name
    return place.role == "left" and place.parent_type == name.tree.grammar.assignment


def _can_vanish(mutation: Mutation) -> bool:
    """It has its lines to itself, no comment describes it, and its block does not end up empty."""
    statement, block, tree = mutation.target, mutation.target.parent, mutation.target.tree
    if not block or block.type not in tree.grammar.blocks:
        return False
    first, last = mutation.lines
    index = block.children.index(statement)
    # A list of statements has no braces of its own, so a comment on its first stands outside it.
    before = block.children[:index] or [n for n in (block.parent or block).children if n.end <= block.start]
    return (
        "\n".join(tree.lines[first - 1 : last]).strip() == tree.data[statement.start : mutation.end].decode()
        and not (before and before[-1].is_comment)
        and any(part.role != "value" and part not in mutation.targets for part in block.parts)
    )
