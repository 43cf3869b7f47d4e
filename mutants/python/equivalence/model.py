"""The builtins and methods that the interpreter computes. All are pure."""

from collections.abc import Callable
from typing import Any

TYPES: dict[str, type] = {kind.__name__: kind for kind in (bool, bytes, dict, float, int, list, str, tuple)}
_FUNCTIONS: tuple[Callable[..., Any], ...] = (
    *(abs, all, any, bool, dict, divmod, enumerate, float, int, len, list),
    *(max, min, range, reversed, sorted, str, sum, tuple, zip),
)
BUILTINS = {function.__name__: function for function in _FUNCTIONS}

_METHODS = {
    "str": (
        "capitalize casefold count endswith find index isalnum isalpha isdigit islower isspace isupper join "
        "lower lstrip partition removeprefix removesuffix replace rfind rpartition rsplit rstrip split "
        "splitlines startswith strip title upper"
    ),
    "list": "copy count index",
    "dict": "copy get items keys values",
}
METHOD_OWNERS = {
    method: tuple(owner for owner, names in _METHODS.items() if method in names.split())
    for method in " ".join(_METHODS.values()).split()
}


class Unsupported(Exception):
    """The interpreter does not know what Python would do, so this sample shows nothing."""


class _Object:
    """An instance of some class. It is true and is not None; nothing else is known."""

    def __repr__(self) -> str:
        return "an object"

    def _refuse(self, *_: object) -> Any:
        raise Unsupported

    # Its class may define any of these.
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse


OBJECT = _Object()
