"""Reads many files of many commits through one git process."""

import threading
from contextlib import suppress
from typing import Any, Self

from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository


class Blobs:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._lock = threading.Lock()
        self._process: Any = None

    def __call__(self, name: str) -> bytes | None:
        """By its id, or as `COMMIT:PATH`; None for what is not a file."""
        if "\n" in name:
            return None
        with self._lock:
            self._process = self._process or self.repo.git.start(
                "cat-file", "--batch=%(objecttype) %(objectsize)"
            )
            # If git has died there is no answer, which is reported below.
            with suppress(BrokenPipeError):
                self._process.stdin.write(name.encode(errors="surrogateescape") + b"\n")
                self._process.stdin.flush()
            head = self._process.stdout.readline()
            if not head:
                raise CalibrationError(
                    "git", f"git could not read {name}. Check the repository with `git fsck`."
                )
            kind, _, size = head.rstrip().rpartition(b" ")
            data: bytes | None = self._process.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None
        return data if kind == b"blob" else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
