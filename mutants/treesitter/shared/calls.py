"""Mistakes in what is called, and with what. The language gives the names, as patterns or as pairs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared import shared
from mutants.treesitter.syntax import (
    CALLS,
    arguments,
    called_name,
    called_node,
    callee,
    parameter_types,
    receiver,
)
from mutants.treesitter.tree import Node

_SYMMETRIC = re.compile(r"(?i)min|max|gcd|add|sum|mul|swap|.*(equal|eq\b|same|overlap|intersect|distance).*")
_PLAIN = {
    *("identifier", "member_expression", "subscript_expression", "selector_expression", "index_expression"),
    *("field_access", "array_access", "field_expression", *CALLS),
}


@shared("wrong-operator", *CALLS)
def min_for_max(node: Node, *, callees: str) -> Iterator[Mutation]:
    """The minimum and the maximum are confused."""
    new = {"min": "max", "max": "min", "Min": "Max", "Max": "Min"}.get(called_name(node))
    if new and arguments(node) and re.fullmatch(callees, callee(node), re.DOTALL):
        yield Mutation(node, node.with_text((called_node(node), new)), "the wrong extreme is taken")


@shared("wrong-variable", *CALLS)
def sibling_method(node: Node, *, pairs: dict[str, str]) -> Iterator[Mutation]:
    """A built-in is confused with its counterpart, such as a test of the start with a test of the end."""
    name = called_name(node)
    new = pairs.get(name) or next((first for first, second in pairs.items() if second == name), None)
    # The first and the last index agree on whether there is one.
    only_presence = "index" in name.lower() and node.parent_type in ("binary_expression", "unary_expression")
    if new and not only_presence and (owner := receiver(node)):
        shown = " ".join(owner.text.split())[-60:]
        yield Mutation(called_node(node), new, f"`{new}` is called on `{shown}`, with another result")


@shared("wrong-argument", *CALLS)
def swapped_arguments(node: Node, *, ordered: str = "") -> Iterator[Mutation]:
    """Two arguments are swapped: parameters of one type, or those of a built-in where order matters."""
    given = arguments(node)
    if len(given) < 2 or _SYMMETRIC.fullmatch(called_name(node)):
        return
    is_known = len(given) == 2 and re.fullmatch(ordered, callee(node))
    types = parameter_types(node.function)
    for first, second in pairwise(given):
        is_plain = all(one.type in _PLAIN and "\n" not in one.text for one in (first, second))
        alike = first.text in types and types[first.text] == types.get(second.text)
        if first.text != second.text and (alike or (is_known and is_plain)):
            swapped = node.with_text((first, second.text), (second, first.text))
            yield Mutation(node, swapped, "the arguments are in the wrong order")


@shared("missing-call", *CALLS)
def dropped_normalisation(node: Node, *, methods: str = "", functions: str = "") -> Iterator[Mutation]:
    """A value is used without being trimmed, case-folded or put in order."""
    name, given = called_name(node), arguments(node)
    if not name or node.parent_type == "expression_statement":
        return
    if re.fullmatch(methods, name) and not given and (owner := receiver(node)):
        yield Mutation(node, owner, f"the value is used without `{name}()`")
    elif re.fullmatch(functions, callee(node)) and given:
        yield Mutation(node, given[0], f"the value is used without `{name}()`")


@shared("security", *CALLS)
def dropped_escaping(node: Node, *, names: str) -> Iterator[Mutation]:
    """A value is used without being escaped, sanitised or redacted."""
    given, used = arguments(node), node.parent_type != "expression_statement"
    if used and re.fullmatch(names, called_name(node)) and len(given) == 1 and given[0].type in _PLAIN:
        yield Mutation(node, given[0], f"the raw value gets through without `{called_name(node)}`")
