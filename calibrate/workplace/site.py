"""What both workplaces give a reviewer."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Checkout:
    """The code under review. It exists only while the reviewer is being called."""

    root: Path
    base: str
    """`git diff <base>` shows the change under review."""
    head: str
    diff: Path
    """A file that holds that diff."""


@dataclass(frozen=True)
class Site:
    checkout: Checkout
    files: frozenset[str]
    changed: frozenset[str]
    output: Path
    env: dict[str, str]
    tag: str
    planted: frozenset[str]
    withheld: frozenset[str] = frozenset()
    """Files of the user's tree that the reviewer must not be pointed at."""
