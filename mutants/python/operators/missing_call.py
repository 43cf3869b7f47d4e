"""A step that is left out."""

import re
from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import unwrapped
from mutants.python.facts import declared_kind
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.roles import call_of, call_role
from mutants.python.syntax import called_name, dotted_name
from mutants.python.tree import Site

_NORMALISERS = {
    **dict.fromkeys(("strip", "lstrip", "rstrip"), "the ends of the text are not trimmed"),
    **dict.fromkeys(("lower", "upper", "casefold", "title"), "the case of the text is not normalised"),
    **dict.fromkeys(("removeprefix", "removesuffix", "replace"), "the value is used without the replacement"),
    **dict.fromkeys(("resolve", "expanduser"), "the path is used as it was given"),
}
_WRAPPERS = {
    "sorted": "the items stay in the order they came in",
    "reversed": "the items are taken in the opposite order",
    "abs": "a negative value keeps its sign",
    "round": "the value is not rounded",
    **dict.fromkeys(("normpath", "abspath", "realpath", "expanduser"), "the path is used as it was given"),
    **dict.fromkeys(("unquote", "dedent"), "the text is used as it was given"),
}
_NORMALISING = re.compile(r"_?(normali[sz]e|canonicali[sz]e|clean)(_\w+)?")
_MUTATORS = re.compile(
    r"append|extend|insert|add|update|pop|popitem|remove|discard|clear|sort|reverse|setdefault"
)
_EFFECTS = re.compile(
    rf"_?({_MUTATORS.pattern}|appendleft|write|writelines|seek|save|commit|delete|put|push|send|publish|set"
    r"|register|unregister|reset|invalidate|store|apply|start|stop|cancel|mkdir|makedirs|setattr)(_\w+)?"
)


@operator(
    "missing-call",
    cst.Call,
    fires=("return users[email.strip()]", "return users[email]"),
    spares="return int(text.strip())",
)
def dropped_normalisation(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A `.strip()`, `.lower()` or the like is forgotten."""
    method = node.func
    if not isinstance(method, cst.Attribute) or not (effect := _NORMALISERS.get(method.attr.value)):
        return
    outer = site.parent.parent_node if site.parent else None
    trims_anyway = isinstance(outer, cst.Call) and (
        called_name(outer) in ("int", "float") or (called_name(outer).endswith(".split") and not outer.args)
    )
    of_a_module = dotted_name(method.value) in ("os", "os.path", "dataclasses", "copy", "str")
    if not trims_anyway and not of_a_module and not isinstance(site.parent_node, cst.Expr):
        yield unwrapped(site, method.value, effect, method.attr)


@operator(
    "missing-call",
    cst.Call,
    fires=("for name in sorted(names):\n    emit(name)", "for name in names:\n    emit(name)"),
    spares="return len(sorted(names))",
)
def dropped_wrapper(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A `sorted()`, `reversed()`, `abs()` or a normalising function is forgotten."""
    name = called_name(node).rpartition(".")[2]
    effect = "the value is not normalised" if _NORMALISING.fullmatch(name) else _WRAPPERS.get(name)
    if called_name(node) == "re.escape":
        effect = "the text is read as a pattern"
    if not effect or not node.args or node.args[0].star or node.args[0].keyword:
        return
    if name not in ("sorted", "round") and not all(argument.keyword for argument in node.args[1:]):
        return
    outer = site.parent.parent_node if site.parent else None
    order_free = outer is not None and called_name(outer) in ("len", "set", "frozenset", "sum", "any", "all")
    inner = node.args[0].value
    if not order_free and not isinstance(site.parent_node, cst.Expr) and type(inner) is not cst.GeneratorExp:
        yield unwrapped(site, inner, effect, node.func)


def _copied(node: cst.Call | cst.Subscript, site: Site) -> cst.BaseExpression | None:
    if isinstance(node, cst.Subscript):
        return node.value if site.code().endswith("[:]") else None
    name = called_name(node)
    if isinstance(node.func, cst.Attribute) and name.endswith(".copy") and not node.args:
        return node.func.value
    if len(node.args) != 1 or node.args[0].star or node.args[0].keyword:
        return None
    source = node.args[0].value
    if name in ("list", "dict", "set"):
        # Unless it has that type already, the call converts as well as copies.
        kind = declared_kind(site, source).lower()
        is_copy = kind.startswith(name) or (not kind and name == "dict") or type(site.parent_node) is cst.For
        return source if is_copy else None
    return source if name in ("copy", "deepcopy", "copy.copy", "copy.deepcopy") else None


def _is_changed(name: str, scope: Site) -> bool:
    target = re.escape(name)
    change = rf"\b{target}(\.({_MUTATORS.pattern})\(|(\[.*\]|\.\w+) [-+|]?= | [+|]= )|\bdel {target}\["
    return bool(name and re.search(change, scope.code()))


@operator(
    "missing-call",
    cst.Call,
    cst.Subscript,
    fires=("merged = defaults.copy()\nmerged.update(extra)", "merged = defaults\nmerged.update(extra)"),
    spares="names = known.copy()\nreturn len(names)",
)
def dropped_copy(node: cst.Call | cst.Subscript, site: Site) -> Iterator[Mutation]:
    """A value that is then changed, kept or handed out is not copied first."""
    parent = site.parent
    if not parent or not isinstance(parent.node, cst.Assign | cst.For | cst.Return):
        return
    if not (source := _copied(node, site)) or not (function := site.function):
        return
    name = dotted_name(source)
    if isinstance(parent.node, cst.For):
        matters = _is_changed(name, parent)
    elif isinstance(parent.node, cst.Assign):
        target = dotted_name(parent.node.targets[0].target)
        matters = bool(name) and ("." in target or _is_changed(target, function))
    else:
        matters = name.startswith("self.")
    if matters:
        yield unwrapped(
            site, source, f"`{name}` is shared, not copied, so a change to one is a change to both"
        )


@operator(
    "missing-call",
    cst.Expr,
    fires=("order.paid = True\norder.save()", "order.paid = True"),
    spares="logger.info('paid')\nprint('paid')\nwarnings.warn('old')\ntime.sleep(1)\nreturn order",
)
def dropped_call(node: cst.Expr, site: Site) -> Iterator[Mutation]:
    """A call that is made for its effect, such as `.append()`, `.save()` or `super().__init__()`, is missing."""
    call = call_of(node)
    if not call or "cache" in (name := called_name(call)).lower().rpartition(".")[0]:
        return
    passes_up = (
        name.startswith(".__")
        and "subclass" not in name
        and call.args
        and site.code(call).startswith("super(")
    )
    if (passes_up or _EFFECTS.fullmatch(name.rpartition(".")[2])) and call_role(node, site) == "other":
        yield Mutation(node, REMOVE, "the call is never made, so its effect is lost")
