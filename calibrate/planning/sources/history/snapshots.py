"""Chooses few commits that hold all the bugs, each bug in one. Pure.

Bugs are taken oldest first. Each joins the latest snapshot that holds it, or else opens one just before its own fix:
that is the last commit to hold it, and so the likeliest to hold later bugs. A later bug never moves an earlier one,
so the proofs of one plan serve the next.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from calibrate.history.fix import Fix
from mutants.plant import Edit

# A bug that the latest snapshots lack is younger than the others too.
MOST_TRIED = 3

LineRange = tuple[str, int, int]
"""A file, and a first and last line."""


@dataclass(frozen=True)
class LocatedBug:
    """Where a bug is in one commit."""

    edits: tuple[Edit, ...]
    blocks: tuple[tuple[LineRange, ...], ...]
    """For each edit, the code that could be shown with it, from the widest to the narrowest."""


@dataclass(eq=False)
class Snapshot:
    commit: str
    bugs: dict[str, LocatedBug] = field(default_factory=dict)
    """By the commit of their fix."""

    def has_duplicate(self, located: LocatedBug) -> bool:
        """A bug that came back and was fixed again is here only once."""
        return any(each.edits[0] == located.edits[0] for each in self.bugs.values())


@dataclass(frozen=True)
class SnapshotChooser:
    locate: Callable[[Fix, str], LocatedBug | None]
    is_shown: Callable[[Fix, str], bool]
    """The costly question: whether the fix's test shows the bug at that commit."""
    snapshots: list[Snapshot] = field(default_factory=list)

    def place(self, fix: Fix) -> tuple[Snapshot, LocatedBug] | None:
        """Where the bug would go now; None when its test does not show it even just before its fix."""
        for snapshot in (*self.snapshots[: -MOST_TRIED - 1 : -1], Snapshot(fix.parent)):
            located = self.locate(fix, snapshot.commit)
            if located and not snapshot.has_duplicate(located) and self.is_shown(fix, snapshot.commit):
                return snapshot, located
        return None

    def add(self, fix: Fix) -> bool:
        if (place := self.place(fix)) is None:
            return False
        snapshot, located = place
        if not snapshot.bugs:
            self.snapshots.append(snapshot)
        snapshot.bugs[fix.commit] = located
        return True
