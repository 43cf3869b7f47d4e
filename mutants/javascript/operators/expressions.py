"""Mistakes with values that may be missing."""

import re
from collections.abc import Iterator

from mutants.javascript.syntax import SIMPLE, is_typed
from mutants.operator import operator
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.shared.expressions import swap
from mutants.treesitter.syntax import called_name, is_tested, symbol
from mutants.treesitter.tree import Node

_BINARY = "binary_expression"
_SETTING = re.compile(r"(?i)(options|opts|config|props|env)\.[\w$]+$")
_NULLS = ("null", "undefined")


@operator(
    "null-handling",
    _BINARY,
    fires=("return options.retries ?? 3", "return options.retries || 3"),
    spares="return options.retries ?? 0",
)
def nullish_as_or(node: Node) -> Iterator[Mutation]:
    """`||` stands for `??`, so that 0, false or an empty string is replaced by the default."""
    if re.fullmatch(r"true|-?[1-9][\d_.]*|Infinity", node["right"].text) and symbol(node["left"]) != "??":
        yield from swap(node, {"??": "||"}, "an explicit 0 or false is replaced by the default")


@operator(
    "null-handling",
    _BINARY,
    fires=("return (options.tags || []).length", "return options.tags.length"),
    spares="return options.tags ?? undefined",
)
def dropped_default(node: Node) -> Iterator[Mutation]:
    """The fallback for a missing value is forgotten."""
    if symbol(node) not in ("||", "??") or node["left"].type not in SIMPLE or is_tested(node):
        return
    spread = node.enclosing("spread_element")
    if (
        node["right"].type in ("array", "object", "string", "number")
        and not spread
        and not _is_known(node["left"])
    ):
        effect = "a missing value no longer gets its default"
        if not is_typed(node):
            yield Mutation(node, node["left"], effect)
        elif "?." not in node["left"].text and _may_be_missing(node["left"]):
            outer = node.parent if node.parent and node.parent_type == "parenthesized_expression" else node
            yield _asserted(outer, node["left"].text, "", effect)


@operator(
    "null-handling",
    _BINARY,
    fires=("return user && user.name", "return user.name"),
    spares="return ready && user.name",
)
def dropped_none_clause(node: Node) -> Iterator[Mutation]:
    """A property is read without the check that its owner exists."""
    left, right = node["left"], node["right"]
    if symbol(left) in ("!=", "!==") and left["right"].text in _NULLS:
        left = left["left"]
    if symbol(node) == "&&" and right.text.startswith(f"{left.text}."):
        effect = f"it throws when `{left.text}` is null or undefined"
        rest = right.text.removeprefix(left.text)
        yield _asserted(node, left.text, rest, effect) if is_typed(node) else Mutation(node, right, effect)


@operator(
    "null-handling",
    "member_expression",
    fires=("return user?.name", "return user.name"),
    spares="return user.name",
)
def dropped_optional_chain(node: Node) -> Iterator[Mutation]:
    """`.` stands for `?.`."""
    mark, owner = node.get("optional_chain"), node["object"].text
    if mark and "?." not in owner and not _is_known(node["object"]):
        plain, effect = node.with_text((mark, ".")), "it throws when the object is null or undefined"
        rest = plain.removeprefix(owner)
        yield _asserted(node, owner, rest, effect) if is_typed(node) else Mutation(node, plain, effect)


def _is_known(value: Node) -> bool:
    """Whether the functions around have filled the value in, or asked whether it is there."""
    if any(
        above.text_of("condition") == f"({value.text})"
        for above in value.ancestors()
        if above.get("consequence") and above["consequence"].holds(value)
    ):
        return True
    outermost = [above for above in value.ancestors() if above.type in value.tree.grammar.functions][-1:]
    earlier = value.tree.data[outermost[0].start : value.start].decode() if outermost else ""
    is_asked = ".get(" in value.text and value.text.replace(".get(", ".has(") in earlier
    return is_asked or (
        "." in value.text and bool(re.search(rf"{re.escape(value.text)} (\?\?|\|\|)?= ", earlier))
    )


def _asserted(target: Node, value: str, rest: str, effect: str) -> Mutation:
    """With the `!` that quiets the type checker. Tree-sitter binds it too loosely, so it is not shown that."""
    return Mutation(target, f"{value}!{rest}", effect, reads_like=value + rest)


def _may_be_missing(value: Node) -> bool:
    """Typed code has many defaults that only please the type checker, so this asks for a sign."""
    if value.type == "call_expression":
        return called_name(value) in ("get", "find", "pop", "shift", "at", "getItem", "getAttribute")
    if value.type == "subscript_expression" or _SETTING.search(value.text):
        return True
    name = re.escape(value.text.rpartition(".")[2])
    optional = rf"(?<![\w$]){name}(\?[:.]|: [^,;=)\n]*\| (undefined|null)\b)"
    return bool(re.search(optional, "\n".join(value.tree.lines)))
