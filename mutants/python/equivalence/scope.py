"""What a file says about its names."""

import ast
from collections import Counter
from functools import cached_property

from mutants.python.ast_syntax import Function, bound_names, dotted_name
from mutants.python.equivalence.model import BUILTINS, METHOD_OWNERS, TYPES


class Namespace:
    def __init__(self, tree: ast.Module, lines: list[str]) -> None:
        self.tree, self.lines = tree, lines
        self.bindings = Counter(bound_names(tree))
        self.imported: set[str] = set()
        self.defined: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.alias):
                self.imported.update(bound_names(node))
            elif isinstance(node, Function | ast.ClassDef):
                self.defined.add(node.name)

    @cached_property
    def constants(self) -> dict[str, object]:
        """Names that are bound once in the file, at the top level, to a literal."""
        found: dict[str, object] = {}
        for statement in self.tree.body:
            match statement:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value))
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.Constant(value=value))
                ) if self.bindings[name] == 1:
                    found[name] = value
        return found

    def is_builtin(self, node: ast.AST, name: str | None = None) -> bool:
        """Whether the node is a name, or the given one, that the file cannot have rebound."""
        if not isinstance(node, ast.Name) or name not in (None, node.id):
            return False
        return node.id not in self.bindings and "*" not in self.bindings

    def models(self, call: ast.Call) -> bool:
        """Whether the interpreter computes this call. Any other is an unknown."""
        match call.func:
            case ast.Name(id="isinstance") if len(call.args) == 2:
                second = call.args[1]
                types = second.elts if isinstance(second, ast.Tuple) else [second]
                return all(map(self.is_builtin, [call.func, *types])) and all(
                    dotted_name(t) in TYPES for t in types
                )
            case ast.Name(id=name):
                return name in BUILTINS and self.is_builtin(call.func)
            case ast.Attribute(value=receiver, attr=method) if method in METHOD_OWNERS:
                owner = dotted_name(receiver)
                if owner is None:
                    return isinstance(receiver, ast.Constant) or method not in self.defined
                foreign = owner in ("self", "cls", *TYPES) or owner.partition(".")[0] in self.imported
                return not foreign and method not in self.defined
        return False
