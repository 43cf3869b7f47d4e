"""What a reviewer is given, in a blind checkout or in place."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from calibrate.schema.finding import Finding


@dataclass(frozen=True)
class Checkout:
    """The code under review. It exists only while the reviewer is being called."""

    root: Path
    base: str
    """`git diff <base>` shows the change under review."""
    head: str
    diff: Path
    """A file that holds that diff."""


Reviewer = Callable[[Checkout], str | bytes | Iterable[Finding]]
"""Reviews a checkout. Returns findings, or text in any format that a reviewer command may print."""

Verifier = Callable[[Finding, Checkout], bool]
"""Says whether a finding's `repro` holds. Called while the plants are still in the checkout."""


@dataclass(frozen=True)
class Workspace:
    checkout: Checkout
    files: frozenset[str]
    changed: frozenset[str]
    output: Path
    env: dict[str, str]
    tag: str
    planted: frozenset[str]
    withheld: frozenset[str] = frozenset()
    """Files of the user's tree that the reviewer must not be pointed at."""
    is_foreign: bool = False
    """The code is another repository's, so no file of it stands for the user's of the same name."""
