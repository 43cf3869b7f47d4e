"""A name that is in scope and of the right kind, but is not the one that was meant."""

from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.facts import aliases, data_attributes, own_attributes, variables
from mutants.python.ignored import is_wording_or_tuning
from mutants.python.mutation import Mutation
from mutants.python.names import likeness
from mutants.python.syntax import called_name, dotted_name
from mutants.python.tree import Site

_OPERANDS = frozenset({cst.BinaryOperation, cst.Comparison, cst.ComparisonTarget})
_HOLDERS = frozenset({cst.Arg, cst.Return, cst.Index, cst.Assign, cst.AugAssign, cst.DictElement})
_VAGUE_KINDS = ("Any", "t.Any", "typing.Any", "object")


def _is_read(site: Site) -> bool:
    parent = site.parent_node
    if type(parent) in _HOLDERS:
        return getattr(parent, "value", None) is site.node
    return type(parent) in _OPERANDS or type(parent) is cst.Slice


def _neighbours(site: Site) -> set[str]:
    """Names beside this one. Choosing one of them would give `a - a` or `a = a`, which nobody writes."""
    outer = site.parent
    if outer and type(outer.node) in (cst.ComparisonTarget, cst.Arg):
        outer = outer.parent
    if outer and called_name(outer.node) in ("isinstance", "len", "min", "max"):
        outer = outer.parent
    return {dotted_name(near.node) for near in outer.descendants()} if outer else set()


def _closest(site: Site, name: str, scores: dict[str, int]) -> str | None:
    ranked = sorted((other for other in scores if scores[other]), key=lambda other: -scores[other])
    taken = _neighbours(site) if ranked else ()
    for other in ranked:
        if other in taken or is_wording_or_tuning(other) or is_wording_or_tuning(name):
            continue
        if frozenset((name, other)) not in aliases(site):
            return other
    return None


@operator(
    "wrong-variable",
    cst.Name,
    fires=(
        "def charge(price: int, tax: int):\n    record(tax)\n    return bill(price)",
        "def charge(price: int, tax: int):\n    record(tax)\n    return bill(tax)",
    ),
    spares="start = first()\nseek(start)\nend = last()",
)
def similar_name(node: cst.Name, site: Site) -> Iterator[Mutation]:
    """A variable becomes another that has a value there, and a like name or the same declared type."""
    if not _is_read(site) or not (mine := (known := variables(site)).get(node.value)):
        return
    scores = {}
    for name, other in known.items():
        if name == node.value or site.index not in other.bound:
            continue
        same_kind = mine.kind == other.kind and mine.kind not in ("", *_VAGUE_KINDS)
        if same_kind or not (mine.kind and other.kind):
            scores[name] = 2 * likeness(node.value, name) + same_kind
    if new := _closest(site, node.value, scores):
        yield Mutation(node, node.with_changes(value=new), f"it uses `{new}` where `{node.value}` is meant")


@operator(
    "wrong-variable",
    cst.Attribute,
    fires=("draw(box.width)\nreturn box.height", "draw(box.height)\nreturn box.height"),
    spares="draw(box.width)\nreturn box.colour",
)
def sibling_attribute(node: cst.Attribute, site: Site) -> Iterator[Mutation]:
    """An attribute becomes a like-named one of the same object."""
    if not _is_read(site) or not (owner := dotted_name(node.value)) or owner.startswith("."):
        return
    name = node.attr.value
    siblings = data_attributes(site).get(owner, [])
    if owner == "self" and (declared := own_attributes(site)):
        siblings = [*siblings, *declared]
    elif owner == "self":
        siblings = [other for other in siblings if f"self.{other} =" in site.tree.text[: _offset(site)]]
    scores = {f"{owner}.{other}": likeness(name, other) for other in siblings}
    if new := _closest(site, f"{owner}.{name}", scores):
        attribute = cst.Name(new.rpartition(".")[2])
        effect = f"it reads `{attribute.value}` where `{name}` is meant"
        yield Mutation(node, node.with_changes(attr=attribute), effect, node.attr)


def _offset(site: Site) -> int:
    """Where `self` is being built, only the text before the site shows what it has. Elsewhere all does."""
    building = (site.function_name or "").endswith(("init__", "setstate__"))
    return site.tree.offsets[site.start if building else -1]


@operator(
    "wrong-variable",
    cst.Assign,
    fires=("host, port = address.split(':')", "port, host = address.split(':')"),
    spares="low, high = 0, 0",
)
def swapped_unpacking(node: cst.Assign, site: Site) -> Iterator[Mutation]:
    """Two values of the same kind are unpacked in the wrong order."""
    target = node.targets[0].target
    if not isinstance(target, cst.Tuple) or isinstance(node.value, cst.Tuple):
        return
    first, last = target.elements[0], target.elements[-1]
    if not all(isinstance(end, cst.Element) and dotted_name(end.value).strip("_") for end in (first, last)):
        return
    one, other = dotted_name(first.value), dotted_name(last.value)
    splits = called_name(node.value).endswith(("split", "partition", "splitext", "divmod", ".groups"))
    if one != other and (splits or likeness(one, other)):
        ends = first.with_changes(value=last.value), last.with_changes(value=first.value)
        new = target.with_changes(elements=[ends[0], *target.elements[1:-1], ends[1]])
        swapped = node.with_changes(targets=[node.targets[0].with_changes(target=new), *node.targets[1:]])
        yield Mutation(node, swapped, f"`{one}` and `{other}` get each other's values", target)
