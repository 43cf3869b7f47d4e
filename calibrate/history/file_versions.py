"""Reads and outlines the files of many commits. The latest outlines are cached."""

from contextlib import suppress
from functools import lru_cache

from calibrate.git.blobs import Blobs
from calibrate.git.history import versions_of
from calibrate.history.fix import Fix
from mutants.eligibility import content_skip_reason
from mutants.fixes.earlier import find_hunk
from mutants.languages import outline_of
from mutants.outline import Outline, Unreadable
from mutants.plant import Edit

MOST_VERSIONS = 256


class FileVersions:
    def __init__(self, blobs: Blobs) -> None:
        self.repo, self.blob = blobs.repo, blobs
        self._outline = lru_cache(maxsize=48)(outline_of)
        self._histories: dict[str, list[tuple[str, str]]] = {}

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

    def before(self, commit: str, parent: str, path: str) -> list[tuple[str, str]]:
        """The latest commits that changed a file before this one did, each with the name that it then had."""
        known = self._histories.get(path, [])
        if (commit, path) in known:
            earlier = known[known.index((commit, path)) + 1 :]
            if len(earlier) >= MOST_VERSIONS or len(known) < 2 * MOST_VERSIONS:
                return earlier[:MOST_VERSIONS]
        self._histories[path] = found = versions_of(self.repo, parent, path, 2 * MOST_VERSIONS)
        return found[:MOST_VERSIONS]
