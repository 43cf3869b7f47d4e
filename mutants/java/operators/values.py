"""Mistakes with references: null, identity, and who shares an object."""

import re
from collections.abc import Iterator

from mutants.java.syntax import (
    assigned,
    declaration,
    dereferences,
    is_field,
    modifiers,
    null_tested,
    only_argument,
    type_of,
    unwrapped,
)
from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import bare, called_name, callee, guard_exit, receiver, symbol
from mutants.treesitter.tree import Node

_COMPUTES = re.compile(r"substring|trim|strip|to(Lower|Upper)Case|group|readLine|replace\w*")
_COPIES = re.compile(
    r"Collections\.unmodifiable\w+|(List|Set|Map)\.copyOf|(Array|Linked)List<.*|(Linked)?Hash(Map|Set)<.*"
)


def _may_be_new(text: Node) -> bool:
    """Whether the string is computed, or comes from any caller. A stored one may always be the same constant."""
    declared = declaration(text)
    if declared and declared.type == "formal_parameter":
        return "public" in modifiers(declared.function)
    value = declared["declarator"].get("value") if declared and declared.get("declarator") else text
    return bool(value and _COMPUTES.fullmatch(called_name(value)))


@operator(
    "wrong-operator",
    "method_invocation",
    fires=('return !"admin".equals(role.trim());', 'return "admin" != role.trim();'),
    spares='return user.role().equals("admin");',
)
def identity_for_equals(node: Node) -> Iterator[Mutation]:
    """Strings are compared with `==`, not with `equals`."""
    left, right = receiver(node), only_argument(node)
    if called_name(node) != "equals" or not left or not right or "\n" in node.text:
        return
    are_strings = {type_of(left), type_of(right)} - {"", "Object"} == {"String"}
    if are_strings and not symbol(right) and (_may_be_new(left) or _may_be_new(right)):
        target, sign = (node.parent, "!=") if node.parent and symbol(node.parent) == "!" else (node, "==")
        yield Mutation(target, f"{left.text} {sign} {right.text}", "equal strings count as different objects")


@operator(
    "missing-call",
    "method_invocation",
    fires=("return name.equalsIgnoreCase(header);", "return name.equals(header);"),
    spares='return name.equalsIgnoreCase("*");',
)
def case_sensitive_comparison(node: Node) -> Iterator[Mutation]:
    """`equals` stands for `equalsIgnoreCase`."""
    if called_name(node) == "equalsIgnoreCase" and not re.search(r'[ (]"[\W\d_]*"[.)]', f" {node.text}"):
        yield Mutation(node, node.with_text((node["name"], "equals")), "text in another case does not match")


@operator(
    "null-handling",
    "binary_expression",
    fires=("return user != null && user.active;", "return user.active;"),
    spares="return user != null && enabled;",
)
def dropped_none_clause(node: Node) -> Iterator[Mutation]:
    """The null check that protects the rest of a condition is missing."""
    if comparison := {"&&": "!=", "||": "=="}.get(symbol(node)):
        value = null_tested(node["left"], comparison)
        if value and dereferences(node["right"], value):
            yield Mutation(node, node["right"], f"it throws when `{value.text}` is null")


@operator(
    "null-handling",
    "if_statement",
    fires=('if (user == null) return "";\nreturn user.name;', "return user.name;"),
    spares="if (user == null) return null;\nreturn user;",
)
def dropped_none_guard(node: Node) -> Iterator[Mutation]:
    """The `if` that keeps null from the code that follows it, or from its own body, is missing."""
    if node.get("alternative"):
        return
    if (value := null_tested(node["condition"], "==")) and (step := guard_exit(node)):
        user = next((later for later in node.later_siblings() if value.text in later.text), None)
        fills = (place := assigned(step)) and place.text == value.text
        leaves = step.type in ("return_statement", "continue_statement")
        if (fills or leaves) and user and dereferences(user, value):
            yield Mutation(node, REMOVE, f"it throws when `{value.text}` is null")
    elif (value := null_tested(node["condition"], "!=")) and (step := guard_exit(node)):
        body = node["consequence"]
        is_call = step.type == "method_invocation" and dereferences(body, value)
        if is_call and (code := unwrapped(node, body)):
            yield Mutation(node, code, f"it throws when `{value.text}` is null")


@operator(
    "null-handling",
    "ternary_expression",
    fires=("return user == null ? 0 : user.age;", "return user.age;"),
    spares="return name == null ? null : name;",
)
def dropped_default(node: Node) -> Iterator[Mutation]:
    """The fallback for a null value is forgotten."""
    branches = (node["consequence"], node["alternative"])
    for comparison, (kept, fallback) in (("!=", branches), ("==", branches[::-1])):
        if value := null_tested(node["condition"], comparison):
            is_replaced = kept.text == value.text and fallback.type != "null_literal"
            if is_replaced or dereferences(kept, value):
                yield Mutation(node, bare(kept), f"a null `{value.text}` gets no fallback")


@operator(
    "missing-call",
    "method_invocation",
    "object_creation_expression",
    fires=(
        "private int[] ids;\npublic int[] ids() { return ids.clone(); }",
        "private int[] ids;\npublic int[] ids() { return ids; }",
    ),
    spares="private int[] ids;\npublic int size() { return ids.clone().length; }",
)
def dropped_copy(node: Node) -> Iterator[Mutation]:
    """A field is handed out, or an argument is kept, without a defensive copy."""
    if called_name(node) == "clone":
        source = receiver(node)
    else:
        source = only_argument(node) if _COPIES.fullmatch(callee(node) or node.text_of("type")) else None
    function, parent = node.function, node.parent
    if not source or not function or not parent or "private" in modifiers(function):
        return
    if parent.type == "return_statement" and is_field(source):
        wanted = function.text_of("type")
    elif (place := assigned(parent)) and is_field(place) and not is_field(source):
        wanted = type_of(place)
    else:
        return
    if wanted and wanted == type_of(source):
        yield Mutation(node, source, "the caller shares the object's own data, and can change it")


@operator(
    "wrong-operator",
    "binary_expression",
    fires=("byte[] data = read();\nreturn data[0] & 0xFF;", "byte[] data = read();\nreturn data[0];"),
    spares="byte[] data = read();\nreturn (byte) (data[0] & 0xFF);",
)
def dropped_byte_mask(node: Node) -> Iterator[Mutation]:
    """A byte is widened without `& 0xFF`, and keeps its sign."""
    is_masked = symbol(node) == "&" and node["right"].text.lower() in ("0xff", "255")
    # A cast, or a shift into the top byte, loses the sign again.
    is_cut = re.search(r"\(byte\)|<< *(24|56)", node.tree.lines[node.lines[0] - 1])
    if is_masked and not is_cut and type_of(node["left"]) == "byte":
        yield Mutation(node, node["left"], "a byte above 127 counts as negative")
