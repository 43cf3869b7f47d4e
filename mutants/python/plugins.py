"""Operators that other packages add through an entry point."""

from functools import cache
from importlib.metadata import entry_points

from mutants.catalogue import BadOperator
from mutants.operator import Operator

ENTRY_POINT = "review_calibration.operators"


@cache
def added_operators() -> tuple[Operator, ...]:
    """An entry point names one operator, or a module of them."""
    found = []
    for point in sorted(entry_points(group=ENTRY_POINT), key=lambda point: point.name):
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
