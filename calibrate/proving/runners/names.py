"""Tests whose names differ from run to run, as when a parameter is a random token or the time."""

import re
from collections.abc import Container

_PARAMETERS = re.compile(r"(?<=\w)\[.*\]$", re.DOTALL)
_FIGURE = re.compile(r"[^\W_]*\d[^\W_]*([.:-][^\W_]+)*")


def family_of(test: str) -> str:
    """The name without its parameters, or else without its figures. It stands for all the tests that share it."""
    place, mark, title = test.partition("::") if "::" in test else ("", "", test)
    bare = _PARAMETERS.sub("", title)
    return place + mark + (bare if bare != title else _FIGURE.sub("…", title))


def is_called(test: str, name: str) -> bool:
    return name in (test, family_of(test))


def lasting_name(test: str, known: Container[str]) -> str:
    """`known` holds the tests of another run."""
    return test if test in known else family_of(test)
