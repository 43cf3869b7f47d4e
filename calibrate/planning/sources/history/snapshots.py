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

Stretch = tuple[str, int, int]
"""A file, and a first and last line."""


@dataclass(frozen=True)
class Standing:
    """A bug as it stands in one commit."""

    edits: tuple[Edit, ...]
    blocks: tuple[tuple[Stretch, ...], ...]
    """For each edit, the code that could be shown with it, from the widest to the narrowest."""


@dataclass(eq=False)
class Snapshot:
    commit: str
    bugs: dict[str, Standing] = field(default_factory=dict)
    """By the commit of their fix."""

    def has_twin(self, standing: Standing) -> bool:
        """A bug that came back and was fixed again stands here only once."""
        return any(each.edits[0] == standing.edits[0] for each in self.bugs.values())


@dataclass(frozen=True)
class SnapshotChooser:
    standing: Callable[[Fix, str], Standing | None]
    is_shown: Callable[[Fix, str], bool]
    """The costly question: whether the fix's test shows the bug at that commit."""
    snapshots: list[Snapshot] = field(default_factory=list)

    def place(self, fix: Fix) -> tuple[Snapshot, Standing] | None:
        """Where the bug would go now; None when its test does not show it even just before its fix."""
        for snapshot in (*self.snapshots[: -MOST_TRIED - 1 : -1], Snapshot(fix.parent)):
            standing = self.standing(fix, snapshot.commit)
            if standing and not snapshot.has_twin(standing) and self.is_shown(fix, snapshot.commit):
                return snapshot, standing
        return None

    def add(self, fix: Fix) -> bool:
        if (place := self.place(fix)) is None:
            return False
        snapshot, standing = place
        if not snapshot.bugs:
            self.snapshots.append(snapshot)
        snapshot.bugs[fix.commit] = standing
        return True
