"""One version of a file, with its code told from its comments, docstrings and imports."""

import ast
import io
import tokenize
from dataclasses import dataclass

from mutants.python import compiled
from mutants.text import decode

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Unit:
    """A function or method, or a statement outside any, with its decorators."""

    name: str
    first: int
    last: int


class Module:
    """Raises one of `compiled.UNREADABLE` when this Python cannot read the file."""

    def __init__(self, path: str, data: bytes) -> None:
        self.lines = decode(path, data).lines
        self.tree = compiled.parse(data)
        self.units = _units(self.tree.body, "")

    def text(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def unit_at(self, line: int) -> Unit | None:
        return next((unit for unit in self.units if unit.first <= line <= unit.last), None)

    def code(self) -> dict[int, str]:
        """The lines that do something, without their comments."""
        code = dict(enumerate(self.lines, 1))
        for token in tokenize.generate_tokens(io.StringIO("\n".join(self.lines) + "\n").readline):
            if token.type == tokenize.COMMENT:
                code[token.start[0]] = code[token.start[0]][: token.start[1]]
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import | ast.ImportFrom) or _is_docstring(node):
                assert isinstance(node, ast.stmt)
                code.update(dict.fromkeys(range(node.lineno, (node.end_lineno or node.lineno) + 1), ""))
        return {number: text.rstrip() for number, text in code.items() if text.strip()}

    def defined_names(self) -> set[str]:
        """What a test could ask of this module: functions, classes, parameters, attributes, imports, globals."""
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
        """What each imported name stands for."""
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
