"""Small questions about Rust's nodes."""

import re
from itertools import takewhile

from mutants.treesitter.syntax import called_name, receiver
from mutants.treesitter.tree import Node

SIMPLE = {"identifier", "field_expression", "index_expression", "call_expression", "try_expression"}
UPDATES = ("assignment_expression", "compound_assignment_expr")
NUMBER = r"[iu](?:\d+|size)|f32|f64"
MUTATORS = re.compile(
    r"push(_str|_back|_front)?|insert|remove|extend(_from_slice)?|clear|truncate|retain|sort\w*|dedup|reverse"
)


def attributes_of(node: Node) -> list[Node]:
    """Those that stand above the node, with any comments among them."""
    above = reversed(node.parent.children[: node.parent.children.index(node)]) if node.parent else ()
    return list(takewhile(lambda each: each.type == "attribute_item" or each.is_comment, above))


def method_owner(node: Node, names: str) -> Node | None:
    """`a` for `a.b()`, if the pattern fits `b`."""
    is_call = node.type == "call_expression" and node["function"].type == "field_expression"
    return receiver(node) if is_call and re.fullmatch(names, called_name(node)) else None


def next_method(node: Node) -> str:
    """`b` for the `a` of `a.b()`."""
    parent = node.parent
    return parent.text_of("field") if parent and parent.role == "function" and node.role == "value" else ""


def is_pattern(name: Node) -> bool:
    """Whether a pattern binds the name."""
    if name.role in ("type", "condition") or not name.text.lstrip("_")[:1].islower():
        return False
    return name.role == "pattern" or name.parent_type.endswith(("_pattern", "closure_parameters"))


def result_type(node: Node) -> str:
    """What the function or closure around the node is declared to return."""
    return node.function.text_of("return_type") if node.function else ""


def root_of(place: Node) -> Node:
    """`a` for `a.b[c].d()`."""
    while place.type in SIMPLE and place.parts:
        place = place.parts[0]
    return place
