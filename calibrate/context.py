"""What every stage of a run is handed."""

from dataclasses import dataclass, field
from pathlib import Path

from calibrate.git.change import Change
from calibrate.git.repository import Repository
from calibrate.listener import Listener
from calibrate.options import Options
from calibrate.store import Store
from calibrate.text import count
from calibrate.workplace import inflight
from calibrate.workplace.scratch import sweep


@dataclass(frozen=True)
class Context:
    repo: Repository
    options: Options
    store: Store
    listener: Listener
    _changes: dict[str, Change] = field(default_factory=dict, repr=False)

    @classmethod
    def open(cls, cwd: Path, options: Options, listener: Listener) -> "Context":
        repo = Repository.find(cwd)
        return cls(repo, options, Store.of(repo, options.store), listener)

    def change(self, ref: str) -> Change:
        """Remembers the last few only: a long suite must not hold every commit's files."""
        change = self._changes.get(ref) or Change.of(self.repo, ref)
        if len(self._changes) >= 16:
            self._changes.clear()
        self._changes[ref] = change
        return change

    def recover(self, *, keep_edits: bool = False) -> tuple[list[str] | None, int]:
        """Undo what killed runs left. Returns the restored files, if any were planted, and the checkouts removed."""
        # A dead run's reviewer may still be at work in the tree, so it is ended first.
        swept = sweep(self.store.leases)
        restored = inflight.recover(self.repo, keep_edits=keep_edits)
        if restored is not None:
            names = f": {', '.join(restored)}" if restored else ""
            self.listener.note(
                f"Recovered from a killed in-place run; restored {count(len(restored), 'file')}{names}."
            )
        if swept:
            self.listener.note(f"Removed {count(swept, 'temporary checkout')} that a killed run left.")
        return restored, swept
