"""Mistakes in comparisons, conditions and arithmetic."""

import re
from collections.abc import Iterator

from mutants.javascript.syntax import LOGICAL, SIMPLE, is_tested, symbol
from mutants.treesitter.operator import NodeEdit, operator
from mutants.treesitter.tree import Node

_BINARY = "binary_expression"
_NULLS = ("null", "undefined")


def _swap(node: Node, table: dict[str, str], effect: str) -> Iterator[NodeEdit]:
    if new := table.get(symbol(node)):
        yield NodeEdit(node, node.with_text((node["operator"], new)), effect)


@operator(
    "off-by-one",
    _BINARY,
    fires=("return i < items.length", "return i <= items.length"),
    spares="return a > b ? a : b",
)
def comparison_boundary(node: Node) -> Iterator[NodeEdit]:
    """A comparison includes its boundary where it should not, or the reverse."""
    holder = (
        node.parent.parent if node.parent and node.parent_type == "parenthesized_expression" else node.parent
    )
    if holder and (branch := holder.get("consequence")):
        # A clamp or a running maximum does the same on either side of its boundary.
        sides = {node["left"].text, node["right"].text}
        choices = {branch.text, holder.text_of("alternative")}
        if sides in (choices, {part.strip("{}; \t\n") for part in branch.text.split("=")}):
            return
    table = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
    yield from _swap(node, table, "the case where both sides are equal goes the wrong way")


@operator(
    "off-by-one",
    _BINARY,
    fires=("return items[items.length - 1]", "return items[items.length]"),
    spares="return 'page ' + 1",
)
def dropped_offset(node: Node) -> Iterator[NodeEdit]:
    """A `+ 1` or `- 1` is forgotten."""
    if symbol(node) in ("+", "-") and node["right"].text == "1" and node["left"].type != "string":
        yield NodeEdit(node, node["left"], "the value is off by one")


@operator(
    "logic-inversion", "unary_expression", fires=("if (!ok) stop()", "if (ok) stop()"), spares="return !!ok"
)
def dropped_not(node: Node) -> Iterator[NodeEdit]:
    """A `!` is forgotten."""
    inner = node["argument"]
    if symbol(node) == "!" and "!" not in (symbol(inner), symbol(node.parent)) and is_tested(node):
        if inner.type == "parenthesized_expression":
            inner = inner.parts[0]
        yield NodeEdit(node, inner, "the condition is inverted")


@operator("logic-inversion", _BINARY, fires=("return a === b", "return a !== b"), spares="return a + b")
def inverted_comparison(node: Node) -> Iterator[NodeEdit]:
    """Equality is tested where inequality was meant, or the reverse."""
    yield from _swap(node, {"===": "!==", "!==": "===", "==": "!=", "!=": "=="}, "the test is inverted")


@operator(
    "wrong-operator", _BINARY, fires=("if (a && b) go()", "if (a || b) go()"), spares="return name || 'x'"
)
def and_for_or(node: Node) -> Iterator[NodeEdit]:
    """`&&` and `||` are confused in a condition."""
    if is_tested(node) and not any(symbol(near) in LOGICAL for near in (node.parent, *node.parts)):
        table = {"&&": "||", "||": "&&"}
        yield from _swap(node, table, "the result is wrong when only one of the two conditions holds")


@operator(
    "wrong-operator",
    "augmented_assignment_expression",
    fires=("this.total += size", "this.total = size"),
    spares="this.total ??= size",
)
def wrong_update(node: Node) -> Iterator[NodeEdit]:
    """A value is overwritten where it should accumulate."""
    # Outside a loop, a local may well still hold its empty starting value.
    in_loop = any(above.type.startswith(("for_", "while_")) for above in node.ancestors())
    if in_loop or node["left"].type != "identifier":
        yield from _swap(node, {"+=": "=", "-=": "+="}, "the running value is wrong after the update")


@operator(
    "null-handling",
    _BINARY,
    fires=("return options.retries ?? 3", "return options.retries || 3"),
    spares="return options.retries ?? 0",
)
def nullish_as_or(node: Node) -> Iterator[NodeEdit]:
    """`||` stands for `??`, so that 0, false or an empty string is replaced by the default."""
    if re.fullmatch(r"true|-?[1-9][\d_.]*|Infinity", node["right"].text) and symbol(node["left"]) != "??":
        yield from _swap(node, {"??": "||"}, "an explicit 0 or false is replaced by the default")


@operator(
    "null-handling",
    _BINARY,
    fires=("return (tags || []).length", "return tags.length"),
    spares="return tags ?? undefined",
)
def dropped_default(node: Node) -> Iterator[NodeEdit]:
    """The fallback for a missing value is forgotten."""
    if symbol(node) not in ("||", "??") or node["left"].type not in SIMPLE or is_tested(node):
        return
    spread = any(above.type == "spread_element" for above in node.ancestors())
    if node["right"].type in ("array", "object", "string", "number") and not spread:
        yield NodeEdit(node, node["left"], "a missing value no longer gets its default")


@operator(
    "null-handling",
    _BINARY,
    fires=("return user && user.name", "return user.name"),
    spares="return ready && user.name",
)
def dropped_none_clause(node: Node) -> Iterator[NodeEdit]:
    """A property is read without the check that its owner exists."""
    left, right = node["left"], node["right"]
    if symbol(left) in ("!=", "!==") and left["right"].text in _NULLS:
        left = left["left"]
    if symbol(node) == "&&" and right.text.startswith(f"{left.text}."):
        yield NodeEdit(node, right, f"it throws when `{left.text}` is null or undefined")


@operator(
    "null-handling",
    "member_expression",
    fires=("return user?.name", "return user.name"),
    spares="return user.name",
)
def dropped_optional_chain(node: Node) -> Iterator[NodeEdit]:
    """`.` stands for `?.`."""
    for child in node.children:
        if child.text == "?." and "?." not in node["object"].text:
            yield NodeEdit(
                node, node.with_text((child, ".")), "it throws when the object is null or undefined"
            )
