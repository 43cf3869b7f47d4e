"""Reads and outlines the files of many commits. The latest outlines are cached."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from calibrate.git.blobs import Blobs
from calibrate.history.fix import Fix
from mutants.eligibility import content_skip_reason
from mutants.fixes.earlier import find_hunk
from mutants.languages import outline_of
from mutants.outline import Outline, Unreadable
from mutants.plant import Edit
from mutants.text import decode


class FileVersions:
    def __init__(self, blobs: Blobs) -> None:
        self.repo, self.blob = blobs.repo, blobs
        self._outline = lru_cache(maxsize=48)(outline_of)

    def read(self, commit: str, path: str) -> bytes | None:
        return self.blob(f"{commit}:{path}")

    def outline(self, commit: str, path: str) -> Outline | None:
        data = self.read(commit, path)
        with suppress(Unreadable):
            if data is not None and not content_skip_reason(path, data):
                return self._outline(path, data)
        return None

    def locate(self, fix: Fix, commit: str, *, whole_function: bool) -> list[Edit]:
        """The fix's hunks in that commit's lines; empty unless it holds them all."""
        edits = []
        for hunk in fix.hunks:
            outline = self.outline(commit, hunk.edit.file)
            if outline is None or (edit := find_hunk(hunk, outline, whole_function=whole_function)) is None:
                return []
            edits.append(edit)
        return edits

    def holds(self, commit: str, path: str, text: Sequence[str]) -> bool:
        """Whether a file has these lines in a row, which takes no parsing."""
        lines = decode(self.read(commit, path) or b"").lines
        return "\n".join(["", *text, ""]) in "\n".join(["", *lines, ""])
