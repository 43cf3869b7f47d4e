"""Which kinds of value a name can hold, by its annotation or else its use."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from mutants.python.ast_syntax import dotted_name, is_none, parameters
from mutants.python.equivalence.model import METHOD_OWNERS, TYPES

_SEQUENCES = ("list", "str")
_ANNOTATIONS = {
    **{name: name for name in TYPES},
    **dict.fromkeys(("List", "Sequence", "MutableSequence", "Iterable", "Collection"), "list"),
    **dict.fromkeys(("Dict", "Mapping", "MutableMapping"), "dict"),
    "Tuple": "tuple",
    "Any": "any",
    "object": "any",
}
_RETURNS = {"len": "int", "int": "int", "str": "str", "list": "list", "sorted": "list", "bool": "bool"}
_DISPLAYS: dict[type, str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Tuple: "tuple",
    ast.Dict: "dict",
    ast.JoinedStr: "str",
    ast.Compare: "bool",
}


class Kinds:
    """What one function shows about its names."""

    def __init__(self, scope: ast.AST) -> None:
        self.declared: dict[str, list[str]] = {}
        self.nullable: set[str] = set()
        self.tested: set[str] = set()
        self._hints: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._peers: dict[str, list[str]] = defaultdict(list)
        for parameter, default in parameters(scope):
            if parameter.annotation:
                self.declared[parameter.arg] = list(_annotated(parameter.annotation))
            if default:
                self._assign(ast.Name(parameter.arg), default)
        for node in ast.walk(scope):
            self._learn(node)

    def of(self, name: str) -> list[str]:
        """Type names, with `object` for any other class and `None`; the likeliest first."""
        declared = self.declared.get(name, ["any"])
        if "any" not in declared:
            return [*declared, "None"] if name in self.nullable else declared
        kinds = next(filter(None, map(self._used_as, [name, *self._peers[name]])), None)
        kinds = kinds or (["bool"] if name in self.tested and name not in self.nullable else ["int"])
        return [*kinds, "None"] if self.may_be_none(name) or name in self.tested else kinds

    def may_be_none(self, name: str) -> bool:
        return name in self.nullable or "None" in self.declared.get(name, ())

    def _used_as(self, name: str) -> list[str]:
        if declared := [kind for kind in self.declared.get(name, ()) if kind in TYPES]:
            return declared
        hints = self._hints[name]
        offered = list(dict.fromkeys(kind for hint in hints for kind in hint))
        return [kind for kind in offered if all(kind in hint for hint in hints)] or offered

    def _hint(self, node: ast.AST | None, *kinds: str) -> None:
        if node and (name := dotted_name(node)):
            self._hints[name].append(kinds)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        """The two hold the same kind of value."""
        if not (name := dotted_name(target)):
            return
        if is_none(value):
            self.nullable.add(name)
        elif kind := _evident(value):
            self._hint(target, kind)
        elif peer := dotted_name(value):
            self._peers[name].append(peer)

    def _learn(self, node: ast.AST) -> None:
        match node:
            case ast.AnnAssign(target=target) if name := dotted_name(target):
                self.declared[name] = list(_annotated(node.annotation))
            case ast.Assign(targets=[target]):
                self._assign(target, node.value)
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
                self._hint(container, *_SEQUENCES, "dict")
                for item in getattr(container, "elts", [container] if _evident(container) == "str" else []):
                    self._assign(node.left, item)
            case (
                ast.Compare(left=left, comparators=[right, *_])
                | ast.BinOp(left=left, op=ast.Add(), right=right)
                | ast.AugAssign(target=left, op=ast.Add(), value=right)
            ):
                self._assign(left, right)
                self._assign(right, left)
            case ast.Subscript(slice=ast.Constant(value=str())):
                self._hint(node.value, "dict")
            case ast.Subscript():
                self._hint(node.value, *_SEQUENCES, "dict")
            case ast.For() | ast.comprehension():
                self._hint(node.iter, *_SEQUENCES, "dict")
            case ast.Call(func=ast.Attribute(value=receiver, attr=method)) if method in METHOD_OWNERS:
                self._hint(receiver, *METHOD_OWNERS[method])
                if method == "join" and node.args:
                    self._hint(node.args[0], "list")
                elif METHOD_OWNERS[method] == ("str",) and node.args:
                    self._hint(node.args[0], "str")
            case ast.Call(func=ast.Name(id=function), args=[only]) if function in _TAKE_ITEMS:
                self._hint(only, *_SEQUENCES, "dict")
            case ast.BoolOp():
                self.tested.update(filter(None, map(dotted_name, node.values)))
                if isinstance(node.op, ast.Or) and _evident(node.values[-1]) != "bool":
                    self._assign(node.values[0], node.values[-1])
            case (
                ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test) | ast.UnaryOp(ast.Not(), test)
            ):
                self.tested.update(filter(None, [dotted_name(test)]))


_TAKE_ITEMS = ("all", "any", "enumerate", "len", "list", "max", "min", "reversed", "sorted", "sum", "tuple")


kinds_in = lru_cache(maxsize=64)(Kinds)


def _evident(node: ast.expr) -> str | None:
    match node:
        case ast.Constant() if type(node.value).__name__ in TYPES:
            return type(node.value).__name__
        case ast.UnaryOp(op=ast.USub()):
            return _evident(node.operand)
        case ast.Call(func=ast.Name(id=name)):
            return _RETURNS.get(name)
    return _DISPLAYS.get(type(node))


def _annotated(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Constant(value=None):
            yield "None"
        case ast.Constant(value=str(text)):
            try:
                yield from _annotated(ast.parse(text, mode="eval").body)
            except (SyntaxError, ValueError, MemoryError):
                yield "object"
        case ast.BinOp(op=ast.BitOr()):
            yield from _annotated(node.left)
            yield from _annotated(node.right)
        case ast.Subscript():
            name = (dotted_name(node.value) or "").rpartition(".")[2]
            parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            if name in ("Optional", "Union"):
                yield from (kind for part in parts for kind in _annotated(part))
                yield from ["None"] if name == "Optional" else []
            elif name == "tuple" and not any(getattr(part, "value", None) is ... for part in parts):
                yield "object"  # A tuple of fixed length is never empty.
            else:
                yield _ANNOTATIONS.get(name, "object")
        case _:
            yield _ANNOTATIONS.get((dotted_name(node) or "").rpartition(".")[2], "object")
