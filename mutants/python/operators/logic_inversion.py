"""A condition or a truth value that says the opposite of what was meant."""

from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.mutation import Mutation
from mutants.python.precedence import negated
from mutants.python.syntax import called_name, is_none, sole_comparison, with_comparator
from mutants.python.tree import Site

_INVERTED = "the condition is inverted, so it holds exactly when it should not"
_OPPOSITE: dict[type[cst.BaseCompOp], type[cst.BaseCompOp]] = {
    cst.Equal: cst.NotEqual,
    cst.NotEqual: cst.Equal,
    cst.In: cst.NotIn,
    cst.NotIn: cst.In,
    cst.Is: cst.IsNot,
    cst.IsNot: cst.Is,
}


@operator(
    "logic-inversion",
    cst.UnaryOperation,
    fires=("return ready and not (late or lost)", "return ready and (late or lost)"),
    spares="return -balance",
)
def dropped_not(node: cst.UnaryOperation, site: Site) -> Iterator[Mutation]:
    """A `not` is forgotten."""
    if isinstance(node.operator, cst.Not):
        yield Mutation(node, node.expression, _INVERTED)


@operator(
    "logic-inversion",
    cst.If,
    cst.IfExp,
    cst.CompIf,
    fires=("if paid and packed:\n    ship()", "if not (paid and packed):\n    ship()"),
    spares="if not paid:\n    remind()",
)
def negated_condition(node: cst.If | cst.IfExp | cst.CompIf, site: Site) -> Iterator[Mutation]:
    """A condition gains a `not`."""
    test = node.test
    if isinstance(test, cst.BooleanOperation):
        # People negate a pair of plain values, but hardly a pair of comparisons.
        plain = all(isinstance(side, cst.Name | cst.Attribute) for side in (test.left, test.right))
    else:
        plain = isinstance(test, cst.Name | cst.Attribute | cst.Call | cst.Subscript)
    if plain:
        yield Mutation(test, negated(test), _INVERTED)


@operator(
    "logic-inversion",
    cst.Comparison,
    fires=("return name in allowed", "return name not in allowed"),
    spares="return name is None",
)
def inverted_comparison(node: cst.Comparison, site: Site) -> Iterator[Mutation]:
    """`==` becomes `!=`, `in` becomes `not in`, and the like."""
    match sole_comparison(node):
        case (_, old, right) if type(old) in _OPPOSITE and not is_none(right):
            yield Mutation(node, with_comparator(node, 0, _OPPOSITE[type(old)]), _INVERTED, old)


@operator(
    "logic-inversion",
    cst.Return,
    cst.Assign,
    fires=("self.closed = True", "self.closed = False"),
    spares="return None",
)
def flipped_boolean(node: cst.Return | cst.Assign, site: Site) -> Iterator[Mutation]:
    """A function returns, or sets a flag to, the opposite truth value."""
    # Outside a function, a flag is a setting, and either value could be meant.
    if isinstance(node.value, cst.Name) and node.value.value in ("True", "False") and site.function:
        new = node.value.with_changes(value=str(node.value.value == "False"))
        effect = (
            "the answer is the opposite" if isinstance(node, cst.Return) else "the flag is set the wrong way"
        )
        yield Mutation(node, node.with_changes(value=new), effect, node.value)


@operator(
    "logic-inversion",
    cst.Call,
    fires=("return all(job.done for job in jobs)", "return any(job.done for job in jobs)"),
    spares="return query.all()",
)
def any_for_all(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """`all` becomes `any`, or the reverse."""
    for old, new, effect in (
        ("all", "any", "one true item is enough, where every item should be"),
        ("any", "all", "every item must be true, where one should be enough"),
    ):
        if called_name(node) == old:
            yield Mutation(node, node.with_changes(func=cst.Name(new)), effect, node.func)
