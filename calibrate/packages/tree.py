"""The files of one commit, and the package that each belongs to."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from calibrate.git.change import Change

_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|composer\.json"
    r"|.+\.(csproj|gemspec)"
)

Table = dict[str, Any]


class Tree:
    """A folder is named by its path from the top, which is itself the empty string."""

    def __init__(self, paths: Collection[str], read: Callable[[str], bytes | None]) -> None:
        self.paths, self._read = paths, read
        self._tables: dict[str, Table] = {}

    @classmethod
    def of(cls, change: Change) -> "Tree":
        return cls(change.entries, lambda path: None if change.unreadable_reason(path) else change.read(path))

    def text(self, folder: str, name: str) -> str:
        path = posixpath.join(folder, name)
        return ((path in self.paths and self._read(path)) or b"").decode("utf-8-sig", errors="replace")

    def table(self, folder: str, name: str) -> Table:
        """A JSON, TOML or YAML file. One that is missing or broken says nothing: history holds such files."""
        if (path := posixpath.join(folder, name)) not in self._tables:
            text = self.text(folder, name)
            self._tables[path] = table_at(_parsed(name, text) if text else None)
        return self._tables[path]

    @cached_property
    def packages(self) -> frozenset[str]:
        """The folders with a manifest."""
        places = (posixpath.split(path) for path in self.paths)
        return frozenset(
            folder for folder, name in places if _MANIFEST.fullmatch(name) and self._declares(folder, name)
        )

    def package_of(self, path: str) -> str:
        """The innermost, or else the top."""
        return next((folder for folder in folders_above(path) if folder in self.packages), "")

    def _declares(self, folder: str, name: str) -> bool:
        """A `package.json` may only set the type of a folder's modules, and a `setup.py` may be a module."""
        if name == "package.json":
            return bool(self.table(folder, name).keys() - {"type", "main", "module", "types", "sideEffects"})
        return name != "setup.py" or posixpath.join(folder, "__init__.py") not in self.paths


def folders_above(path: str) -> Iterator[str]:
    """The innermost first, and the top last."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def table_at(value: object, *keys: str) -> Table:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings_in(value: object) -> list[str]:
    """At any depth of lists and tables."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [text for each in inner for text in strings_in(each)]
    return [value] if isinstance(value, str) else []


def _parsed(name: str, text: str) -> object:
    with suppress(ValueError, RecursionError):
        if not name.endswith(".yaml"):
            return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
        import yaml

        with suppress(yaml.YAMLError):
            return yaml.safe_load(text)
    return None
