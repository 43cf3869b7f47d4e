"""A bound, count or position that is out by one."""

from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.mutation import Mutation
from mutants.python.precedence import offset
from mutants.python.syntax import (
    called_name,
    has_plain_arguments,
    int_value,
    integer,
    statements,
    with_comparator,
)
from mutants.python.tree import Site

_BOUNDARY: dict[type[cst.BaseCompOp], tuple[type[cst.BaseCompOp], str]] = {
    cst.LessThan: (cst.LessThanEqual, "true"),
    cst.LessThanEqual: (cst.LessThan, "false"),
    cst.GreaterThan: (cst.GreaterThanEqual, "true"),
    cst.GreaterThanEqual: (cst.GreaterThan, "false"),
}


@operator(
    "off-by-one",
    cst.Comparison,
    fires=("return used < limit", "return used <= limit"),
    spares="if size > largest:\n    largest = size",
)
def comparison_boundary(node: cst.Comparison, site: Site) -> Iterator[Mutation]:
    """`<` becomes `<=`, and the like."""
    left = node.left
    for index, part in enumerate(node.comparisons):
        sides, left = (left, part.comparator), part.comparator
        if type(part.operator) not in _BOUNDARY or any(isinstance(side, cst.Float) for side in sides):
            continue
        if not _only_picks_a_side(site, {site.code(side) for side in sides}):
            new, outcome = _BOUNDARY[type(part.operator)]
            effect = f"the comparison is wrongly {outcome} when the two sides are equal"
            yield Mutation(node, with_comparator(node, index, new), effect, part.operator)


def _only_picks_a_side(site: Site, sides: set[str]) -> bool:
    """A clamp or a running maximum: when the sides are equal, either branch gives the same."""
    parent = site.parent_node
    if isinstance(parent, cst.IfExp):
        return {site.code(parent.body), site.code(parent.orelse)} == sides
    if isinstance(parent, cst.If) and parent.orelse is None:
        match statements(parent.body):
            case [cst.Assign(targets=[assigned], value=value)]:
                return {site.code(assigned.target), site.code(value)} == sides
    return False


@operator(
    "off-by-one",
    cst.BinaryOperation,
    fires=("return (last - first + 1) * width", "return (last - first) * width"),
    spares="return last + 2",
)
def dropped_offset(node: cst.BinaryOperation, site: Site) -> Iterator[Mutation]:
    """A `+ 1` or `- 1` is forgotten."""
    if int_value(node.right) == 1 and isinstance(node.operator, cst.Add | cst.Subtract):
        size = "small" if isinstance(node.operator, cst.Add) else "large"
        yield Mutation(node, node.left, f"the value is one too {size}")


@operator(
    "off-by-one",
    cst.Call,
    fires=("return [f(i) for i in range(len(rows))]", "return [f(i) for i in range(len(rows) - 1)]"),
    spares="for attempt in range(3):\n    fetch()",
)
def range_bound(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A `range` stops one early, or starts at 1."""
    if called_name(node) != "range" or len(node.args) not in (1, 2) or not has_plain_arguments(node):
        return
    *start, stop = node.args
    if not _takes_an_offset(stop.value):
        return
    shorter = [*start, stop.with_changes(value=offset(stop.value, -1))]
    yield Mutation(node, node.with_changes(args=shorter), "the range leaves out its last value", stop.value)
    if not start:
        from_one = [cst.Arg(integer(1)), stop]
        yield Mutation(node, node.with_changes(args=from_one), "the range leaves out 0", stop.value)


@operator(
    "off-by-one",
    cst.Subscript,
    fires=("return text[start:end]", "return text[start : end + 1]"),
    spares="return text[::-1]",
)
def slice_bound(node: cst.Subscript, site: Site) -> Iterator[Mutation]:
    """A slice takes one item too many, or one too few."""
    part = node.slice[0].slice
    if len(node.slice) > 1 or not isinstance(part, cst.Slice) or part.step:
        return
    for field, bound, effect in (
        ("lower", part.lower, "the slice starts one item late"),
        ("upper", part.upper, "the slice ends one item late"),
    ):
        value = int_value(bound)
        if bound is None or value == -1:
            continue
        if value is not None and abs(value) < 10:
            new = part.with_changes(**{field: integer(value + 1)})
        elif _takes_an_offset(bound):
            new = _spaced(part.with_changes(**{field: offset(bound, 1)}))
        else:
            continue
        yield Mutation(node, node.with_changes(slice=[node.slice[0].with_changes(slice=new)]), effect, bound)


def _spaced(part: cst.Slice) -> cst.Slice:
    """Formatters put spaces around the colon of a slice that holds arithmetic."""
    before, after = (cst.SimpleWhitespace(" " if bound else "") for bound in (part.lower, part.upper))
    return part.with_changes(first_colon=cst.Colon(whitespace_before=before, whitespace_after=after))


def _takes_an_offset(node: cst.BaseExpression) -> bool:
    """Nobody types `3 - 1` or `n + 1 - 1`."""
    if isinstance(node, cst.BinaryOperation):
        return int_value(node.right) is None
    return isinstance(node, cst.Name | cst.Attribute | cst.Call | cst.Subscript)


@operator(
    "off-by-one",
    cst.Subscript,
    fires=("return parts[-1]", "return parts[-2]"),
    spares="return parts[key]",
)
def neighbouring_index(node: cst.Subscript, site: Site) -> Iterator[Mutation]:
    """The first or last item becomes its neighbour, or the second becomes the first."""
    part = node.slice[0].slice
    if len(node.slice) > 1 or not isinstance(part, cst.Index):
        return
    for old, new, effect in (
        (0, 1, "it uses the second item in place of the first"),
        (1, 0, "it uses the first item in place of the second"),
        (-1, -2, "it uses the last item but one in place of the last"),
    ):
        if int_value(part.value) == old:
            element = node.slice[0].with_changes(slice=part.with_changes(value=integer(new)))
            yield Mutation(node, node.with_changes(slice=[element]), effect, part.value)
