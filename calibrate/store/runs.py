"""Where runs are kept: in the git directory, never in the tree."""

import gzip
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from calibrate.errors import CalibrationError
from calibrate.git.repository import Folder, Repository
from calibrate.schema.documents import parse_json
from calibrate.schema.listings import RunDigest
from calibrate.schema.loader import load_if_intact, load_versioned, versioned
from calibrate.schema.report import Report
from calibrate.schema.review import Review, ReviewKey
from calibrate.schema.run_info import RunInfo
from calibrate.schema.stored import RUN_ID, RunPlan, Spending, StoredOutput, StoredReview
from calibrate.scoring.report import reviews_of
from calibrate.settings.values import plain_spaces
from calibrate.store import digests
from calibrate.store.shared_runs import RecordCopy, RecordedRun
from calibrate.system.atomic import save, write_atomically

_REVIEW_FILE = re.compile(r"review-\d+-\d+-[01]\.json")
_OUTPUT_FILE = re.compile(r"output-\d+-\d+-[01]\.json\.gz")
_SHORT_ID = 6


@dataclass(frozen=True)
class StoredRun:
    directory: Path

    @property
    def id(self) -> str:
        return self.directory.name

    @property
    def report_path(self) -> Path:
        return self.directory / "report.json"

    @property
    def plan_path(self) -> Path:
        return self.directory / "plan.json"

    @property
    def label_path(self) -> Path:
        """A copy of the label, so that looking one up reads no reports."""
        return self.directory / "label"

    @property
    def unfinished(self) -> Path:
        """The parts of reviews that are paid for, until all reviews are whole."""
        return self.directory / "unfinished"

    @property
    def _spending_path(self) -> Path:
        return self.directory / "spending.json"

    def spending(self) -> Spending:
        return load_if_intact(Spending, self._spending_path) or Spending()

    def save_spending(self, spending: Spending) -> None:
        save(self._spending_path, spending.model_dump_json())

    def is_labelled(self, name: str) -> bool:
        return self.label_path.exists() and self.label_path.read_bytes() == os.fsencode(name)

    def _save_label(self, setting: RunInfo) -> None:
        if setting.label:
            save(self.label_path, setting.label)

    def review_paths(self) -> list[Path]:
        return sorted(path for path in self.directory.glob("review-*") if _REVIEW_FILE.fullmatch(path.name))

    def output_paths(self) -> list[Path]:
        return sorted(path for path in self.directory.glob("output-*") if _OUTPUT_FILE.fullmatch(path.name))

    @property
    def lock_path(self) -> Path:
        return self.directory / "lock"

    def own_files(self) -> list[Path]:
        single = (self.plan_path, self.report_path, self.label_path, self._spending_path)
        named = (*self.review_paths(), *self.output_paths(), *single, *self.unfinished.rglob("*.json"))
        return [path for path in named if path.exists()]

    def forget_unfinished(self) -> None:
        shutil.rmtree(self.unfinished, ignore_errors=True)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Two processes on one run would pay for its reviews twice."""
        self.directory.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.lock_path)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise CalibrationError(
                "in-flight", f"Run {self.id} is still running. Wait for it, or stop it."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def plan(self) -> RunPlan:
        if not self.plan_path.exists():
            raise CalibrationError(
                "bad-input", f"Run {self.id} called no reviewer itself. Name the run that did."
            )
        return load_versioned(RunPlan, self.plan_path, "run plan")

    def report(self) -> Report:
        if not self.report_path.exists():
            raise CalibrationError(
                "bad-input",
                f"Run {self.id} has no report yet. Finish it: review-calibration run --resume {self.id}",
            )
        return load_versioned(Report, self.report_path, "report", self.plan_path)

    def digest(self) -> RunDigest:
        stats = (path.stat() for path in (self.report_path, self.plan_path) if path.exists())
        return _digest(self, tuple((each.st_ino, each.st_mtime_ns, each.st_size) for each in stats))

    def reviews(self) -> list[Review]:
        earlier = reviews_of(self.report()) if self.report_path.exists() else []
        later = [
            load_versioned(StoredReview, path, "stored review", self.plan_path).review
            for path in self.review_paths()
        ]
        return list({review.key: review for review in (*earlier, *later)}.values())

    def save_plan(self, plan: RunPlan) -> None:
        save(self.plan_path, plan.model_dump_json())
        self._save_label(plan.setting)

    def save_review(self, review: Review) -> None:
        save(
            self.directory / f"review-{_name(review.key)}.json", StoredReview(review=review).model_dump_json()
        )

    def output(self, key: ReviewKey) -> StoredOutput | None:
        path = self._output_path(key)
        try:
            text = gzip.decompress(path.read_bytes()).decode()
        except FileNotFoundError:
            return None
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise CalibrationError(
                "bad-input", f"{path} is damaged ({error}). Delete it, and run that review again."
            ) from None
        return versioned(StoredOutput, parse_json(text, str(path)), str(path), "stored output")

    def ticket(self, key: ReviewKey) -> str:
        """Names a review among those of all runs."""
        return f"{self.id}-{_name(key)}"

    def has_output(self, key: ReviewKey) -> bool:
        return self._output_path(key).exists()

    def save_output(self, key: ReviewKey, output: StoredOutput) -> None:
        write_atomically(
            self._output_path(key), gzip.compress(output.model_dump_json().encode(), compresslevel=6)
        )

    def copy_outputs(self, source: "StoredRun") -> None:
        """A run that is made from another must outlive its pruning."""
        for path in source.output_paths():
            write_atomically(self.directory / path.name, path.read_bytes())

    def _output_path(self, key: ReviewKey) -> Path:
        return self.directory / f"output-{_name(key)}.json.gz"

    def save_report(self, report: Report) -> None:
        save(self.report_path, report.model_dump_json())
        self._save_label(report)
        for path in self.review_paths():  # The report holds them all.
            path.unlink()


@lru_cache(maxsize=4096)
def _digest(run: StoredRun, _version_of_its_files: object) -> RunDigest:
    with suppress(CalibrationError):
        return digests.of_report(run.report())
    unreadable = digests.of_unreadable(run.id)
    with suppress(CalibrationError):
        # Beside a damaged report, the plan still tells which plants are held out.
        planned = digests.of_plan(run.plan())
        return (
            planned.model_copy(update={"summary": unreadable.summary})
            if run.report_path.exists()
            else planned
        )
    return unreadable


@dataclass(frozen=True)
class Store:
    root: Path

    @classmethod
    def of(cls, folder: Folder, chosen: Path | None) -> "Store":
        if chosen:
            return cls(folder.cwd / chosen)
        if isinstance(folder, Repository):
            return cls(folder.common_dir / "review-calibration")
        return cls(folder.root / ".review-calibration")

    @classmethod
    def find(cls, cwd: Path, chosen: Path | None) -> "Store | None":
        """None outside a repository, unless a store is named or a run has made one there."""
        if chosen:
            return cls(cwd / chosen)
        folder = Folder.of(cwd)
        store = cls.of(folder, None)
        return store if isinstance(folder, Repository) or store.root.is_dir() else None

    @property
    def answers(self) -> Path:
        return self.root / "answers"

    @property
    def history(self) -> Path:
        return self.root / "history.sqlite"

    @property
    def leases(self) -> Path:
        return self.root / "scratch"

    @property
    def record(self) -> RecordCopy:
        return RecordCopy(self.root / "record")

    def judge_check(self, identity: str) -> Path:
        return self.root / "judges" / f"{identity}.json"

    def new_run(self, run_id: str) -> StoredRun:
        return StoredRun(self.root / "runs" / run_id)

    def keep_derived(self, report: Report) -> None:
        """Store a merged or rescored report, with the raw output of the runs that it was made from."""
        run = self.new_run(report.run_id)
        run.save_report(report)
        for source in filter(RUN_ID.fullmatch, report.made_from):
            run.copy_outputs(self.new_run(source))

    def runs(self) -> list[StoredRun]:
        """Oldest first."""
        found = [
            StoredRun(p) for p in self.root.glob("runs/*") if RUN_ID.fullmatch(p.name) and not p.is_symlink()
        ]
        started = {run: path for run in found for path in (run.report_path, run.plan_path) if path.exists()}
        # An id tells the second; runs within one are told apart by their first file.
        return sorted(started, key=lambda run: (run.id[:15], started[run].stat().st_mtime_ns))

    def reports(self, warn: Callable[[str], None]) -> Iterator[Report]:
        return finished_reports(self.runs(), warn)

    def run(self, name: str) -> StoredRun:
        """One of this store's own."""
        return self.new_run(self._one(name, ()).id)

    def any_run(self, name: str) -> StoredRun | RecordedRun:
        return self._one(name, self.record.view().runs)

    def _one(self, name: str, recorded: Sequence[RecordedRun]) -> StoredRun | RecordedRun:
        runs = self.runs()
        found = runs_named(name, runs, recorded)
        if len(found) != 1:
            problem = "Several stored runs match" if found else "There is no report file or stored run"
            ids = [run.id for run in found] or sorted({run.id for run in runs} | {run.id for run in recorded})
            known = f" The latest are: {', '.join(ids[-3:])}." if ids else ""
            if name == "latest" and recorded:
                known += " `latest` is never a run of the record, so give its id or label."
            raise CalibrationError("bad-input", f"{problem} `{name}` (store: {self.root}).{known}")
        return found[0]


def working_folder(cwd: Path) -> Folder:
    """For a command that needs stored runs: a repository, or a folder in which a public benchmark was run."""
    return Folder.of(cwd) if Store.find(cwd, None) else Repository.find(cwd)


def finished_reports(
    runs: Iterable[StoredRun | RecordedRun], warn: Callable[[str], None]
) -> Iterator[Report]:
    """One that is damaged must not hide the others."""
    for run in runs:
        try:
            if isinstance(run, RecordedRun) or run.report_path.exists():
                yield run.report()
        except CalibrationError as error:
            warn(error.message)


def runs_named(
    name: str, stored: Sequence[StoredRun], recorded: Sequence[RecordedRun]
) -> Sequence[StoredRun | RecordedRun]:
    """The `latest`, or the latest with this label; or else by its id, or a start or end of it.

    Our own come first, and `latest` is only ever ours: what somebody else pushed must not pass for the run just made.
    """
    name = plain_spaces(name)
    if named := [run for run in stored if name == "latest" or run.is_labelled(name)]:
        return named[-1:]
    if name == "latest":
        return []
    found: dict[str, StoredRun | RecordedRun] = {
        run.id: run
        for runs in (recorded, stored)
        for run in runs
        if run.id.startswith(name) or run.id.endswith(name)
    }
    # No label in the record can take over the id of a run.
    if len(found) == 1 and len(name) >= _SHORT_ID:
        return list(found.values())
    return [run for run in recorded if run.is_labelled(name)][-1:] or list(found.values())


def _name(key: ReviewKey) -> str:
    return "-".join(str(int(part)) for part in key)


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def is_file_name(name: str) -> bool:
    return Path(name).exists() and not Path(name).is_dir()


def locate_run(name: str, store: Store | None) -> Path | StoredRun:
    """Commands take a report file, a stored run, or a run of the record."""
    if store is None or is_file_name(name):
        return Path(name)
    found = store.any_run(name)
    return found if isinstance(found, StoredRun) else found.as_file()


def load_report(name: str, store: Store | None) -> Report:
    found = locate_run(name, store)
    return found.report() if isinstance(found, StoredRun) else load_versioned(Report, found, "report")
