"""The outline of a Python file."""

import ast
import io
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager

from mutants.outline import Outline, Unit, Unreadable
from mutants.python import compiled
from mutants.text import decode

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class PythonOutline(Outline):
    def __init__(self, data: bytes) -> None:
        self.lines = decode(data).lines
        with _reading():
            self.tree = compiled.parse(data)
            self.units = _units(self.tree.body, "")

    def code(self) -> dict[int, str]:
        code = dict(enumerate(self.lines, 1))
        with _reading():
            tokens = list(tokenize.generate_tokens(io.StringIO("\n".join(self.lines) + "\n").readline))
        for token in tokens:
            if token.type == tokenize.COMMENT:
                code[token.start[0]] = code[token.start[0]][: token.start[1]]
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import | ast.ImportFrom) or _is_docstring(node):
                assert isinstance(node, ast.stmt)
                code.update(dict.fromkeys(range(node.lineno, (node.end_lineno or node.lineno) + 1), ""))
        return {number: text.rstrip() for number, text in code.items() if text.strip()}

    def defined_names(self) -> set[str]:
        names = {unit.name.rpartition(".")[2] for unit in self.units}
        for node in ast.walk(self.tree):
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                names.add(node.name)
            elif isinstance(node, ast.arg):
                names.add(node.arg)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                names.add(node.attr)
            elif isinstance(node, ast.alias):
                names.add(node.asname or node.name)
        return names

    def used_names(self) -> set[str]:
        nodes = (node for node in ast.walk(self.tree) if isinstance(node, ast.Name | ast.Attribute))
        return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}

    def imports(self) -> dict[str, str]:
        nodes = (node for node in ast.walk(self.tree) if isinstance(node, ast.Import | ast.ImportFrom))
        return {
            a.asname or a.name: f"{getattr(node, 'module', '')}.{a.name}"
            for node in nodes
            for a in node.names
        }

    def parameters(self) -> dict[str, int]:
        found = (node for node in ast.walk(self.tree) if isinstance(node, _FUNCTIONS))
        counts: dict[str, int] = {}
        for node in found:
            unit = self.unit_at(node.lineno)
            if unit and unit.name.rpartition(".")[2] == node.name:
                counts[unit.name] = sum(isinstance(each, ast.arg) for each in ast.walk(node.args))
        return counts

    def calls(self) -> list[tuple[int, str]]:
        return [
            (node.lineno, node.func.attr if isinstance(node.func, ast.Attribute) else node.func.id)
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute | ast.Name)
        ]

    def call_name(self, unit: Unit) -> str:
        """A constructor is called by its class's name."""
        return unit.name.removesuffix(".__init__").rpartition(".")[2]


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (*compiled.UNREADABLE, tokenize.TokenError) as error:
        raise Unreadable("this Python cannot read its source") from error


def _is_docstring(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )


def _units(body: list[ast.stmt], prefix: str) -> list[Unit]:
    units = []
    for node in body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        last = node.end_lineno or first
        if isinstance(node, ast.ClassDef):
            units += _units(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, _FUNCTIONS):
            units.append(Unit(prefix + node.name, first, last))
        elif not isinstance(node, ast.Import | ast.ImportFrom) and not _is_docstring(node):
            stored = (
                n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            )
            units.append(Unit(prefix + next(stored, "module code"), first, last))
    return units
