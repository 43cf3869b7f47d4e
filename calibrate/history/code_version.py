"""The part of a cache key that changes with the code that made the result."""

import hashlib
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from mutants.languages import LANGUAGES

# All that reads a fix or runs its tests.
_PACKAGES = (
    "mutants",
    *(f"calibrate.{name}" for name in ("history", "proving", "checkout", "packages", "git", "system")),
)


@cache
def code_version(*more_packages: str) -> str:
    """Made from the source itself, so that nobody has to remember to raise it."""
    digest = hashlib.sha256(repr([sys.version, *_grammars()]).encode())
    for package in (*_PACKAGES, *more_packages):
        folder = Path(str(files(package)))
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.mjs")]):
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
