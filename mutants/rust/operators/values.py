"""Mistakes in ranges, arithmetic and iterators."""

import re
from collections.abc import Iterator

from mutants.operator import operator
from mutants.rust.syntax import NUMBER, SIMPLE, method_owner, next_method
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.syntax import arguments, called_name, called_node, callee
from mutants.treesitter.tree import Node

_SIGNS = {"add": "+", "sub": "-", "mul": "*"}


def _unexplained(node: Node) -> Node:
    """`a` for `a?` and for `a.ok_or(b)?`."""
    value = node.parts[0]
    return method_owner(value, r"ok_or(_else)?|map_err|ok") or value


@operator(
    "off-by-one",
    "range_expression",
    fires=("for page in 1..=last { show(page); }", "for page in 1..last { show(page); }"),
    spares="return &text[start..];",
)
def range_bound(node: Node) -> Iterator[Mutation]:
    """`..` is confused with `..=`."""
    dots = next(child for child in node.children if not child.named)
    # The two kinds of range are different types, and only these places take either.
    takes_either = node.parent_type in ("for_expression", "index_expression", "parenthesized_expression")
    if takes_either and dots is not node.children[-1]:
        new, effect = ("..", "is left out") if dots.text == "..=" else ("..=", "is included")
        yield Mutation(node, node.with_text((dots, new)), f"the end of the range {effect}")


@operator(
    "wrong-operator",
    "call_expression",
    "try_expression",
    fires=("return width.saturating_sub(used);", "return width - used;"),
    spares="return width.checked_sub(used);",
)
def unchecked_arithmetic(node: Node) -> Iterator[Mutation]:
    """Plain arithmetic stands for checked or saturating arithmetic."""
    is_tried = node.type == "try_expression"
    call = _unexplained(node) if is_tried else node
    # Sums that saturate are mostly sizes, which never get that far.
    owner = method_owner(call, r"checked_(add|sub|mul)" if is_tried else "saturating_sub")
    given = arguments(call)
    if owner and len(given) == 1 and given[0].type in (*SIMPLE, "integer_literal") and "\n" not in node.text:
        code = f"{owner.text} {_SIGNS[called_name(call)[-3:]]} {given[0].text}"
        yield Mutation(node, code, "a result out of range panics, or wraps around in a release build")


@operator(
    "wrong-operator",
    "try_expression",
    fires=("let size = u16::try_from(data.len())?;", "let size = data.len() as u16;"),
    spares="let kind = Kind::try_from(code)?;",
)
def truncating_cast(node: Node) -> Iterator[Mutation]:
    """`as` stands for a conversion that checks the range."""
    call = _unexplained(node)
    found = re.fullmatch(rf"({NUMBER})::try_from", callee(call))
    if found and found[1] != "usize" and (given := arguments(call)) and given[0].type in SIMPLE:
        yield Mutation(node, f"{given[0].text} as {found[1]}", "a value out of range is silently cut")


@operator(
    "logic-inversion",
    "call_expression",
    fires=("return jobs.iter().all(|job| job.done);", "return jobs.iter().any(|job| job.done);"),
    spares="return query.all();",
)
def any_for_all(node: Node) -> Iterator[Mutation]:
    """`all` becomes `any`, or the reverse."""
    if method_owner(node, "any|all") and len(arguments(node)) == 1:
        new = "any" if called_name(node) == "all" else "all"
        yield Mutation(
            node, node.with_text((called_node(node), new)), "the result is wrong when items differ"
        )


@operator(
    "control-flow",
    "call_expression",
    fires=("return rows.iter().filter(|row| row.active).count();", "return rows.iter().count();"),
    spares="return Box::new(rows.filter(|row| row.active));",
)
def dropped_filter(node: Node) -> Iterator[Mutation]:
    """An iterator lacks its `filter`, `skip` or `take`."""
    owner = method_owner(node, r"filter|(skip|take)(_while)?")
    if owner and arguments(node) and (next_method(node) or node.parent_type == "for_expression"):
        yield Mutation(node, owner, "items that should be left out are used")
