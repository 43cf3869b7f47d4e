"""Kept results hold only for the code that made them."""

import hashlib
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

READING = ("mutants", "calibrate.git", "calibrate.planning")


@cache
def code_version(*modules: str) -> str:
    """Made from the source itself, so that nobody has to remember to raise it."""
    digest = hashlib.sha256(sys.version.encode())
    for module in modules:
        spec = find_spec(module)
        assert spec and spec.origin
        file = Path(spec.origin)
        for path in sorted(file.parent.rglob("*.py")) if spec.submodule_search_locations else [file]:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
