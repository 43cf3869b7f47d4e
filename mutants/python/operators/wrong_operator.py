"""The right operands with the wrong operation."""

from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.facts import declared_kind
from mutants.python.mutation import Mutation
from mutants.python.names import suggests_sequence
from mutants.python.syntax import called_name, dotted_name, sole_comparison, swapped_token, with_comparator
from mutants.python.tree import Site

# Each pair binds equally tightly, so the operands keep their grouping.
_ARITHMETIC: dict[type[cst.BaseBinaryOp], tuple[type[cst.BaseBinaryOp], str]] = {
    cst.Add: (cst.Subtract, "it subtracts where it should add"),
    cst.Subtract: (cst.Add, "it adds where it should subtract"),
    cst.Multiply: (cst.Divide, "it divides where it should multiply"),
    cst.Divide: (cst.FloorDivide, "the quotient is rounded down"),
    cst.FloorDivide: (cst.Divide, "the quotient is a float and is not rounded down"),
    cst.Modulo: (cst.FloorDivide, "it gives the quotient in place of the remainder"),
}
_REVERSED: dict[type[cst.BaseCompOp], type[cst.BaseCompOp]] = {
    cst.LessThan: cst.GreaterThan,
    cst.GreaterThan: cst.LessThan,
    cst.LessThanEqual: cst.GreaterThanEqual,
    cst.GreaterThanEqual: cst.LessThanEqual,
}
_NUMERIC_CALLS = {"len", "int", "float", "sum", "abs", "round", "ord"}
_COLLECTIONS = (cst.BaseString, cst.BaseList, cst.BaseSet, cst.BaseDict, cst.Tuple)


def _swapped(
    node: cst.BinaryOperation | cst.BooleanOperation | cst.AugAssign, new: type, effect: str
) -> Mutation:
    token = swapped_token(node.operator, new)
    return Mutation(node, node.with_changes(operator=token), effect, node.operator)


def _is_number(node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.BinaryOperation):
        return _is_arithmetic(node)
    return isinstance(node, cst.BaseNumber) or called_name(node) in _NUMERIC_CALLS


def _is_arithmetic(node: cst.BinaryOperation) -> bool:
    """`+`, `*`, `/` and `%` also join, repeat and format, where another operator would only crash."""
    sides = (node.right, node.left)
    if any(isinstance(side, _COLLECTIONS) or called_name(side) in ("set", "frozenset") for side in sides):
        return False
    if isinstance(node.operator, cst.Subtract | cst.FloorDivide):
        return True
    if isinstance(node.operator, cst.Multiply):
        return all(map(_is_number, sides)) or any(isinstance(side, cst.Float) for side in sides)
    return any(map(_is_number, sides))


def _is_plain_sum(node: cst.BinaryOperation, site: Site) -> bool:
    """A sum of names, with no sign that any of them is a string or a sequence."""
    if not isinstance(node.operator, cst.Add):
        return False
    while site.parent and isinstance(site.parent_node, cst.BinaryOperation):
        site = site.parent
    if any(isinstance(part.node, (*_COLLECTIONS, cst.Slice)) for part in site.descendants()):
        return False
    return all(_may_be_number(side, site) for side in (node.left, node.right))


def _may_be_number(node: cst.BaseExpression, site: Site) -> bool:
    if isinstance(node, cst.BinaryOperation):
        return _may_be_number(node.left, site) and _may_be_number(node.right, site)
    if kind := declared_kind(site, node):
        return kind.startswith(("int", "float", "Decimal", "Fraction", "datetime", "timedelta"))
    return isinstance(node, cst.Name | cst.Attribute) and not suggests_sequence(dotted_name(node))


@operator(
    "wrong-operator",
    cst.BinaryOperation,
    fires=("return total - discount", "return total + discount"),
    spares="return name + '.txt'",
)
def wrong_arithmetic(node: cst.BinaryOperation, site: Site) -> Iterator[Mutation]:
    """`+` becomes `-`, `//` becomes `/`, and the like."""
    if type(node.operator) in _ARITHMETIC and (_is_arithmetic(node) or _is_plain_sum(node, site)):
        yield _swapped(node, *_ARITHMETIC[type(node.operator)])


@operator(
    "wrong-operator",
    cst.AugAssign,
    fires=("for row in rows:\n    total += row.price", "for row in rows:\n    total = row.price"),
    spares="total = 0\ntotal += price",
)
def wrong_update(node: cst.AugAssign, site: Site) -> Iterator[Mutation]:
    """`+=` on a running total becomes `=`, or `-=` becomes `+=`."""
    if isinstance(node.operator, cst.SubtractAssign):
        yield _swapped(node, cst.AddAssign, "it adds where it should subtract")
    elif isinstance(node.operator, cst.AddAssign | cst.BitOrAssign):
        repeats = any(isinstance(outer.node, cst.For | cst.While) for outer in site.ancestors())
        if repeats or "." in dotted_name(node.target):
            plain = cst.Assign([cst.AssignTarget(node.target)], node.value, node.semicolon)
            yield Mutation(node, plain, "the value so far is overwritten, not added to", node.operator)


@operator(
    "wrong-operator",
    cst.BooleanOperation,
    fires=("return paid and packed", "return paid or packed"),
    spares="return names or []",
)
def and_for_or(node: cst.BooleanOperation, site: Site) -> Iterator[Mutation]:
    """`and` becomes `or`, or the reverse, in a condition of two parts."""
    sides = (node.left, node.right)
    in_chain = isinstance(site.parent_node, cst.BooleanOperation) and not node.lpar
    if in_chain or any(isinstance(side, cst.BooleanOperation) and not side.lpar for side in sides):
        return
    if isinstance(node.operator, cst.And):
        yield _swapped(node, cst.Or, "one part is enough, where both should be needed")
    # `a or b` as a value is a fallback, which nobody mistypes as `and`.
    elif isinstance(site.parent_node, cst.If | cst.While | cst.CompIf | cst.UnaryOperation) or any(
        isinstance(side, cst.Comparison | cst.UnaryOperation) for side in sides
    ):
        yield _swapped(node, cst.And, "both parts are needed, where one should be enough")


@operator(
    "wrong-operator",
    cst.Comparison,
    fires=("return now > deadline", "return now < deadline"),
    spares="return 0 <= index < size",
)
def reversed_comparison(node: cst.Comparison, site: Site) -> Iterator[Mutation]:
    """`<` becomes `>`, and the like."""
    match sole_comparison(node):
        case (_, old, _) if type(old) in _REVERSED:
            new = with_comparator(node, 0, _REVERSED[type(old)])
            yield Mutation(node, new, "the comparison points the wrong way", old)


@operator(
    "wrong-operator",
    cst.Call,
    fires=("return max(0, width)", "return min(0, width)"),
    spares="return column.max()",
)
def min_for_max(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """`max` becomes `min`, or the reverse."""
    for old, new, effect in (
        ("max", "min", "it picks the smallest value in place of the largest"),
        ("min", "max", "it picks the largest value in place of the smallest"),
    ):
        if called_name(node) == old:
            yield Mutation(node, node.with_changes(func=cst.Name(new)), effect, node.func)
