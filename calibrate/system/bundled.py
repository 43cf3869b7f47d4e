"""Finds the data that ships with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def bundled(name: str) -> Path:
    """A wheel carries it inside the package; a checkout has it in `fixtures/`."""
    installed = _PACKAGE / "data" / name
    return installed if installed.exists() else _PACKAGE.parent / "fixtures" / name
