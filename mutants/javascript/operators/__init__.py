"""The built-in JavaScript and TypeScript operators."""

from functools import cache

from mutants.javascript.operator import Operator
from mutants.javascript.operators import calls, expressions, flow


@cache
def all_operators() -> tuple[Operator, ...]:
    values = (value for module in (calls, expressions, flow) for value in vars(module).values())
    found = (value for value in values if isinstance(value, Operator))
    return tuple(sorted(found, key=lambda operator: (operator.category, operator.name)))
