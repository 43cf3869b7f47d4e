"""Kept results hold only for the code that made them."""

import hashlib
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

from mutants.languages import LANGUAGES

READING = ("mutants", "calibrate.git", "calibrate.history", "calibrate.planning")


@cache
def code_version(*modules: str) -> str:
    """Made from the source itself, so that nobody has to remember to raise it."""
    digest = hashlib.sha256(repr([sys.version, *_grammars()]).encode())
    for module in modules:
        spec = find_spec(module)
        assert spec and spec.origin
        file = Path(spec.origin)
        for path in sorted(file.parent.rglob("*.py")) if spec.submodule_search_locations else [file]:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _grammars() -> list[tuple[str, str]]:
    """A commit that could not be read for want of a grammar is read again once that is installed."""
    found = []
    for wheel in ("tree_sitter", *(wheel for language in LANGUAGES for wheel in language.wheels)):
        with suppress(PackageNotFoundError):
            found += [(wheel, version(wheel))] if find_spec(wheel) else []
    return found
