"""Parses a file a statement at a time, so that its next version costs only the statements that changed.

Where statements start is a guess from indentation. The parser checks it: a chunk that was cut inside a string or a
bracket does not parse. When the guess fails, the file is one chunk. When that does not parse either, as with Python 2,
the guess alone gives its functions, so that a bug can still be followed through that version.
"""

import ast
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from mutants.outline import Unit
from mutants.python import compiled
from mutants.python.ast_syntax import Function, line_span

_LONG_STRING = re.compile(r'"{3}.*?"{3}' r"|'{3}.*?'{3}", re.DOTALL)
_CLASS = re.compile(r"(?:@.*\n)*class (\w+).*:(?: *#.*)?\n\n*([ \t]+)(?=\S)")
_NAMED = re.compile(r"(?:\s*@.*\n)*\s*(?:(?:async )?def (\w+)|(\w+) = )")
_SMALL_CLASS_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Chunk:
    """Whole statements, numbered from 1."""

    text: str
    units: tuple[Unit, ...]
    classes: tuple[Unit, ...]
    imports: tuple[tuple[str, str], ...]
    statements: int
    is_parsed: bool = True


def chunks_of(text: str) -> list[tuple[int, Chunk]]:
    """Each with the number of lines to add to its own. A large class is a chunk a member."""
    found, before = [], 0
    for statement in _statements(text, ""):
        members = _members(statement) if len(statement) > _SMALL_CLASS_CHARACTERS else None
        for lines, added, chunk in members or [(statement.count("\n"), 0, _parse(statement))]:
            if chunk is None:
                return [(0, _whole(text))]
            found.append((before - added, chunk))
            before += lines
    return found


def _whole(text: str) -> Chunk:
    return _parse.__wrapped__(text) or Chunk(
        "", tuple(_guessed_units(text, "", "", 1)), (), (), 0, is_parsed=False
    )


def _guessed_units(text: str, indent: str, prefix: str, line: int) -> Iterator[Unit]:
    for statement in _statements(text, indent):
        rows = statement.split("\n")
        last = max((n for n, row in enumerate(rows) if row.strip() and row.lstrip()[0] != "#"), default=0)
        if head := _CLASS.match(statement):
            start = head.end() - len(head[2])
            yield from _guessed_units(
                statement[start:], head[2], f"{head[1]}.", line + statement.count("\n", 0, start)
            )
        elif named := _NAMED.match(statement):
            yield Unit(prefix + (named[1] or named[2]), line, line + last)
        line += len(rows) - 1


def _members(statement: str) -> list[tuple[int, int, Chunk | None]] | None:
    """Each with its number of lines, and the number that were put before it to make it a class."""
    if not (head := _CLASS.match(statement)):
        return None
    body = statement[head.end() - len(head[2]) :]
    first, *others = _statements(body, head[2])
    opening = statement[: len(statement) - len(body)] + first
    members = [(opening.count("\n"), 0, _parse(opening))]
    members += [(each.count("\n"), 1, _parse(f"class {head[1]}:\n{each}")) for each in others]
    return members if all(chunk and chunk.statements == 1 for _, _, chunk in members) else None


def _statements(text: str, indent: str) -> list[str]:
    strings = [edge for found in _LONG_STRING.finditer(text) for edge in found.span()]
    cuts, decorated = [0], text.startswith(f"{indent}@")
    for found in re.finditer(rf"\n{indent}(?!(?:else|elif|except|finally)\b)([A-Za-z_@])", text):
        if bisect(strings, found.start()) % 2 == 0:
            cuts += [] if decorated else [found.start() + 1]
            decorated = found[1] == "@"
    return [text[start:stop] for start, stop in pairwise([*cuts, len(text)])]


@lru_cache(maxsize=30_000)
def _parse(text: str) -> Chunk | None:
    try:
        body = compiled.parse(text).body
        return Chunk(
            text,
            tuple(_units(body, "")),
            tuple(Unit(node.name, *line_span(node)) for node in body if isinstance(node, ast.ClassDef)),
            tuple(_imports(body)),
            len(body),
        )
    except compiled.UNREADABLE:
        return None


def _imports(body: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Those of functions are left out: they are part of the function's code."""
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((a.asname or a.name, f"{getattr(node, 'module', '')}.{a.name}") for a in node.names)
        elif isinstance(node, ast.If | ast.Try):
            yield from _imports(node.body + node.orelse)


def _units(body: list[ast.stmt], prefix: str) -> Iterator[Unit]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _units(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, Function):
            yield Unit(prefix + node.name, *line_span(node))
        elif not is_inert(node):
            stored = (
                n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            )
            yield Unit(prefix + next(stored, "module code"), *line_span(node))


def is_inert(node: ast.AST) -> bool:
    """An import or a docstring."""
    is_text = (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )
    return is_text or isinstance(node, ast.Import | ast.ImportFrom)
