"""Brings our copy of the record up to date, and adds runs to the record."""

import random
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from calibrate.analysis.comparable import require_finished
from calibrate.errors import CalibrationError
from calibrate.git.remote import Remote, is_address_of
from calibrate.git.repository import Repository
from calibrate.schema.documents import MEGABYTE
from calibrate.schema.listings import Pushed
from calibrate.schema.report import Report
from calibrate.schema.stored import RUN_ID, RecordState
from calibrate.store.shared_runs import LARGEST_MB, RecordCopy, RecordedRun
from calibrate.system.atomic import save

# A push is tried again for as long as others keep landing first, and a few times when nobody has.
_MOST_TRIES, _MOST_IDLE_TRIES = 50, 3


@dataclass(frozen=True)
class RecordLink:
    """Our copy, and the remote that it follows."""

    copy: RecordCopy
    remote: Remote
    object_format: str
    contact_seconds: float = 30
    transfer_seconds: float = 600

    @classmethod
    def to(cls, given: str, copy: RecordCopy, cwd: Path) -> "RecordLink":
        if repo := Repository.around(cwd):
            return cls(copy, Remote.named(given, repo.root), repo.object_format)
        return cls(copy, Remote.named(given, cwd), "sha1")

    @classmethod
    def find(cls, given: str | None, copy: RecordCopy, cwd: Path) -> "RecordLink | None":
        """The record that is given, or else that of the last sync."""
        state = copy.state()
        name = state.remote if given is None and state else given
        return None if name is None else cls.to(name, copy, cwd)

    def sync(self) -> RecordState:
        """If it fails, the copy stands, and its state holds the error."""
        with self._held():
            return self._reset()

    def push(self, report: Report, sandboxes: Iterable[str]) -> Pushed:
        data = _publishable(report)
        with self._held():
            self._require_no_sandbox(sandboxes)
            parent, idle = self._reset().commit, 0
            for tries in range(1, _MOST_TRIES + 1):
                view = self.copy.view()
                if parent and (there := next((run for run in view.runs if run.id == report.run_id), None)):
                    return self._pushed(report, parent, there)
                try:
                    commit = self.copy.branch.add(
                        self.remote,
                        parent,
                        f"{report.run_id}.json",
                        data,
                        f"Add run {report.run_id} [skip ci]",
                        self.transfer_seconds,
                    )
                except CalibrationError as error:
                    failure = error
                else:
                    self._keep(commit)
                    return self._pushed(report, commit, None)
                time.sleep(random.uniform(0, min(2, 0.1 * tries)))
                before, parent = parent, self._reset().commit
                idle = idle + 1 if parent == before else 0
                if idle == _MOST_IDLE_TRIES:
                    break
        raise CalibrationError(
            "git", f"The record did not take the run: {failure.message}\nCheck that you may push there."
        )

    def _pushed(self, report: Report, commit: str, there: RecordedRun | None) -> Pushed:
        return Pushed(
            run_id=report.run_id,
            remote=self.remote.name,
            commit=commit,
            added=there is None,
            differs=there is not None and there.report() != report,
        )

    def _require_no_sandbox(self, sandboxes: Iterable[str]) -> None:
        for sandbox in sandboxes:
            if any(
                is_address_of(each, sandbox) for each in self.remote.addresses(self.copy.branch.directory)
            ):
                raise CalibrationError(
                    "usage",
                    f"The record {self.remote.name} is the sandbox {sandbox}, where the bot under test could "
                    "read the answers. Give --record another repository.",
                )

    @contextmanager
    def _held(self) -> Iterator[None]:
        self.copy.directory.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.copy.directory / "lock", timeout=self.transfer_seconds):
                self.copy.branch.prepare(self.object_format)
                yield
        except Timeout:
            raise CalibrationError(
                "in-flight", "Another command is syncing or pushing the record. Try again when it has ended."
            ) from None

    def _reset(self) -> RecordState:
        try:
            commit = self.copy.branch.reset(self.remote, self.contact_seconds, self.transfer_seconds)
        except CalibrationError as error:
            state = self.copy.state() or RecordState()
            # The copy keeps the name of the remote that it came from.
            remote = state.remote if state.last_sync else self.remote.name
            failed = state.model_copy(update={"remote": remote, "last_error": error.message})
            save(self.copy.state_path, failed.model_dump_json())
            raise CalibrationError(
                "git",
                f"The record cannot be reached: {error.message}\nCheck --record, and that `git push` works "
                "there without asking for a password. Our copy stands.",
            ) from None
        return self._keep(commit)

    def _keep(self, commit: str | None) -> RecordState:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        state = RecordState(remote=self.remote.name, commit=commit, last_sync=now)
        save(self.copy.state_path, state.model_dump_json())
        if unpacked := list(self.copy.unpacked.glob("*.json")):
            blobs = {entry.blob for entry in self.copy.view().files.values()}
            for path in unpacked:
                if path.stem not in blobs:
                    path.unlink(missing_ok=True)
        return state


def _publishable(report: Report) -> bytes:
    require_finished(report)
    if report.shard:
        raise CalibrationError(
            "usage",
            f"Run {report.run_id} is only shard {report.shard}. Join the shards with `merge`, and push that.",
        )
    if not RUN_ID.fullmatch(report.run_id):
        raise CalibrationError("bad-input", "That report's `runId` was changed. Push it as it was written.")
    data = report.model_copy(update={"comparison": None}).model_dump_json(indent=1).encode() + b"\n"
    if len(data) > LARGEST_MB * MEGABYTE:
        raise CalibrationError(
            "bad-input",
            f"Run {report.run_id} is over the record's limit of {LARGEST_MB} MB. Push smaller runs.",
        )
    return data
