"""What an operator is: a small function from a node to the mistakes that could be made in it."""

import pkgutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from mutants.plant import Edit, Plant, plant_id

Mutate = Callable[..., Iterable[Any]]


@dataclass(frozen=True)
class Operator:
    name: str
    category: str
    summary: str
    node_types: tuple[type | str, ...]
    """Classes of libcst for Python, and tree-sitter's names for any other language."""
    mutate: Mutate
    """Gives the language's own kind of `Mutation`. In Python it takes the node's site too."""
    fires: tuple[str, str]
    """The body of a function, and one thing that the operator must make of it."""
    spares: str
    """The body of a function that it must leave alone."""
    is_shared: bool = False

    def plant(
        self, edit: Edit, defect: str, function: str | None, function_lines: tuple[int, int] | None
    ) -> Plant:
        return Plant(
            id=plant_id(edit.file, edit.line, edit.original, edit.mutated),
            file=edit.file,
            line=edit.line,
            original=edit.original,
            mutated=edit.mutated,
            function=function,
            function_lines=function_lines,
            category=self.category,
            operator=self.name,
            defect=defect,
        )


def operator(
    category: str, *node_types: type | str, fires: tuple[str, str], spares: str
) -> Callable[[Mutate], Operator]:
    """Make an operator of a function, which is called with each node of these types."""

    def build(mutate: Mutate) -> Operator:
        name = mutate.__name__.replace("_", "-")
        return Operator(name, category, (mutate.__doc__ or "").strip(), node_types, mutate, fires, spares)

    return build


@cache
def operators_in(package: str) -> tuple[Operator, ...]:
    """Those in all its modules, so that none has to be listed."""
    names = (each.name for each in pkgutil.iter_modules(import_module(package).__path__, f"{package}."))
    found = {
        value for name in names for value in vars(import_module(name)).values() if isinstance(value, Operator)
    }
    return tuple(sorted(found, key=lambda operator: (operator.category, operator.name)))


def by_node_type(operators: Iterable[Operator]) -> dict[type | str, list[Operator]]:
    """So that one walk of a tree serves them all."""
    found = defaultdict(list)
    for each in operators:
        for node_type in each.node_types:
            found[node_type].append(each)
    return found
