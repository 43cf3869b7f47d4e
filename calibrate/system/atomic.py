"""The one place that writes files: whole or not at all."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from calibrate.system.signals import uninterrupted


def temporary_for(path: Path, token: str) -> Path:
    return path.with_name(f".{token}.tmp")


def write_atomically(
    path: Path, data: bytes, *, mode: int | None = None, token: str | None = None, replace: bool = True
) -> None:
    """Write through a temporary file and a rename, durably.

    A caller that must clean up after SIGKILL passes a `token` that it has recorded.
    """
    temporary = temporary_for(path, token or secrets.token_hex(8))
    try:
        with open(temporary, "xb") as stream:
            if mode is not None:
                os.fchmod(stream.fileno(), mode)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        (os.replace if replace else os.link)(temporary, path)  # Unlike a rename, a link replaces nothing.
    finally:
        temporary.unlink(missing_ok=True)
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


def save(path: Path, content: str | bytes) -> None:
    """Write a result where the user asked, through a link or into a device if that is what is there."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data, mode=path.stat().st_mode & 0o7777 if path.exists() else None)


def create_all(files: Mapping[Path, str]) -> None:
    """All or none, in order. Raises `FileExistsError` where anything has the name, a dangling link included."""
    with uninterrupted(), ExitStack() as undo:
        for path, text in files.items():
            for folder in reversed([each for each in path.parents if not os.path.lexists(each)]):
                folder.mkdir()
                undo.callback(folder.rmdir)
            write_atomically(path, text.encode(), replace=False)
            undo.callback(path.unlink)
        undo.pop_all()
