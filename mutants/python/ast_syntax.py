"""Small questions about `ast` nodes."""

import ast
from collections.abc import Iterator
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef


def same(a: Any, b: Any) -> bool:
    """Whether two nodes, or lists of them, are the same code. Reading and storing count as the same."""
    if isinstance(a, ast.expr_context):
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, ast.AST):
        return all(same(getattr(a, name, None), getattr(b, name, None)) for name in a._fields)
    if isinstance(a, list):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b)


def dotted_name(node: ast.AST) -> str | None:
    """The text of a name or attribute chain."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr}"
    return None


def integer(node: ast.AST | None) -> int | None:
    """The value of an integer literal, with its sign."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = integer(node.operand)
        return None if value is None else -value
    return node.value if isinstance(node, ast.Constant) and type(node.value) is int else None


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def has_effects(node: ast.AST) -> bool:
    effects = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
    return any(isinstance(part, effects) for part in ast.walk(node))


def bound_names(root: ast.AST) -> Iterator[str]:
    """A name for each binding under the node, in any scope. A star import gives `*`."""
    for node in ast.walk(root):
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
                yield name
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar() if node.name:
                yield node.name
            case ast.MatchMapping() if node.rest:
                yield node.rest


def parameters(function: ast.AST) -> list[tuple[ast.arg, ast.expr | None]]:
    """Each named parameter with its default."""
    if not isinstance(function, Function):
        return []
    args = function.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [None] * (len(positional) - len(args.defaults)) + [*args.defaults, *args.kw_defaults]
    return list(zip([*positional, *args.kwonlyargs], defaults, strict=True))


def line_span(statement: ast.stmt) -> tuple[int, int]:
    """Its first and last line, with its decorators."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return first, statement.end_lineno or first


def statements_around(node: ast.AST, first: int, last: int) -> Iterator[ast.stmt]:
    """Those under the node that hold all these lines, outermost first."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            top, bottom = line_span(node)
            if top > first or bottom < last:
                continue
            yield node
        if not isinstance(node, ast.expr):
            pending.extend(ast.iter_child_nodes(node))
