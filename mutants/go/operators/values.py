"""Mistakes with `nil`, bounds and flags."""

import re
from collections.abc import Iterator

from mutants.go.syntax import after, compared_with_nil, tests_error
from mutants.operator import operator
from mutants.treesitter.mutation import REMOVE, Mutation
from mutants.treesitter.syntax import bare, callee, guard_exit, symbol
from mutants.treesitter.tree import Node


def _needs(node: Node, value: Node) -> bool:
    """Whether the node selects from the value, follows it or calls it."""
    is_use = node.type in ("selector_expression", "call_expression") or node.text.startswith("*")
    return is_use and value.text in (node.text_of("operand"), node.text_of("function"))


@operator(
    "null-handling",
    "binary_expression",
    fires=("return user != nil && user.Active", "return user.Active"),
    spares="return tags != nil && len(tags) > 1",
)
def dropped_none_clause(node: Node) -> Iterator[Mutation]:
    """The `nil` check that protects the rest of a condition is missing."""
    check = {"&&": "!=", "||": "=="}.get(symbol(node))
    value = compared_with_nil(node["left"], check) if check else None
    if value and any(_needs(each, value) for each in node["right"].walk()):
        yield Mutation(node, bare(node["right"]), f"it panics when `{value.text}` is nil")


@operator(
    "null-handling",
    "if_statement",
    fires=("if user == nil {\n\treturn\n}\nsend(user.Name)", "send(user.Name)"),
    spares="if users == nil {\n\treturn\n}\nsend(len(users))",
)
def dropped_none_guard(node: Node) -> Iterator[Mutation]:
    """An `if` that keeps `nil` from being used, or replaces it, is missing."""
    condition, only = node["condition"], guard_exit(node)
    if (
        not only
        or node.get("initializer")
        or tests_error(condition)
        or not (value := compared_with_nil(condition))
    ):
        return
    effect = f"it panics when `{value.text}` is nil"
    if symbol(condition) == "!=":
        if "\n" not in only.text and only.type == "call_expression" and _needs_directly(only, value):
            yield Mutation(node, only.text, effect)
    elif only.type in ("return_statement", "continue_statement") or only.text_of("left") == value.text:
        stores = re.compile(rf"{re.escape(value.text)}\[.*\] = ")
        if any(_needs(each, value) or stores.match(each.text) for each in after(node)):
            yield Mutation(node, REMOVE, effect)


def _needs_directly(call: Node, value: Node) -> bool:
    return _needs(call, value) or _needs(call["function"], value)


@operator(
    "off-by-one",
    "slice_expression",
    fires=("return text[:end]", "return text[:end-1]"),
    spares="return text[:0]",
)
def slice_bound(node: Node) -> Iterator[Mutation]:
    """A slice loses its first or last item."""
    bounds = node.parts[1:]
    # With two bounds, `gofmt` puts spaces around the colon once either has an operator.
    if len(bounds) == 1 or (len(bounds) == 2 and any(each.type == "binary_expression" for each in bounds)):
        for bound in bounds:
            if bound.type in ("identifier", "selector_expression") or callee(bound) == "len":
                step, lost = ("+1", "first") if bound.role == "start" else ("-1", "last")
                yield Mutation(
                    node, node.with_text((bound, bound.text + step)), f"the {lost} item is left out"
                )


@operator(
    "off-by-one",
    "for_clause",
    fires=("for i := 0; i < n; i++ {\n\tuse(all[i])\n}", "for i := 1; i < n; i++ {\n\tuse(all[i])\n}"),
    spares="for i := 0; i < 3; i++ {\n\tretry()\n}",
)
def range_bound(node: Node) -> Iterator[Mutation]:
    """A loop over indexes starts at 1."""
    start = node.get("initializer")
    if start and start.text_of("right") == "0" and f"[{start.text_of('left')}]" in (node.parent or node).text:
        yield Mutation(start, start.with_text((start["right"], "1")), "the first item is skipped")


@operator(
    "logic-inversion",
    "return_statement",
    "assignment_statement",
    fires=("s.closed = true", "s.closed = false"),
    spares="seen[name] = true",
)
def flipped_boolean(node: Node) -> Iterator[Mutation]:
    """A function returns, or sets a field to, the opposite truth value."""
    value = bare(node.parts[-1]) if node.parts else node
    is_kept = node.type == "return_statement" or bare(node["left"]).type == "selector_expression"
    if is_kept and (new := {"true": "false", "false": "true"}.get(value.type)):
        yield Mutation(node, node.with_text((value, new)), "the answer is the opposite of the truth")
