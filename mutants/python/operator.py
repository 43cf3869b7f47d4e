"""What an operator is: a small function from a node to the mistakes that could be made in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import libcst as cst

from mutants.python.tree import Site

REMOVE: tuple[cst.BaseStatement, ...] = ()


@dataclass(frozen=True, slots=True)
class Mutation:
    """One edit of the tree."""

    target: cst.CSTNode
    """The node to replace: the operator's own, or one near it. The defect sentence quotes it."""
    replacement: cst.CSTNode | tuple[cst.BaseStatement, ...]
    """An expression is parenthesised as its place needs. A statement may become several, or `REMOVE`."""
    effect: str
    """What goes wrong, as the end of a sentence."""
    focus: cst.CSTNode | None = None
    """The part of the target that changes, when that is not all of it."""


@dataclass(frozen=True)
class Operator:
    name: str
    category: str
    summary: str
    node_types: tuple[type[cst.CSTNode], ...]
    mutate: Callable[[Any, Site], Iterable[Mutation]]
    fires: tuple[str, str]
    """The body of a function, and one thing that the operator must make of it."""
    spares: str
    """The body of a function that it must leave alone."""


def operator(
    category: str, *node_types: type[cst.CSTNode], fires: tuple[str, str], spares: str
) -> Callable[[Callable[[Any, Site], Iterable[Mutation]]], Operator]:
    """Make an operator of a function, which is called with each node of these types and its site."""

    def build(mutate: Callable[[Any, Site], Iterable[Mutation]]) -> Operator:
        name = mutate.__name__.replace("_", "-")
        return Operator(name, category, (mutate.__doc__ or "").strip(), node_types, mutate, fires, spares)

    return build
