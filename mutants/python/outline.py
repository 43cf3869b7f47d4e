"""The outline of a Python file."""

import ast
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from mutants.outline import Outline, Unit
from mutants.python import compiled
from mutants.python.ast_syntax import Function
from mutants.python.chunks import chunks_of, is_inert
from mutants.python.regions import standalone
from mutants.text import decode

# Each of these is formatting, or says nothing at run time.
_NOT_CODE = {"annotation", "returns", "type_comment", "kind", "ctx"}
_STRING_OR_COMMENT = re.compile(r"""(("{3}|'{3}|["'])(?:\\.|(?!\2)[^\\])*+\2)|#[^\n]*""", re.DOTALL)


class PythonOutline(Outline):
    assigning_declares = True

    def __init__(self, data: bytes) -> None:
        self.lines = decode(data).lines
        self._chunks = chunks_of("\n".join(self.lines) + "\n")
        self.units = [
            Unit(u.name, u.first + at, u.last + at) for at, chunk in self._chunks for u in chunk.units
        ]

    @cached_property
    def classes(self) -> list[Unit]:  # type: ignore[override]
        found: list[Unit] = []
        for at, chunk in self._chunks:
            for each in chunk.classes:
                # A member's chunk has a made-up first line.
                is_member = not chunk.text.startswith(f"{self.lines[at]}\n")
                first = found.pop().first if is_member else each.first + at
                found.append(Unit(each.name, first, each.last + at))
        return found

    def code(self, unit: Unit) -> dict[int, str]:
        return {unit.first + index: line for index, line in _code(self.text(unit.first, unit.last))}

    def fingerprint(self, unit: Unit) -> str:
        return _fingerprint(self.text(unit.first, unit.last))

    def is_readable(self, unit: Unit) -> bool:
        return self._chunks[0][1].is_parsed

    def parameters(self, unit: Unit) -> int:
        body = _body(self.text(unit.first, unit.last))
        arguments = ast.walk(body[0].args) if body and isinstance(body[0], Function) else ()
        return sum(isinstance(each, ast.arg) for each in arguments)

    def calls(self, unit: Unit) -> set[str]:
        nodes = (
            node.func
            for node in ast.walk(_tree(self.text(unit.first, unit.last))[0])
            if isinstance(node, ast.Call)
        )
        return {_last_name(node) for node in nodes if isinstance(node, ast.Attribute | ast.Name)}

    def defined_names(self) -> set[str]:
        names = {unit.name.rpartition(".")[2] for unit in self.units}
        return names.union(*(_names(chunk.text)[0] for _, chunk in self._chunks))

    def used_names(self) -> set[str]:
        return set().union(*(_names(chunk.text)[1] for _, chunk in self._chunks))

    def imports(self) -> dict[str, str]:
        return {name: source for _, chunk in self._chunks for name, source in chunk.imports}

    def call_name(self, unit: Unit) -> str:
        """A constructor is called by its class's name."""
        return unit.name.removesuffix(".__init__").rpartition(".")[2]


@lru_cache(maxsize=16)
def _tree(text: str) -> tuple[ast.Module, int]:
    """With the lines that were put before it. Empty for a statement that shares a line with another's end."""
    source, added = standalone(text.split("\n"))
    try:
        return compiled.parse(source), added
    except compiled.UNREADABLE:
        return ast.Module([], []), added


def _body(text: str) -> list[ast.stmt]:
    tree, added = _tree(text)
    return tree.body[0].body if added and tree.body and isinstance(tree.body[0], ast.If) else tree.body


@lru_cache(maxsize=4096)
def _fingerprint(text: str) -> str:
    shape = text
    with suppress(RecursionError):
        shape = repr(_shape(body)) if (body := _body(text)) else text
    return hashlib.sha256(shape.encode(errors="replace")).hexdigest()[:16]


def _shape(node: object) -> object:
    if isinstance(node, list):
        return [_shape(each) for each in node if not (isinstance(each, ast.Expr) and is_inert(each))]
    if isinstance(node, ast.AnnAssign) and node.value:
        return "Assign", [_shape(node.target)], _shape(node.value)
    if isinstance(node, ast.AST):
        return type(node).__name__, *(
            _shape(getattr(node, name, None)) for name in node._fields if name not in _NOT_CODE
        )
    return node


@lru_cache(maxsize=1024)
def _code(text: str) -> tuple[tuple[int, str], ...]:
    """Lines count from 0."""
    bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text) if "#" in text else text
    code, (tree, added) = dict(enumerate(bare.split("\n"))), _tree(text)
    for node in filter(is_inert, _statements(tree)):
        code.update(
            dict.fromkeys(range(node.lineno - 1 - added, (node.end_lineno or node.lineno) - added), "")
        )
    return tuple((index, line.rstrip()) for index, line in code.items() if line.strip())


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    """`ast.walk`, less the expressions, which are most of a tree."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from [child] if isinstance(child, ast.stmt) else ()
            yield from _statements(child)


@lru_cache(maxsize=10_000)
def _names(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that a chunk defines, and those that it uses."""
    defined, used = set(), set()
    for node in ast.walk(compiled.parse(text)):
        if isinstance(node, Function | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.arg):
            defined.add(node.arg)
        elif isinstance(node, ast.alias):
            defined.add(node.asname or node.name)
        elif isinstance(node, ast.Name | ast.Attribute):
            used.add(_last_name(node))
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                defined.add(node.attr)
    return tuple(defined), tuple(used)


def _last_name(node: ast.Name | ast.Attribute) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr
