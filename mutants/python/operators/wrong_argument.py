"""The right call with an argument that is missing, misplaced or wrong."""

import re
from collections.abc import Iterator
from itertools import pairwise

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import with_values, without_argument
from mutants.python.facts import REQUIRED, declared_kind, visible_defaults
from mutants.python.ignored import is_wording_or_tuning
from mutants.python.mutation import Mutation
from mutants.python.names import likeness
from mutants.python.syntax import called_name, dotted_name, has_plain_arguments, int_value
from mutants.python.tree import Site

# Keywords of well-known functions that are optional, and change the result when given.
_OPTIONAL = re.compile(
    r"key|reverse|default|exist_ok|parents|missing_ok|maxsplit|start|flags|tz|tzinfo|sort_keys|check|cwd|env"
    r"|headers|params|delimiter|keepends|safe|recursive|ignore_errors|daemon|keep_blank_values|base"
)
_NO_EFFECT = ("None", "False", "0", "''", '""', "()", "[]", "{}")
_LABELS = ("name", "title", "label", "description", "desc", "hint", "reason")
_COSMETIC = ("flush", "repr", "slots", "frozen", "strict", "verbose", "debug", "exc_info", "echo", "copy")
_ORDER_FREE = re.compile(
    r"min|max|add|mul|gcd|lcm|hypot|union|intersection|zip|cast|samefile|isclose|compare_digest|product"
    r"|.*(equal|_eq|same|match|overlap|distance|swap|intersect|compare).*|gather|[gs]etattr|is(instance|subclass)",
    re.IGNORECASE,
)
_ORDERED = ("replace", "rename", "copyfile", "move", "relpath", "urljoin", "divmod", "pow", "join", "range")


def _callee(node: cst.Call) -> str:
    return called_name(node).rpartition(".")[2]


def _settings(node: cst.Call) -> Iterator[tuple[int, str, cst.Arg]]:
    """The keyword arguments that bear on the result."""
    for index, argument in enumerate(node.args):
        name = argument.keyword.value if argument.keyword else ""
        if name and name not in _COSMETIC and not is_wording_or_tuning(name):
            yield index, name, argument


@operator(
    "wrong-argument",
    cst.Call,
    fires=("return sorted(rows, reverse=True)", "return sorted(rows)"),
    spares="return fetch(sorted(urls, reverse=False), timeout=5)",
)
def dropped_keyword(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """An optional keyword argument that differs from its default is not passed."""
    for index, name, argument in _settings(node):
        value, default = site.code(argument.value), visible_defaults(site, node).get(name)
        if default is None:
            # Of an unseen callee, one keyword among positionals that forwards a setting is likely optional.
            forwards = dotted_name(argument.value).rpartition(".")[2].lstrip("_") == name
            optional = _OPTIONAL.fullmatch(name) or (forwards and not node.args[0].keyword)
            matters = bool(optional) and value not in _NO_EFFECT
        else:
            matters = default not in (REQUIRED, value.replace('"', "'"))
        if matters and not (name in _LABELS and isinstance(argument.value, cst.BaseString)):
            effect = f"`{name}` is not passed, so its default applies"
            yield Mutation(node, without_argument(node, index), effect, argument.value)


@operator(
    "wrong-argument",
    cst.Call,
    fires=("transfer(source, target, amount)", "transfer(target, source, amount)"),
    spares="return max(left, right)",
)
def swapped_arguments(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """Two neighbouring arguments of the same kind change places."""
    if len(node.args) < 2 or _ORDER_FREE.fullmatch(callee := _callee(node)):
        return
    for index, (first, second) in enumerate(pairwise(node.args)):
        if first.star or second.star or second.keyword or site.code(first.value) == site.code(second.value):
            continue
        one, other = dotted_name(first.value), dotted_name(second.value)
        kind = declared_kind(site, first.value) if one and other else ""
        same_kind = kind and "Any" not in kind and kind == declared_kind(site, second.value)
        if same_kind or likeness(one, other) or (callee in _ORDERED and len(node.args) == 2):
            new = with_values(node, {index: second.value, index + 1: first.value})
            yield Mutation(node, new, "the two arguments are in the wrong order", first.value)


@operator(
    "wrong-argument",
    cst.Call,
    fires=("os.makedirs(folder, exist_ok=True)", "os.makedirs(folder, exist_ok=False)"),
    spares="stream.write(text, flush=True)",
)
def flipped_flag(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A keyword argument is `True` where it should be `False`, or the reverse."""
    for index, name, argument in _settings(node) if site.function else ():
        if (old := dotted_name(argument.value)) in ("True", "False"):
            new = with_values(node, {index: cst.Name(str(old == "False"))})
            yield Mutation(node, new, f"`{name}` is set the wrong way", argument.value)


@operator(
    "wrong-argument",
    cst.Call,
    fires=("return line.split('=', 1)", "return line.split('=')"),
    spares="return enumerate(rows, 0)",
)
def dropped_optional_argument(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """The last argument of a built-in is forgotten: a split's limit, a start, a base or what to strip."""
    count, name = len(node.args), called_name(node)
    if not count or not has_plain_arguments(node):
        return
    last = node.args[-1].value
    limits = name.endswith((".split", ".rsplit", ".find", ".index")) and not name.startswith(
        ("re.", "shlex.", "list.", "str.", "tuple.")
    )
    if (
        (count == 2 and (limits or name in ("enumerate", "round", "int", "next")))
        or (count == 1 and name.endswith((".strip", ".lstrip", ".rstrip")) and not _is_blank(last))
        or (count == 3 and name == "getattr")
    ) and int_value(last) not in (0, -1, 10):
        effect = f"`{site.code(last)}` is not passed, so the call falls back on its usual behaviour"
        yield Mutation(node, without_argument(node, count - 1), effect, last)


def _is_blank(node: cst.BaseExpression) -> bool:
    """Stripping some white space, or all of it, seldom gives another result that anyone would mind."""
    return isinstance(node, cst.SimpleString) and not re.sub(r"\\[nrt]| ", "", node.raw_value)


@operator(
    "wrong-argument",
    cst.Call,
    fires=("return send(request, **options)", "return send(request)"),
    spares="return Point(**fields)",
)
def dropped_forwarding(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """`**kwargs` is not passed on."""
    if len(node.args) > 1 and node.args[-1].star == "**" and _callee(node) != "format":
        new = without_argument(node, len(node.args) - 1)
        yield Mutation(node, new, "the caller's options are silently ignored", node.args[-1].value)
