"""What an operator is: a small function from a node to the mistakes that could be made in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType

from mutants.treesitter.tree import Node

REMOVE = ""


@dataclass(frozen=True, slots=True)
class NodeEdit:
    target: Node
    replacement: str | Node
    """New code, or a part of the target. It is parenthesised as its place needs. A statement takes `REMOVE`."""
    effect: str
    """What goes wrong, as the end of a sentence."""

    @property
    def code(self) -> str:
        return self.replacement if isinstance(self.replacement, str) else self.replacement.text


Mutate = Callable[[Node], Iterable[NodeEdit]]


@dataclass(frozen=True)
class NodeOperator:
    name: str
    category: str
    summary: str
    node_types: tuple[str, ...]
    mutate: Mutate
    fires: tuple[str, str]
    """The body of a function, and one thing that the operator must make of it."""
    spares: str
    """The body of a function that it must leave alone."""


def operator(
    category: str, *node_types: str, fires: tuple[str, str], spares: str
) -> Callable[[Mutate], NodeOperator]:
    """Make an operator of a function, which is called with each node of these tree-sitter types."""

    def build(mutate: Mutate) -> NodeOperator:
        name = mutate.__name__.replace("_", "-")
        return NodeOperator(name, category, (mutate.__doc__ or "").strip(), node_types, mutate, fires, spares)

    return build


def operators_in(*modules: ModuleType) -> tuple[NodeOperator, ...]:
    found = (
        value for module in modules for value in vars(module).values() if isinstance(value, NodeOperator)
    )
    return tuple(sorted(found, key=lambda operator: (operator.category, operator.name)))
