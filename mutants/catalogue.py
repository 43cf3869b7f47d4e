"""Every operator there is, built in or added through an entry point."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mutants.python.operator import Operator

ENTRY_POINT = "review_calibration.operators"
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


@cache
def added_operators() -> tuple["Operator", ...]:
    """An entry point names one operator, or a module of them."""
    found = []
    for point in sorted(entry_points(group=ENTRY_POINT), key=lambda point: point.name):
        from mutants.python.operator import Operator  # libcst is slow to import

        try:
            loaded = point.load()
        except Exception as error:  # Another package's code may raise anything.
            raise BadOperator(f"The operator plugin `{point.name}` cannot be loaded: {error!r}.") from error
        members = [loaded] if isinstance(loaded, Operator) else getattr(loaded, "__dict__", {}).values()
        operators = [member for member in members if isinstance(member, Operator)]
        if not operators:
            raise BadOperator(f"The operator plugin `{point.name}` holds no operator.")
        found += operators
    return tuple(found)


def python_operators() -> tuple["Operator", ...]:
    from mutants.python.operators import all_operators

    return (*all_operators(), *added_operators())


def known_categories() -> tuple[str, ...]:
    return tuple(dict.fromkeys([*CATEGORIES, *(operator.category for operator in added_operators())]))


def known_operators() -> list[str]:
    from mutants.javascript.operators import all_operators

    return sorted({each.name for each in python_operators()} | {each.name for each in all_operators()})
