"""Cut a file into functions and statements with `ast`, so that libcst reads only the changed ones."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mutants.python.ast_syntax import line_span


@dataclass(frozen=True)
class Region:
    """Whole lines that parse on their own."""

    first: int
    last: int
    classes: tuple[str, ...] = ()
    """The names of the classes around it, outermost first."""


def find_regions(body: list[ast.stmt], lines: list[str], classes: tuple[str, ...] = ()) -> Iterator[Region]:
    """Each outermost function, and each other statement of the module and its classes."""
    for statement, region in _by_line(body, lines, classes):
        if isinstance(statement, ast.ClassDef) and _starts_its_line(statement.body[0], lines):
            yield from find_regions(statement.body, lines, (*classes, statement.name))
        elif statement is None or not _is_inert(statement):
            yield region


def standalone(lines: list[str]) -> tuple[str, int]:
    """The lines as a module, and how many lines were put before them to allow their indentation."""
    text = "\n".join(lines) + "\n"
    return ("if 1:\n" + text, 1) if text.lstrip("\f").startswith((" ", "\t")) else (text, 0)


def _by_line(
    body: list[ast.stmt], lines: list[str], classes: tuple[str, ...]
) -> list[tuple[ast.stmt | None, Region]]:
    """Statements that share a line become one region, with None for the statement."""
    groups: list[tuple[ast.stmt | None, Region]] = []
    for statement in body:
        first, last = line_span(statement)
        if groups and not _starts_its_line(statement, lines):
            groups[-1] = None, replace(groups[-1][1], last=last)
        else:
            groups.append((statement, Region(first, last, classes)))
    return groups


def _starts_its_line(statement: ast.stmt, lines: list[str]) -> bool:
    return not lines[statement.lineno - 1].encode()[: statement.col_offset].strip()


def _is_inert(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass)
