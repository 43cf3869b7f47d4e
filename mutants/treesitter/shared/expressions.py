"""Mistakes in comparisons, conditions and arithmetic."""

import re
from collections.abc import Iterator

from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared import shared
from mutants.treesitter.shared.equivalents import boundary_is_harmless
from mutants.treesitter.syntax import ARGUMENTS, LOGICAL, bare, is_loop, is_tested, parameter_types, symbol
from mutants.treesitter.tree import Node

_BINARY = "binary_expression"
_UPDATES = (
    *("augmented_assignment_expression", "assignment_statement"),
    *("assignment_expression", "compound_assignment_expr"),
)


def swap(node: Node, table: dict[str, str], effect: str) -> Iterator[Mutation]:
    """The node with another operator."""
    if new := table.get(symbol(node)):
        yield Mutation(node, node.with_text((node["operator"], new)), effect)


@shared("off-by-one", _BINARY)
def comparison_boundary(node: Node) -> Iterator[Mutation]:
    """A comparison includes its boundary where it should not, or the reverse."""
    table = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
    if symbol(node) in table and not boundary_is_harmless(node):
        yield from swap(node, table, "the case where both sides are equal goes the wrong way")


@shared("off-by-one", _BINARY)
def dropped_offset(node: Node) -> Iterator[Mutation]:
    """A `+ 1` or `- 1` is forgotten."""
    if symbol(node) in ("+", "-") and node["right"].text == "1" and "string" not in node["left"].type:
        yield Mutation(node, node["left"], "the value is off by one")


@shared("logic-inversion", "unary_expression")
def dropped_not(node: Node) -> Iterator[Mutation]:
    """A `!` is forgotten."""
    inner = node.parts[0]
    if symbol(node) == "!" and "!" not in (symbol(inner), symbol(node.parent)) and is_tested(node):
        yield Mutation(node, bare(inner), "the condition is inverted")


@shared("logic-inversion", _BINARY)
def inverted_comparison(node: Node) -> Iterator[Mutation]:
    """Equality is tested where inequality was meant, or the reverse."""
    yield from swap(node, {"===": "!==", "!==": "===", "==": "!=", "!=": "=="}, "the test is inverted")


@shared("wrong-operator", _BINARY)
def and_for_or(node: Node, *, anywhere: bool = False) -> Iterator[Mutation]:
    """`&&` and `||` are confused in a condition."""
    is_alone = not any(symbol(near) in LOGICAL for near in (node.parent, *node.parts))
    if is_alone and (anywhere or is_tested(node)):
        table = {"&&": "||", "||": "&&"}
        yield from swap(node, table, "the result is wrong when only one of the two conditions holds")


@shared("wrong-operator", _BINARY)
def wrong_arithmetic(node: Node) -> Iterator[Mutation]:
    """A number is added where it should be subtracted, or the reverse."""
    if symbol(node) not in ("+", "-") or node["right"].text in ("0", "1"):
        return
    # A `+` may join text, unless one side is plainly a number.
    if symbol(node) == "-" or (any(map(_is_number, node.parts)) and not _joins_text(node)):
        yield from swap(node, {"+": "-", "-": "+"}, "the result is wrong unless the second operand is zero")


def _is_number(node: Node) -> bool:
    declared = parameter_types(node.function).get(node.text, "")
    return (
        symbol(node) in ("-", "*", "/", "%")
        or bool(re.fullmatch(r"\d[\w.]*|len\([\w.]+\)|[\w.]+\.(length|len|size)(\(\))?", node.text))
        or bool(re.fullmatch(r"number|u?int\d*|long|double|float\d*|[iuf](\d+|size)", declared))
    )


def _joins_text(node: Node) -> bool:
    while node.parent and symbol(node.parent) == "+":
        node = node.parent
    return any("string" in part.type for part in node.walk())


@shared("wrong-operator", *_UPDATES)
def wrong_update(node: Node) -> Iterator[Mutation]:
    """A value is overwritten where it should accumulate."""
    # Outside a loop, a local may well still hold its empty starting value.
    if any(map(is_loop, node.ancestors())) or bare(node["left"]).type != "identifier":
        yield from swap(node, {"+=": "=", "-=": "+="}, "the running value is wrong after the update")


@shared("wrong-variable", "identifier")
def similar_name(node: Node) -> Iterator[Mutation]:
    """A parameter is used in place of another of the same declared type."""
    parent = node.parent
    is_read = node.parent_type in (*ARGUMENTS, _BINARY) or node.role == "index"
    types = parameter_types(node.function) if is_read else {}
    if parent and node.text in types:
        beside = {part.text for part in parent.walk()}
        for name in (name for name in types if types[name] == types[node.text] and name not in beside):
            if not name.startswith("_"):
                yield Mutation(node, name, f"the value of `{name}` is used where `{node.text}` is meant")
                return
