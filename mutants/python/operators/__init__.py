"""The built-in operators: a module per bug family, each found here without being listed."""

import importlib
import pkgutil
from functools import cache

from mutants.python.operator import Operator


@cache
def all_operators() -> tuple[Operator, ...]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    found = {value for module in modules for value in vars(module).values() if isinstance(value, Operator)}
    return tuple(sorted(found, key=lambda operator: (operator.category, operator.name)))
