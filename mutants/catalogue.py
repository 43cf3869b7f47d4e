"""The categories of plants, and a choice among them and the operators."""

from dataclasses import dataclass

CATEGORIES = (
    "off-by-one",
    "logic-inversion",
    "null-handling",
    "wrong-operator",
    "wrong-variable",
    "wrong-argument",
    "missing-call",
    "error-handling",
    "control-flow",
    "resource-leak",
    "concurrency",
    "security",
)


class BadOperator(Exception):
    """An installed operator cannot be loaded, or raised."""


@dataclass(frozen=True)
class Selection:
    """The operators to use; an empty field allows all."""

    categories: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()

    def allows(self, category: str, operator: str) -> bool:
        return category in (self.categories or [category]) and operator in (self.operators or [operator])
