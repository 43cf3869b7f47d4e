"""Find what a plant changes: one expression, or one removed statement."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from mutants.apply import last_line, mutated_lines
from mutants.plant import Edit
from mutants.python import compiled
from mutants.python.ast_syntax import Function, line_span, same, statements_around
from mutants.python.equivalence.scope import Namespace
from mutants.text import decode, split_lines

Use = Literal["truth", "items", "value"]
_USES: dict[str, Use] = {
    "test": "truth",
    "guard": "truth",
    "iter": "items",
    "value": "value",
    "defaults": "value",
    "kw_defaults": "value",
}


@dataclass(frozen=True)
class Difference:
    module: Namespace
    scope: ast.stmt
    """The innermost function, or else the top-level statement."""
    statement: ast.stmt
    following: list[ast.stmt]
    """The rest of the statement's block."""


class Removal(Difference):
    """The statement is gone."""


@dataclass(frozen=True)
class Rewrite(Difference):
    """One whole expression of the statement is replaced."""

    old: ast.expr
    new: ast.expr
    use: Use | None
    """What the statement takes from the expression; None where its value does not tell."""


def find_difference(data: bytes, edit: Edit) -> Difference | None:
    module = _read(data)
    first, last = edit.line, last_line(edit)
    if module is None or module.lines[first - 1 : last] != split_lines(edit.original):
        return None
    if not (around := list(statements_around(module.tree, first, last))):
        return None
    scope = next((each for each in reversed(around) if isinstance(each, Function)), around[0])
    # Parsing only the enclosing function keeps the cost independent of the file's size.
    top, bottom = line_span(scope)
    lines = [*module.lines[top - 1 : first - 1], *mutated_lines(edit), *module.lines[last:bottom]]
    tree = _parse(["if 1:", *lines] if scope.col_offset else lines)
    if tree is None or len(tree.body) != 1:
        return None
    planted = tree.body
    if scope.col_offset and isinstance(planted[0], ast.If):
        planted = planted[0].body
    if len(planted) != 1 or planted[0].col_offset != scope.col_offset:
        return None
    return _descend(module, scope, planted[0])


def sole_difference(old: ast.AST, new: ast.AST) -> tuple[str, Any, Any] | None:
    """The one field in which two nodes differ, narrowed to the item where it is one item of a list."""
    if type(old) is not type(new):
        return None
    fields = [name for name in old._fields if not same(getattr(old, name, None), getattr(new, name, None))]
    if len(fields) != 1:
        return None
    before, after = getattr(old, fields[0]), getattr(new, fields[0])
    if isinstance(before, list) and len(before) == len(after):
        pairs = [pair for pair in zip(before, after, strict=True) if not same(*pair)]
        if len(pairs) == 1:
            before, after = pairs[0]
    return fields[0], before, after


def innermost(difference: Rewrite) -> tuple[ast.AST, ast.expr, ast.expr]:
    """The smallest expression that holds the whole difference: its parent, and its old and new form."""
    parent: ast.AST = difference.statement
    old, new = difference.old, difference.new
    while (found := sole_difference(old, new)) and all(isinstance(side, ast.expr) for side in found[1:]):
        parent, old, new = old, found[1], found[2]
    return parent, old, new


def _descend(module: Namespace, scope: ast.stmt, planted: ast.stmt) -> Difference | None:
    old: ast.AST = scope
    new: ast.AST = planted
    statement = scope
    following: list[ast.stmt] = []
    while difference := sole_difference(old, new):
        field, before, after = difference
        if isinstance(old, ast.AugAssign) and isinstance(new, ast.AugAssign) and field != "target":
            before, after = (ast.BinOp(side.target, side.op, side.value) for side in (old, new))
            return Rewrite(module, scope, statement, following, before, after, "value")
        if isinstance(before, ast.expr) and isinstance(after, ast.expr):
            use = None if isinstance(old, ast.Expr) else _USES.get(field)
            if (
                isinstance(before, ast.Yield)
                and isinstance(after, ast.Yield)
                and before.value
                and after.value
            ):
                before, after, use = before.value, after.value, "value"
            return Rewrite(module, scope, statement, following, before, after, use)
        if isinstance(before, list) and field == "body" and len(before) == len(after) + 1:
            index = next((i for i, kept in enumerate(after) if not same(before[i], kept)), len(after))
            rest = before[index + 1 :]
            return Removal(module, scope, before[index], rest) if same(rest, after[index:]) else None
        if not (isinstance(before, ast.AST) and isinstance(after, ast.AST)):
            return None
        if isinstance(before, ast.stmt):
            block = getattr(old, field)
            statement, following = before, block[block.index(before) + 1 :]
        old, new = before, after
    return None


@lru_cache(maxsize=16)
def _read(data: bytes) -> Namespace | None:
    lines = decode(data).lines
    tree = _parse(lines)
    return Namespace(tree, lines) if tree else None


def _parse(lines: list[str]) -> ast.Module | None:
    try:
        return compiled.parse("\n".join(lines) + "\n")
    except compiled.UNREADABLE:
        return None
