"""A command's repository, options and store, from which each stage is handed what it needs."""

from dataclasses import dataclass
from pathlib import Path

from calibrate.checkout import inflight
from calibrate.checkout.links import Mirror
from calibrate.checkout.prepare import Preparation
from calibrate.checkout.scratch import sweep
from calibrate.git.change import Changes
from calibrate.git.clones import Clones
from calibrate.git.repository import Folder, Repository
from calibrate.models.budget import Budget
from calibrate.models.resolve import Models
from calibrate.planning.job import PlanJob
from calibrate.proving.proof_setup import ProofSetup
from calibrate.settings.options import Options
from calibrate.store.decisions import decisions_path, read_bug_decisions
from calibrate.store.runs import Store
from calibrate.system.listener import Listener
from calibrate.system.text import count


@dataclass(frozen=True)
class Context:
    changes: Changes
    options: Options
    store: Store
    listener: Listener
    mirror: Mirror
    budget: Budget

    @classmethod
    def open(cls, cwd: Path, options: Options, listener: Listener) -> "Context":
        # A saved suite may be a public benchmark's, which needs no repository here.
        folder = Folder.of(cwd) if options.suite or options.resume else Repository.find(cwd)
        if options.repos:  # It is stored with the run, which may be resumed from another folder.
            options = options.model_copy(update={"repos": folder.cwd / options.repos})
        store, changes = Store.of(folder, options.store), Changes(folder, Clones.of(cwd, options.repos))
        return cls(
            changes,
            options,
            store,
            listener,
            Mirror(folder.root, store.leases),
            Budget(options.max_cost, listener),
        )

    @property
    def folder(self) -> Folder:
        return self.changes.folder

    @property
    def repo(self) -> Repository:
        return self.changes.repo

    @property
    def models(self) -> Models:
        return Models(self.options, self.folder.cwd, self.store, self.listener, self.budget)

    @property
    def preparation(self) -> Preparation:
        return Preparation.of(self.folder, self.options, self.mirror)

    @property
    def proof(self) -> ProofSetup:
        return ProofSetup(self.options, self.preparation, self.store.leases, self.listener)

    @property
    def plan_job(self) -> PlanJob:
        options = self.options
        return PlanJob(
            self.changes,
            options,
            options,
            self.proof,
            self.models,
            options.named_categories,
            self.store,
            self.listener,
            read_bug_decisions(decisions_path(self.folder, options.decisions)),
        )

    def recover(self, *, keep_edits: bool = False) -> tuple[list[str] | None, int]:
        """Undo what killed runs left. Returns the restored files, if any were planted, and the checkouts removed."""
        # A dead run's reviewer may still be at work in the tree, so it is ended first.
        swept = sweep(self.store.leases)
        folder = self.folder
        restored = inflight.recover(folder, keep_edits=keep_edits) if isinstance(folder, Repository) else None
        if restored is not None:
            names = f": {', '.join(restored)}" if restored else ""
            self.listener.note(
                f"Recovered from a killed in-place run; restored {count(len(restored), 'file')}{names}."
            )
        if swept:
            self.listener.note(f"Removed {count(swept, 'temporary checkout')} that a killed run left.")
        return restored, swept
