"""Tracked files that `--copy` names, such as a reviewer's instructions. Every review gets them as they are today."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.git.snapshot import File


def tracked_among(repo: Repository, named: Collection[Path]) -> list[str]:
    """With the files that their links lead to. A folder gives none: any file in it may hold a later fix."""
    tracked = set(repo.git.names("ls-files", "-z")) if named else set()
    found, waiting = set(), list(named)
    while waiting:
        path = repo.relative(waiting.pop())
        if path is None or path not in tracked or path in found:
            continue
        file = repo.root / path
        if file.is_symlink():
            found.add(path)
            waiting += [file.parent / file.readlink(), Path(os.path.realpath(file))]
        elif file.is_file():
            found.add(path)
    return sorted(found)


def read_files(repo: Repository, paths: Iterable[str]) -> dict[str, File]:
    """Read once, so that an edit during a run reaches none of its reviews."""
    return {path: _read(repo.root / path) for path in paths}


def _read(file: Path) -> File:
    if file.is_symlink():
        return File("120000", os.fsencode(os.readlink(file)))
    try:
        return File("100755" if file.stat().st_mode & 0o100 else "100644", file.read_bytes())
    except OSError as error:
        raise CalibrationError(
            "usage", f"--copy cannot read {file}: {error.strerror}. Make it readable, or drop the option."
        ) from None


def identity_with(files: Mapping[str, File], reviewer: str | None) -> str | None:
    """A reviewer with other instructions is another reviewer."""
    if not files:
        return reviewer
    contents = sorted((os.fsencode(path), file.content) for path, file in files.items())
    return hashlib.sha256(repr((reviewer, contents)).encode()).hexdigest()[:16]
