"""What every Python of a checkout does first. Our `sitecustomize` calls it, whatever launcher stands before."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

UNITTEST_REQUEST = "_UNITTEST_REQUEST"


class _AfterImport:
    """Django may be imported only by the project, which has its settings to make first."""

    def __init__(self, patches: dict[str, Callable[[Any], None]]) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        patch = self._patches.get(name)
        spec = patch and PathFinder.find_spec(name, path)
        if not (patch and spec):
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_patch(module: ModuleType) -> None:
            load(module)
            patch(module)

        loader.exec_module = load_and_patch
        return spec


def _databases(patch: str) -> Callable[[Any], None]:
    return lambda module: getattr(importlib.import_module(".databases", __package__), patch)(module)


def _run_the_hidden_sitecustomize() -> None:
    ours = os.path.dirname(os.path.dirname(__file__))
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != ours])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


def start() -> None:
    patches = {
        "django.db.backends.base.creation": _databases("isolate"),
        "django.db.backends.base.base": _databases("guard"),
    }
    if UNITTEST_REQUEST in os.environ:
        from . import unittest_probe

        patches["django.test.runner"] = unittest_probe.in_one_process
    sys.meta_path.insert(0, _AfterImport(patches))
    _run_the_hidden_sitecustomize()
