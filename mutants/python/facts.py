"""What is known of the names around a site. Each fact is worked out once, when first asked for."""

import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar, cast

import libcst as cst

from mutants.python.ast_syntax import Function, parameters
from mutants.python.syntax import called_name, dotted_name
from mutants.python.tree import Site

_Fact = TypeVar("_Fact")
_KIND_OF_NODE: dict[type[cst.CSTNode], str] = {
    cst.Integer: "int",
    cst.Float: "float",
    **dict.fromkeys((cst.SimpleString, cst.FormattedString, cst.ConcatenatedString), "str"),
    **dict.fromkeys((cst.List, cst.ListComp), "list"),
    **dict.fromkeys((cst.Dict, cst.DictComp), "dict"),
    **dict.fromkeys((cst.Set, cst.SetComp), "set"),
    cst.Tuple: "tuple",
}
_KIND_OF_CALL = {
    **{name: name for name in ("int", "float", "str", "list", "dict", "set", "tuple", "bytes")},
    **dict.fromkeys(("len", "find", "index", "count"), "int"),
    **dict.fromkeys(("join", "strip", "lstrip", "rstrip", "lower", "upper", "format", "decode"), "str"),
    **dict.fromkeys(("sorted", "split", "splitlines"), "list"),
}


@dataclass(frozen=True, slots=True)
class Variable:
    kind: str
    """Its annotation, or the type of its first value; empty when neither is known."""
    bound: range
    """The indexes of the sites at which it surely has a value."""


def _per_function(work_out: Callable[[Site], _Fact]) -> Callable[[Site], _Fact]:
    """Answer for the function around a site, or outside functions for the site alone."""

    def fact(site: Site) -> _Fact:
        scope = site.function or site
        key, known = (work_out, scope.index), site.tree.facts
        if key not in known:
            known[key] = work_out(scope)
        return cast(_Fact, known[key])

    return fact


def kind_of(value: cst.CSTNode | None) -> str:
    if value is None:
        return ""
    return _KIND_OF_NODE.get(type(value)) or _KIND_OF_CALL.get(called_name(value).rpartition(".")[2], "")


@_per_function
def variables(function: Site) -> dict[str, Variable]:
    """The parameters and locals of the function around a site."""
    found: dict[str, Variable] = {}
    for site in function.descendants():
        node = site.node
        if type(node) not in (cst.Param, cst.AssignTarget, cst.AnnAssign, cst.For):
            continue
        if site.function is not function or not site.parent:
            continue
        if isinstance(node, cst.Param):
            if not node.star and site.parent.parent is function:
                kind = site.code(node.annotation.annotation) if node.annotation else kind_of(node.default)
                found[node.name.value] = Variable(kind, range(site.parent.stop, function.stop))
        elif isinstance(node, cst.For):
            body = site.of(node.body)
            for name in _bound_names(node.target):
                found.setdefault(name, Variable("", range(body.index, body.stop)))
        elif isinstance(node, cst.AssignTarget | cst.AnnAssign):
            statement = site if isinstance(node, cst.AnnAssign) else site.parent
            value = getattr(statement.node, "value", None)
            block = next(outer for outer in statement.ancestors() if isinstance(outer.node, cst.BaseSuite))
            kind = kind_of(value) if isinstance(node.target, cst.Name) else ""
            if isinstance(node, cst.AnnAssign):
                kind = site.code(node.annotation.annotation)
            for name in _bound_names(node.target) if value else ():
                found.setdefault(name, Variable(kind, range(statement.stop, block.stop)))
    return found


def _bound_names(target: cst.CSTNode) -> list[str]:
    if isinstance(target, cst.Tuple):
        return [name for element in target.elements for name in _bound_names(element.value)]
    return [target.value] if isinstance(target, cst.Name) else []


@_per_function
def aliases(function: Site) -> set[frozenset[str]]:
    """Pairs of names of which one is assigned to the other, so that either may do."""
    pairs: set[frozenset[str]] = set()
    for site in function.descendants():
        if type(node := site.node) is cst.Assign:
            names = [dotted_name(part) for part in (node.value, *(each.target for each in node.targets))]
            pairs.update(frozenset((one, other)) for one in names for other in names)
    return pairs


@_per_function
def data_attributes(function: Site) -> dict[str, list[str]]:
    """For each object, the attributes that the function uses without calling them."""
    found: dict[str, list[str]] = defaultdict(list)
    for site in function.descendants():
        if type(node := site.node) is cst.Attribute and type(site.parent_node) is not cst.Call:
            found[dotted_name(node.value)].append(node.attr.value)
    return found


def declared_kind(site: Site, node: cst.CSTNode) -> str:
    """The type of an expression as far as the function shows it, or an empty string."""
    variable = variables(site).get(node.value) if isinstance(node, cst.Name) else None
    return variable.kind if variable else kind_of(node)


def own_attributes(site: Site) -> tuple[str, ...]:
    """What `__init__` or the class body gives `self`. Empty inside `__init__`, where it may be too early."""
    module, classes = site.tree.file.module, site.tree.region.classes
    if not module or not classes or (site.function_name or "").endswith("init__"):
        return ()
    return _index(module).attributes.get(classes[-1], ())


def visible_defaults(site: Site, call: cst.Call) -> dict[str, str]:
    """The source of each default of the callee, when this file defines something of its name."""
    module = site.tree.file.module
    callee = dotted_name(call.func).rpartition(".")[2]
    defaults = _index(module).defaults.get(callee, {}) if module else {}
    return {name: ast.unparse(value) if value else REQUIRED for name, value in defaults.items()}


REQUIRED = "<required>"


@dataclass(frozen=True)
class _Index:
    defaults: dict[str, dict[str, ast.expr | None]]
    attributes: dict[str, tuple[str, ...]]


@lru_cache(maxsize=4)
def _index(module: ast.Module) -> _Index:
    index = _Index({}, {})
    for node in module.body:
        if isinstance(node, Function):
            index.defaults[node.name] = _defaults(node)
        elif isinstance(node, ast.ClassDef):
            _index_class(node, index)
    return index


def _index_class(owner: ast.ClassDef, index: _Index) -> None:
    fields: dict[str, ast.expr | None] = {}
    assigned: list[str] = []
    for node in owner.body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            fields[node.target.id] = node.value
        elif isinstance(node, Function):
            index.defaults[owner.name if node.name == "__init__" else node.name] = _defaults(node)
            for line in node.body if node.name == "__init__" else ():
                target = line.targets[0] if isinstance(line, ast.Assign) else getattr(line, "target", None)
                if isinstance(target, ast.Attribute) and getattr(target.value, "id", "") == "self":
                    assigned.append(target.attr)
    index.defaults.setdefault(owner.name, fields)
    index.attributes[owner.name] = (*fields, *assigned)


def _defaults(function: Function) -> dict[str, ast.expr | None]:
    return {parameter.arg: default for parameter, default in parameters(function)}
