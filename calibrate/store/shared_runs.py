"""Our copy of the team's record, as it stood at the last sync. Others wrote it, so nothing in it is trusted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from calibrate.errors import CalibrationError
from calibrate.git.branch_copy import BranchCopy
from calibrate.git.repository import REGULAR_MODES, Entry
from calibrate.schema.documents import MEGABYTE, parse_json
from calibrate.schema.listings import RunDigest
from calibrate.schema.loader import load_versioned, versioned
from calibrate.schema.report import Report
from calibrate.schema.stored import RUN_ID, RecordState
from calibrate.store import digests
from calibrate.store.result_cache import ResultCache, open_cache_file
from calibrate.system.atomic import save
from calibrate.system.text import decode_text

BRANCH = "review-calibration-record"
LARGEST_MB = 64
_FILE_NAME = re.compile(rf"({RUN_ID.pattern})\.json")


@dataclass(frozen=True)
class RecordCopy:
    directory: Path

    @property
    def branch(self) -> BranchCopy:
        return BranchCopy(self.directory.absolute() / "copy.git", BRANCH)

    @property
    def state_path(self) -> Path:
        return self.directory / "state.json"

    @property
    def unpacked(self) -> Path:
        """Reports that a command has asked for by name."""
        return self.directory / "unpacked"

    def state(self) -> RecordState | None:
        """None before the first attempt to sync."""
        try:
            return load_versioned(RecordState, self.state_path, "state") if self.state_path.exists() else None
        except CalibrationError as error:
            return RecordState(last_error=f"{error.message} `runs sync` writes it again.")

    def view(self) -> "RecordView":
        state = self.state()
        try:
            return RecordView(self, state, self.branch.files(state.commit) if state and state.commit else {})
        except CalibrationError:
            damaged = f"Our copy is damaged. Delete {self.directory}, and run `runs sync`."
            return RecordView(self, RecordState(remote=state and state.remote, last_error=damaged), {})


@dataclass(frozen=True)
class RecordView:
    """At one commit, whatever is synced meanwhile."""

    copy: RecordCopy
    state: RecordState | None
    files: dict[str, Entry]

    @cached_property
    def runs(self) -> Sequence["RecordedRun"]:
        """Oldest first."""
        named = (_FILE_NAME.fullmatch(name) for name in sorted(self.files))
        return [RecordedRun(self, found[1]) for found in named if found]

    @cached_property
    def digests(self) -> dict[str, RunDigest]:
        """By run id."""
        if not self.runs:
            return {}
        with open_cache_file(self.copy.directory / "digests.sqlite") as cache_file:
            shape = (version("review-calibration"), RunDigest.model_json_schema())
            cache = ResultCache(cache_file, TypeAdapter(RunDigest), *shape)
            return {
                run.id: cache.get_or_compute(f"{run.id} {run.entry}", run.read_digest) for run in self.runs
            }


@dataclass(frozen=True, eq=False)
class RecordedRun:
    view: RecordView
    id: str

    @property
    def entry(self) -> Entry:
        return self.view.files[f"{self.id}.json"]

    def digest(self) -> RunDigest:
        return self.view.digests[self.id]

    def read_digest(self) -> RunDigest:
        try:
            return digests.of_report(self.report())
        except CalibrationError as error:
            if error.code == "git":  # A fault of the moment, which must not be kept.
                raise
            return digests.of_unreadable(self.id)

    def is_labelled(self, name: str) -> bool:
        return self.digest().summary.label == name

    def report(self) -> Report:
        where = f"The record's file {self.id}.json"
        if self.entry.mode not in REGULAR_MODES or self.entry.size > LARGEST_MB * MEGABYTE:
            raise _not_a_run(f"{where} is no plain file of at most {LARGEST_MB} MB.")
        try:
            text = decode_text(self.view.copy.branch.read(self.entry.blob))
            report = versioned(Report, parse_json(text, where), where, "report")
            report.model_dump_json()  # JSON can spell half a character, which nothing could then print.
        except ValueError:
            raise _not_a_run(f"{where} is not Unicode.") from None
        if report.run_id != self.id:
            raise _not_a_run(f"{where} holds another run than its name says.")
        return report

    def as_file(self) -> Path:
        """To a command, a run of the record is a report file: it has no plan to resume, and no output."""
        path = self.view.copy.unpacked / f"{self.entry.blob}.json"
        self.report()
        save(path, self.view.copy.branch.read(self.entry.blob))
        return path


def _not_a_run(problem: str) -> CalibrationError:
    return CalibrationError("bad-input", f"{problem} Remove it from the branch {BRANCH}.")
