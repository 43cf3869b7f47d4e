"""The files of many commits, with those that were asked for lately at hand."""

from contextlib import suppress
from functools import lru_cache

from calibrate.git.blobs import Blobs
from calibrate.git.history import versions_of
from mutants.eligibility import content_skip_reason
from mutants.languages import outline_of
from mutants.outline import Outline, Unreadable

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

    def before(self, commit: str, parent: str, path: str) -> list[tuple[str, str]]:
        """The latest commits that changed a file before this one did, each with the name that it then had."""
        known = self._histories.get(path, [])
        if (commit, path) in known:
            earlier = known[known.index((commit, path)) + 1 :]
            if len(earlier) >= MOST_VERSIONS or len(known) < 2 * MOST_VERSIONS:
                return earlier[:MOST_VERSIONS]
        self._histories[path] = found = versions_of(self.repo, parent, path, 2 * MOST_VERSIONS)
        return found[:MOST_VERSIONS]
