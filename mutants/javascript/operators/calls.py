"""Mistakes in what is called, and with what."""

import re
from collections.abc import Iterator

from mutants.javascript.syntax import SIMPLE, arguments, called_name, callee
from mutants.treesitter.operator import NodeEdit, operator
from mutants.treesitter.tree import Node

_CALL = "call_expression"
_PAIRS = {"some": "every", "startsWith": "endsWith", "indexOf": "lastIndexOf", "shift": "pop"}
_PAIRS |= {new: old for old, new in _PAIRS.items()}
_NORMALISERS = {"trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase", "sort", "toSorted", "reverse"}
_ESCAPERS = re.compile(r"encodeURI(Component)?|(escape|sanitize|redact)\w*")
_ORDERED = re.compile(
    r"(.*\.)?(relative|slice|set|setHeader|rename|copyFile|satisfies|lte?|gte?)|path\.(join|resolve)"
)


@operator(
    "wrong-operator", _CALL, fires=("return Math.min(a, b)", "return Math.max(a, b)"), spares="return a.min()"
)
def min_for_max(node: Node) -> Iterator[NodeEdit]:
    """`Math.min` and `Math.max` are confused."""
    if new := {"Math.min": "Math.max", "Math.max": "Math.min"}.get(callee(node)):
        yield NodeEdit(node, node.with_text((node["function"], new)), "the wrong extreme is taken")


@operator(
    "wrong-variable",
    _CALL,
    fires=("return name.startsWith(prefix)", "return name.endsWith(prefix)"),
    spares="return name.indexOf(part) !== -1",
)
def sibling_method(node: Node) -> Iterator[NodeEdit]:
    """A built-in method is confused with its counterpart, such as `some` with `every`."""
    name = called_name(node)
    only_presence = name.lower().endswith("indexof") and node.parent_type in (
        "binary_expression",
        "unary_expression",
    )
    if name in _PAIRS and not only_presence and (method := node["function"].get("property")):
        yield NodeEdit(
            method, _PAIRS[name], f"`{_PAIRS[name]}` is called on `{_owner(node)}`, with another result"
        )


def _owner(call: Node) -> str:
    return " ".join(call["function"]["object"].text.split())[-60:]


@operator(
    "wrong-argument",
    _CALL,
    fires=("return path.relative(root, file)", "return path.relative(file, root)"),
    spares="return Math.max(a, b)",
)
def swapped_arguments(node: Node) -> Iterator[NodeEdit]:
    """Two arguments are swapped in a call where their order matters."""
    given = arguments(node)
    if len(given) == 2 and _ORDERED.fullmatch(callee(node)):
        first, second = given
        if first.text != second.text and all(one.type in SIMPLE and "\n" not in one.text for one in given):
            swapped = node.with_text((first, second.text), (second, first.text))
            yield NodeEdit(node, swapped, "the arguments are in the wrong order")


@operator(
    "missing-call",
    _CALL,
    fires=("return name.trim().length", "return name.length"),
    spares="names.sort()",
)
def dropped_normalisation(node: Node) -> Iterator[NodeEdit]:
    """A value is used without being trimmed, case-folded or put in order."""
    name = called_name(node)
    used = node.parent_type != "expression_statement"
    if name in _NORMALISERS and used and not arguments(node) and (owner := node["function"].get("object")):
        yield NodeEdit(node, owner, f"the value is used without `{name}()`")


@operator(
    "security",
    _CALL,
    fires=("return base + encodeURIComponent(name)", "return base + name"),
    spares="return encodeURIComponent('a b')",
)
def dropped_escaping(node: Node) -> Iterator[NodeEdit]:
    """A value is used without being escaped, sanitised or redacted."""
    given, used = arguments(node), node.parent_type != "expression_statement"
    if used and _ESCAPERS.fullmatch(called_name(node)) and len(given) == 1 and given[0].type in SIMPLE:
        yield NodeEdit(node, given[0], f"the raw value gets through without `{called_name(node)}`")
