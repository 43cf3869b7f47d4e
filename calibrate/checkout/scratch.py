"""Temporary directories that a later run can find and remove if this one is killed."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from calibrate.schema.loader import load_if_intact
from calibrate.system.atomic import write_atomically
from calibrate.system.process import end_tagged
from calibrate.system.signals import uninterrupted
from mutants.record import Record


class _Lease(Record):
    schema_version: Literal[1] = 1
    directory: str


@dataclass(frozen=True)
class Scratch:
    path: Path
    tag: str
    """Marks the processes that work here."""


def _name(tag: str) -> str:
    return f"tmp{tag}"


@contextmanager
def scratch(leases: Path) -> Iterator[Scratch]:
    """A directory with a name that tells the reviewer nothing."""
    tag = secrets.token_hex(6)
    path = Path(tempfile.gettempdir()).resolve() / _name(tag)
    lease = leases / f"{tag}.json"
    leases.mkdir(parents=True, exist_ok=True)
    with FileLock(lease.with_suffix(".lock")):
        try:
            write_atomically(lease, _Lease(directory=str(path)).model_dump_json().encode())
            path.mkdir(mode=0o700)
            yield Scratch(path, tag)
        finally:
            with uninterrupted():
                _release(lease, path)


def sweep(leases: Path) -> int:
    """Remove what dead runs left, end their processes, and say how many directories that was."""
    swept = 0
    for lease in sorted(leases.glob("*.json")):
        with suppress(Timeout, OSError), FileLock(lease.with_suffix(".lock"), timeout=0):
            held = load_if_intact(_Lease, lease)
            if held and (path := Path(held.directory)).name == _name(lease.stem):
                end_tagged(lease.stem)
                _release(lease, path)
                swept += 1
    return swept


def _release(lease: Path, path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if path.is_dir() and not path.is_symlink():
        # Some tools leave read-only directories behind.
        for parent, directories, _ in os.walk(path):
            for directory in (Path(parent, name) for name in directories):
                if not directory.is_symlink():
                    with suppress(OSError):
                        directory.chmod(0o700)
        shutil.rmtree(path, ignore_errors=True)
    lease.unlink(missing_ok=True)
    lease.with_suffix(".lock").unlink(missing_ok=True)
