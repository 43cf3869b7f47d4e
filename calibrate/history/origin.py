"""Finds the commit that first wrote a bug, through renames and reformatting."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter

from calibrate.errors import CommitError
from calibrate.git.change import Change
from calibrate.git.repository import Repository
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.store.result_cache import CacheFile, ResultCache
from mutants.eligibility import is_test
from mutants.fixes.earlier import find_hunk, same_unit
from mutants.fixes.hunks import Hunk, faulty_fragments, significant
from mutants.languages import is_source
from mutants.outline import Unit
from mutants.plant import Edit

# In a larger commit, a miss would say more about the reviewer's patience than about its eye.
MOST_CHANGED_LINES = 600


@dataclass(frozen=True)
class Origin:
    commit: str
    subject: str
    edits: tuple[Edit, ...]
    """In that commit's lines and file names."""


class Origins:
    def __init__(self, versions: FileVersions, cache_file: CacheFile) -> None:
        self._versions = versions
        self._cache = ResultCache[Origin | None](
            cache_file, TypeAdapter(Origin | None), "origin", code_version()
        )

    def of(self, fix: Fix) -> Origin | None:
        return self._cache.get_or_compute(fix.commit, lambda: _first_written(self._versions, fix))


def _first_written(versions: FileVersions, fix: Fix) -> Origin | None:
    """None unless one commit wrote all of the fault, and its functions are the same code ever since."""
    histories = {path: versions.before(fix.commit, fix.parent, path) for path in fix.files}
    places: list[tuple[str, str]] = []
    for hunk in fix.hunks:
        place = _first_version(versions, fix, hunk, histories[hunk.edit.file])
        if place is None or (places and place[0] != places[0][0]):
            return None
        places.append(place)
    with suppress(CommitError):
        if _size(versions.repo, places[0][0]) <= MOST_CHANGED_LINES:
            change = Change.of(versions.repo, places[0][0])
            edits = [
                _written_by(versions, change, path, hunk)
                for (_, path), hunk in zip(places, fix.hunks, strict=True)
            ]
            if all(edits):
                return Origin(change.commit.id, change.commit.subject, tuple(filter(None, edits)))
    return None


def _first_version(
    versions: FileVersions, fix: Fix, hunk: Hunk, history: list[tuple[str, str]]
) -> tuple[str, str] | None:
    """The oldest of the newest versions that all hold the function as it was when it was fixed."""
    lines = (versions.read(fix.parent, hunk.edit.file) or b"").splitlines(keepends=True)
    text, same = b"".join(lines[hunk.unit.first - 1 : hunk.unit.last]), 0
    while True:
        # To look for its text is cheap. Only where that changes is the code compared.
        same = bisect_left(history, True, same, key=lambda each: text not in (versions.read(*each) or b""))
        outline = versions.outline(*history[same]) if same < len(history) else None
        if outline is None or (unit := same_unit(hunk, outline)) is None:
            return history[same - 1] if same else None
        lines = (versions.read(*history[same]) or b"").splitlines(keepends=True)
        text, same = b"".join(lines[unit.first - 1 : unit.last]), same + 1


def _size(repo: Repository, commit: str) -> int:
    stat = repo.git.text("diff-tree", "-r", "-M", "--root", "--no-commit-id", "--shortstat", commit)
    return sum(map(int, re.findall(r"(\d+) (?:insertion|deletion)", stat)))


def _written_by(versions: FileVersions, change: Change, path: str, hunk: Hunk) -> Edit | None:
    """The edit in that commit, if the commit did write the fault."""
    outline = versions.outline(change.commit.id, path)
    edit = find_hunk(hunk, outline, whole_function=True) if outline else None
    if outline is None or edit is None or edit.function_lines is None or change.unreadable_reason(path):
        return None
    # Missing code is the fault of whoever wrote the whole function.
    first, last = (edit.line, edit.line + edit.mutated.count("\n")) if edit.mutated else edit.function_lines
    code = outline.code(Unit(hunk.unit.name, *edit.function_lines))
    if not change.added_lines(path).issuperset(line for line in code if first <= line <= last):
        return None
    # A commit that only moved the faulty code, within a file or from another, did not introduce it.
    blobs = [
        each.old_blob
        for each in change.files.values()
        if each.old_blob and is_source(each.path) and not is_test(each.path)
    ]
    texts = [data.decode(errors="replace") for data in map(versions.blob, blobs) if data]
    fragments = faulty_fragments(hunk) or [significant(hunk.above + hunk.below)]
    patterns = [
        re.compile(r"[\s(),\\;]*".join(re.escape(token).replace('"', "[\"']") for token in each))
        for each in fragments
    ]
    if any(all(pattern.search(text) for pattern in patterns) for text in texts):
        return None
    return edit.model_copy(update={"file": path})
