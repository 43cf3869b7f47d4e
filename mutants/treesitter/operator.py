"""What an operator is: a small function from a node to the mistakes that could be made in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType
from typing import Any

from mutants.treesitter.tree import Node

REMOVE = ""


@dataclass(frozen=True, slots=True)
class NodeEdit:
    target: Node
    replacement: str | Node
    """New code, or a part of the target. It is parenthesised as its place needs. A statement takes `REMOVE`."""
    effect: str
    """What goes wrong, as the end of a sentence."""
    until: Node | None = None
    """A later sibling, when the edit replaces all from the target to there."""
    reads_like: str | None = None
    """Code of the same shape that is parsed in its place, where the grammar misreads the real code."""

    @property
    def end(self) -> int:
        return (self.until or self.target).end

    @property
    def lines(self) -> tuple[int, int]:
        return self.target.lines[0], (self.until or self.target).lines[1]

    @property
    def targets(self) -> list[Node]:
        later = self.target.later_siblings(comments=True) if self.until else []
        return [self.target, *(node for node in later if node.end <= self.end)]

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
    is_shared: bool = False


@dataclass(frozen=True)
class SharedOperator:
    """An operator that waits for a language's examples."""

    category: str
    node_types: tuple[str, ...]
    mutate: Callable[..., Iterable[NodeEdit]]

    def given(
        self,
        *,
        fires: tuple[str, str],
        spares: str,
        veto: Callable[[NodeEdit], bool] = lambda _edit: False,
        **names: Any,
    ) -> NodeOperator:
        """`names` go to the function. An edit for which `veto` holds is not made."""

        def mutate(node: Node) -> Iterable[NodeEdit]:
            return (edit for edit in self.mutate(node, **names) if not veto(edit))

        plain = operator(self.category, *self.node_types, fires=fires, spares=spares)(self.mutate)
        return replace(plain, mutate=mutate, is_shared=True)


def shared(category: str, *node_types: str) -> Callable[[Callable[..., Iterable[NodeEdit]]], SharedOperator]:
    return partial(SharedOperator, category, node_types)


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
