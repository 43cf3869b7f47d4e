"""A missing value that is not checked for, or is checked for wrongly."""

import re
from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import is_removable, later_in_block, without_argument
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.precedence import negated
from mutants.python.syntax import (
    called_name,
    dotted_name,
    has_plain_arguments,
    is_none,
    sole_comparison,
    statements,
    with_comparator,
)
from mutants.python.tree import Site

_FALSY_TYPE = re.compile(r"[\"']?(?:(?:\w+\.)?Optional\[)?(int|float|bool|str|bytes)\b")
_FALSY_VALUE = {"int": "0", "float": "0.0", "bool": "False", "str": "an empty string", "bytes": "empty bytes"}
_LITERALS = (cst.List, cst.Dict, cst.Tuple, cst.Set, cst.BaseString, cst.BaseNumber)
_CONDITIONS = (cst.If, cst.While, cst.CompIf, cst.BooleanOperation, cst.UnaryOperation)


def _none_check(node: cst.CSTNode) -> tuple[cst.BaseExpression, bool] | None:
    """For `x is None` or `x is not None`: `x`, and whether the check is true for None."""
    match sole_comparison(node):
        case (subject, cst.Is() | cst.IsNot() as comparator, right) if is_none(right):
            return subject, isinstance(comparator, cst.Is)
    return None


def _is_condition(site: Site) -> bool:
    parent = site.parent_node
    return isinstance(parent, _CONDITIONS) or (isinstance(parent, cst.IfExp) and parent.test is site.node)


@operator(
    "null-handling",
    cst.Comparison,
    fires=("return user is None", "return user is not None"),
    spares="return user is admin",
)
def inverted_none_check(node: cst.Comparison, site: Site) -> Iterator[Mutation]:
    """`is None` becomes `is not None`, or the reverse."""
    if check := _none_check(node):
        new = with_comparator(node, 0, cst.IsNot if check[1] else cst.Is)
        effect = "the check is inverted, so None is treated as a value and a value as missing"
        yield Mutation(node, new, effect, node.comparisons[0].operator)


@operator(
    "null-handling",
    cst.Comparison,
    fires=(
        "def take(limit: int | None):\n    return rows if limit is None else rows[:limit]",
        "def take(limit: int | None):\n    return rows if not limit else rows[:limit]",
    ),
    spares="def greet(user: User | None):\n    if user is not None:\n        user.greet()",
)
def none_check_as_truthiness(node: cst.Comparison, site: Site) -> Iterator[Mutation]:
    """`is not None` becomes a truth test, on a parameter whose type has a false value."""
    check = _none_check(node)
    if not check or not _is_condition(site) or not (function := site.function):
        return
    subject, true_for_none = check
    parameters = cst.ensure_type(function.node, cst.FunctionDef).params
    for parameter in (*parameters.posonly_params, *parameters.params, *parameters.kwonly_params):
        if parameter.name.value != dotted_name(subject) or not parameter.annotation:
            continue
        if kind := _FALSY_TYPE.match(site.code(parameter.annotation.annotation)):
            effect = f"{_FALSY_VALUE[kind[1]]} is treated as if it were None"
            yield Mutation(node, negated(subject) if true_for_none else subject, effect)


@operator(
    "null-handling",
    cst.If,
    fires=("if user is None:\n    return ''\n\nreturn user.name", "return user.name"),
    spares="if user is None:\n    return None\nreturn user",
)
def dropped_none_guard(node: cst.If, site: Site) -> Iterator[Mutation]:
    """An `if x is None:` that leaves early, or fills in `x`, is missing, and `x` is then used."""
    check = _none_check(node.test)
    if not check or not check[1] or node.orelse or not isinstance(site.parent_node, cst.IndentedBlock):
        return
    name = dotted_name(check[0])
    last = statements(node.body)[-1]
    leaves = isinstance(last, cst.Return | cst.Raise | cst.Continue | cst.Break)
    fills = isinstance(last, cst.Assign) and dotted_name(last.targets[0].target) == name
    if (
        name
        and is_removable(site)
        and (leaves or fills)
        and any(dotted_name(use.node) == name and _needs_a_value(use) for use in later_in_block(site))
    ):
        yield Mutation(node, REMOVE, f"the code after it runs on when `{name}` is None")


def _needs_a_value(use: Site) -> bool:
    """Whether None would fail here."""
    parent = use.parent_node
    if isinstance(parent, cst.Attribute | cst.Subscript):
        return parent.value is use.node
    if isinstance(parent, cst.For | cst.CompFor):
        return parent.iter is use.node
    return isinstance(parent, cst.Call | cst.BinaryOperation | cst.StarredElement)


@operator(
    "null-handling",
    cst.BooleanOperation,
    fires=("return user is not None and user.active", "return user.active"),
    spares="return user is not None and enabled",
)
def dropped_none_clause(node: cst.BooleanOperation, site: Site) -> Iterator[Mutation]:
    """The None check that protects the rest of a condition is missing."""
    check = _none_check(node.left)
    if not check or check[1] != isinstance(node.operator, cst.Or) or not (name := dotted_name(check[0])):
        return
    if any(dotted_name(use.node) == name for use in site.of(node.right).descendants()):
        yield Mutation(node, node.right, f"`{name}` is used even when it is None")


@operator(
    "null-handling",
    cst.BooleanOperation,
    cst.Call,
    fires=("return counts.get(word, 0) + 1", "return counts.get(word) + 1"),
    spares="if options.get('quiet', False):\n    return options.get('level', None)",
)
def dropped_default(node: cst.BooleanOperation | cst.Call, site: Site) -> Iterator[Mutation]:
    """The fallback of `x or []` or `.get(key, 0)` is forgotten."""
    if _is_condition(site):
        return
    if isinstance(node, cst.BooleanOperation):
        never_none = called_name(node.left) in ("str", "int", "len", "list", "dict", "tuple", "set")
        if isinstance(node.operator, cst.Or) and isinstance(node.right, _LITERALS) and not never_none:
            yield Mutation(node, node.left, "a missing value is passed on in place of the fallback")
    elif dotted_name(node.func).endswith(".get") and len(node.args) == 2 and has_plain_arguments(node):
        default = node.args[1]
        if isinstance(default.value, _LITERALS):
            effect = "a missing key gives None in place of the default"
            yield Mutation(node, without_argument(node, 1), effect, default.value)
