"""Finds the runs that a command or a program names, with today's triage decisions and splits applied."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from calibrate.analysis.comparable import require_distinct
from calibrate.analysis.compare import compare
from calibrate.analysis.held_out import with_held_out
from calibrate.analysis.rank import rank
from calibrate.git.repository import Folder
from calibrate.schema.comparison import Comparison
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.scoring.report import Decide, redecided
from calibrate.settings.options import Options
from calibrate.store.decisions import decider, decisions_path, read_decisions
from calibrate.store.runs import Store, load_report
from calibrate.store.splits import known_splits
from calibrate.system.listener import Listener

RunName = Report | str | Path
"""A report, its file, or a stored run's id or label."""


@dataclass(frozen=True)
class StoredRuns:
    cwd: Path
    options: Options
    listener: Listener = field(default_factory=Listener)

    @cached_property
    def store(self) -> Store | None:
        return Store.find(self.cwd, self.options.store)

    @cached_property
    def decisions(self) -> Decide | None:
        """None where there is no decisions file, so that a run's own stand."""
        path = decisions_path(Folder.of(self.cwd), self.options.decisions)
        return decider(read_decisions(path)) if path.exists() else None

    def up_to_date(self, report: Report) -> Report:
        """Decisions on a pooled report lie elsewhere, so its own stand."""
        report = with_held_out(report, known_splits(self.store))
        return redecided(report, None if report.pooled else self.decisions)

    def load(self, run: RunName) -> Report:
        if not isinstance(run, Report):
            path = self.cwd / run
            is_elsewhere = isinstance(run, Path) or (self.cwd.resolve() != Path.cwd() and path.is_file())
            run = load_report(str(path), None) if is_elsewhere else load_report(str(run), self.store)
        return self.up_to_date(run)

    def compare(self, old: RunName, new: RunName, with_precision: bool) -> Comparison:
        (before, after), options = self._all([old, new]), self.options
        require_distinct([before, after])
        basis = options.precision_basis if with_precision else None
        return compare(before, after, options.margin, with_precision, basis)

    def rank(self, runs: Sequence[RunName]) -> Ranking:
        return rank(self._all(runs), self.options.margin)

    def _all(self, runs: Sequence[RunName]) -> list[Report]:
        reports = []
        for run in runs:
            reports.append(self.load(run))
            self.listener.event("progress", stage="Reading runs", done=len(reports), total=len(runs))
        return reports
