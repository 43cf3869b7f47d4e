"""The in-flight record: enough to put the user's files back, whatever happened to the run."""

import base64
import os
import secrets
import shlex
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from calibrate.checkout.orphans import require_no_orphans
from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.schema.loader import load_if_intact
from calibrate.system.atomic import temporary_for, write_atomically
from calibrate.system.signals import uninterrupted
from mutants.record import Record

_RECORD_TOKEN = "in-flight"


class _File(Record):
    path: str
    original: str
    """Base64, as is `planted`."""
    planted: str


class _InFlight(Record):
    schema_version: Literal[1] = 1
    pid: int
    commit: str
    token: str
    """Names this run's temporary files."""
    files: tuple[_File, ...]
    head: str | None = None
    """Where HEAD was when the plants were written."""


def record_path(repo: Repository) -> Path:
    return repo.git_dir / "review-calibration" / "in-flight.json"


@contextmanager
def owning(repo: Repository) -> Iterator[None]:
    """The owner is whoever holds this lock. The kernel frees it at death, so a reused pid is no owner."""
    path = record_path(repo)
    path.parent.mkdir(exist_ok=True)
    lock = FileLock(path.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        owner = f" (process {_load(path).pid})" if path.exists() else ""
        raise CalibrationError(
            "in-flight",
            f"Another in-place run{owner} is still running in this working tree. Wait for it, or stop it.",
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def planted(repo: Repository, commit: str, files: Mapping[str, tuple[bytes, bytes]]) -> Iterator[None]:
    """Hold each file's planted bytes in the tree for the length of the block. Needs `owning`."""
    entries = tuple(
        _File(path=path, original=base64.b64encode(old).decode(), planted=base64.b64encode(new).decode())
        for path, (old, new) in files.items()
    )
    record = _InFlight(
        pid=os.getpid(), commit=commit, token=secrets.token_hex(8), files=entries, head=repo.resolve("HEAD")
    )
    path = record_path(repo)
    if path.exists():
        raise CalibrationError(
            "in-flight", "A killed run left plants here. Run `review-calibration recover`."
        )
    temporary_for(path, _RECORD_TOKEN).unlink(missing_ok=True)
    try:
        write_atomically(path, record.model_dump_json().encode(), token=_RECORD_TOKEN)
        for name, (old, new) in files.items():
            if _content(repo, name) != old:
                raise CalibrationError(
                    "dirty-tree", f"{name} changed while plants were being written. Run again."
                )
            _replace(repo.root / name, new, record.token)
        yield
    finally:
        with uninterrupted():
            _restore(repo, record, keep_edits=False)


def recover(repo: Repository, *, keep_edits: bool = False) -> list[str] | None:
    """Undo what a killed run left. Returns the restored files, or None when there was no record."""
    path = record_path(repo)
    if not path.exists():
        return None
    with owning(repo), uninterrupted():
        if not path.exists():
            return None
        record, started = _load(path), path.stat().st_mtime
        restored = _restore(repo, record, keep_edits)
        files = {f.path: (base64.b64decode(f.original), base64.b64decode(f.planted)) for f in record.files}
        require_no_orphans(repo, files, record.head or record.commit, started)
        return restored


def _load(path: Path) -> _InFlight:
    if (record := load_if_intact(_InFlight, path)) is None:
        raise CalibrationError(
            "in-flight",
            f"{path} is damaged, or was written by a later release. Plants may be left in your files: "
            "check `git diff`, undo them with `git restore`, then delete that record.",
        )
    return record


def _content(repo: Repository, name: str) -> bytes | None:
    path = repo.root / name
    return path.read_bytes() if path.resolve() == path and path.is_file() else None


def _replace(path: Path, data: bytes, token: str) -> None:
    write_atomically(path, data, mode=stat.S_IMODE(path.stat().st_mode), token=token)


def _restore(repo: Repository, record: _InFlight, keep_edits: bool) -> list[str]:
    pending, edited = {}, []
    for file in record.files:
        content, original = _content(repo, file.path), base64.b64decode(file.original)
        if content == base64.b64decode(file.planted):
            pending[file.path] = original
        elif content != original:
            edited.append(file.path)
    if edited and not keep_edits:
        raise CalibrationError("in-flight", _edited_message(repo, record, edited, list(pending)))
    for file in record.files:
        temporary_for(repo.root / file.path, record.token).unlink(missing_ok=True)
    for name, original in pending.items():
        _replace(repo.root / name, original, record.token)
    record_path(repo).unlink(missing_ok=True)
    return list(pending)


def _edited_message(repo: Repository, record: _InFlight, edited: list[str], pending: list[str]) -> str:
    others = f" These still hold plants too: {', '.join(pending)}." if pending else ""
    return (
        f"{', '.join(edited)}: edited after planting, by you or the reviewer, so nothing was restored and a "
        f"planted bug may still be there.{others}\n"
        f"To get the original: git -C {shlex.quote(str(repo.root))} restore --source={record.commit[:12]} "
        f"-- {shlex.join(edited)}\nthen run `review-calibration recover`. To keep the edits, take the plants "
        f"out by hand and run `review-calibration recover --keep-edits`. The record is {record_path(repo)}."
    )
