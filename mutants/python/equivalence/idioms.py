"""Edits that change an expression or remove a statement, yet are known to change no result."""

import ast
import re

from mutants.python.ast_syntax import Function, dotted_name, has_effects, integer, is_none, same
from mutants.python.equivalence.difference import Difference, Rewrite, innermost, sole_difference
from mutants.python.equivalence.kinds import kinds_in

_TIES = ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})
_CACHE = re.compile(r"cache|memo(?!ry)", re.IGNORECASE)


def harmless_reason(difference: Difference) -> str | None:
    if isinstance(difference, Rewrite):
        return _tie_reason(difference)
    match difference.statement:
        case ast.If(test, [ast.Return(result)], []):
            if _is_empty_shortcut(difference, test, result):
                return "a shortcut that only saves time: the loop gives the same result for no items"
            if _is_cache_look_up(test, result, difference.following):
                return "a cache look-up only saves time: the value is computed again"
    return None


def _tie_reason(difference: Rewrite) -> str | None:
    """`<` against `<=` matters only at a tie, where these idioms give the same from either branch."""
    parent, old, new = innermost(difference)
    found = sole_difference(old, new)
    if not (found and isinstance(old, ast.Compare) and len(old.ops) == 1):
        return None
    if {type(found[1]), type(found[2])} not in _TIES or getattr(parent, "test", None) is not old:
        return None
    branches = _branches(parent, difference.following)
    sides = [old.left, old.comparators[0]]
    if branches is None or not all(_is_steady(side, difference) for side in sides):
        return None
    if same(branches, sides) or same(branches, sides[::-1]):
        return "a clamp or a running maximum or minimum: at a tie both branches give the same value"
    for value, zero in (sides, sides[::-1]):
        signs = [value, ast.UnaryOp(ast.USub(), value)]
        if integer(zero) == 0 and (same(branches, signs) or same(branches, signs[::-1])):
            return "an absolute value by sign: at zero both branches give zero"
    return None


def _is_steady(node: ast.expr, difference: Difference) -> bool:
    """Whether evaluating it twice gives one value."""
    if isinstance(node, ast.Call) and difference.module.is_builtin(node.func, "len"):
        return not any(map(has_effects, node.args))
    return not has_effects(node)


def _branches(node: ast.AST, following: list[ast.stmt]) -> list[ast.expr] | None:
    """The two values between which a test chooses, when it does nothing else."""
    match node:
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.If(_, [ast.Assign([target], value)], []):
            return [value, target]
        case ast.If(_, [ast.Assign([target], a)], [ast.Assign([other], b)]) if same(target, other):
            return [a, b]
        case ast.If(_, [ast.Return(ast.expr() as a)], orelse):
            match orelse or following:
                case [ast.Return(ast.expr() as b), *_]:
                    return [a, b]
    return None


def _is_empty_shortcut(difference: Difference, test: ast.expr, result: ast.expr | None) -> bool:
    match test:
        case ast.UnaryOp(ast.Not(), items):
            # `not items` also guards against None, which a loop does not survive.
            if not (name := dotted_name(items)) or kinds_in(difference.scope).may_be_none(name):
                return False
            if "." in name and _is_ever_none(name, difference):
                return False
            if name in {dotted_name(target) for target in _call_results(difference.scope)}:
                return False
        case ast.Compare(ast.Call(function, [items]), [ast.Eq()], [zero]) if integer(zero) == 0:
            if not (dotted_name(items) and difference.module.is_builtin(function, "len")):
                return False
        case _:
            return False
    match difference.following, result:
        case [ast.Return(ast.ListComp(_, [loop, *_]))], ast.List([]):
            return same(loop.iter, items)
        case [ast.Return(ast.DictComp(_, _, [loop, *_]))], ast.Dict([]):
            return same(loop.iter, items)
        case [ast.For(iter=source, orelse=[]) as last], None | ast.Constant(None):
            return (
                same(source, items)
                and isinstance(difference.scope, Function)
                and difference.scope.body[-1] is last
            )
        case [
            ast.Assign([ast.Name() as built], start) | ast.AnnAssign(ast.Name() as built, _, start),
            ast.For(iter=source, orelse=[]),
            ast.Return(returned),
        ], ast.List([]) | ast.Dict([]) | ast.Constant():
            return same([start, source, returned], [result, items, built]) and not same(built, items)
    return False


def _call_results(scope: ast.AST) -> list[ast.expr]:
    """Names that are set from a call, which may have returned None."""
    assignments = (node for node in ast.walk(scope) if isinstance(node, ast.Assign))
    return [target for node in assignments if has_effects(node.value) for target in node.targets]


def _is_ever_none(name: str, difference: Difference) -> bool:
    """An attribute is set outside the function, so the whole file is asked."""
    kinds = kinds_in(difference.module.tree)
    return kinds.may_be_none(name) or kinds.may_be_none(name.rpartition(".")[2])


def _is_cache_look_up(test: ast.expr, result: ast.expr | None, following: list[ast.stmt]) -> bool:
    match test:
        case ast.Compare(key, [ast.In()], [cache]) if same(result, ast.Subscript(cache, key)):
            pass
        case ast.Compare(cache, [ast.IsNot()], [none]) if is_none(none) and same(result, cache):
            pass
        case _:
            return False
    if not _CACHE.search(dotted_name(cache) or ""):
        return False
    match following:
        case [*_, ast.Assign(targets, value), ast.Return(returned)]:
            stored = [*targets, value] if isinstance(value, ast.Name) else targets
            return any(same(t, result) for t in targets) and any(same(s, returned) for s in stored)
    return False
