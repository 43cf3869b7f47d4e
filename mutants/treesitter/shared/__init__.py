"""Operators that C-like languages share. A language lists those that it wants, with `given`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mutants.operator import Operator, operator
from mutants.treesitter.mutation import Mutation
from mutants.treesitter.tree import Node


@dataclass(frozen=True)
class SharedOperator:
    """An operator that waits for a language's examples."""

    category: str
    node_types: tuple[str, ...]
    mutate: Callable[..., Iterable[Mutation]]

    def given(
        self,
        *,
        fires: tuple[str, str],
        spares: str,
        unless: Callable[[Mutation], bool] = lambda _edit: False,
        **names: Any,
    ) -> Operator:
        """`names` go to the function. An edit for which `unless` holds is not made."""

        def mutate(node: Node) -> Iterable[Mutation]:
            return (edit for edit in self.mutate(node, **names) if not unless(edit))

        plain = operator(self.category, *self.node_types, fires=fires, spares=spares)(self.mutate)
        return replace(plain, mutate=mutate, is_shared=True)


def shared(category: str, *node_types: str) -> Callable[[Callable[..., Iterable[Mutation]]], SharedOperator]:
    return partial(SharedOperator, category, node_types)
