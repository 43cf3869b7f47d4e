"""What, in the code that a reviewer is shown, tells of a past bug."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from calibrate.git.history import files_naming
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.store.result_cache import CacheFile, ResultCache
from mutants.eligibility import is_test
from mutants.languages import is_source
from mutants.plant import NEAR_LINES, Edit

# A test is taken to be about a function that it names within this many lines of its mark.
TEST_LINES = 12

_WARNS = re.compile(r"\b(TODO|FIXME|XXX|BUG|HACK)\b")
_EXPECTS_FAILURE = re.compile(
    r"xfail|expectedFailure|\.(failing|fails|fixme)\b|@(Disabled|Ignore)\b|\bx(it|test)\(|#\[ignore"
    r"|\b(it|test|mark|unittest)\.(skip|todo)\b"
)
_NOTES = re.compile(r"(^|/|[-_.])(known[-_ ]?\w+|todos?|bugs|issues|errata|fixme)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Hints:
    files: tuple[str, ...]
    """Tests that expect it to fail, and lists of known issues. They can be hidden."""
    in_comment: bool
    """That cannot be, since the code must be the commit's own."""


class Giveaways:
    def __init__(self, versions: FileVersions, cache_file: CacheFile) -> None:
        self._versions = versions
        self._cache = ResultCache(cache_file, TypeAdapter(Hints), "hints", code_version())

    def of(self, fix: Fix, commit: str, edits: Sequence[Edit]) -> Hints:
        key = repr([fix.commit, commit, [(edit.file, edit.line) for edit in edits]])
        return self._cache.get_or_compute(key, lambda: self._hints(fix, commit, edits))

    def _hints(self, fix: Fix, commit: str, edits: Sequence[Edit]) -> Hints:
        names, in_comment = set(), False
        for edit in edits:
            outline = self._versions.outline(commit, edit.file)
            for unit in outline.units if outline else ():
                if outline and (unit.first, unit.last) == edit.function_lines:
                    names.add(outline.call_name(unit))
                    code, last = outline.code(unit), min(edit.line + edit.mutated.count("\n"), unit.last)
                    near = range(max(edit.line - NEAR_LINES, 1), last + 1)
                    in_comment |= any(
                        _WARNS.search(outline.lines[n - 1].removeprefix(code.get(n, ""))) for n in near
                    )
        return Hints(
            tuple(sorted({*self._naming(commit, sorted(names)), *self._unmarked_by(fix, commit)})), in_comment
        )

    def _naming(self, commit: str, names: Sequence[str]) -> Iterator[str]:
        named = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
        for path in files_naming(self._versions.repo, commit, names) if names else ():
            lines = self._lines(commit, path) if is_test(path) else []
            marks = (n for n, line in enumerate(lines) if _EXPECTS_FAILURE.search(line))
            is_expected = any(named.search(line) for n in marks for line in lines[n : n + TEST_LINES])
            if is_expected or (not is_source(path) and _NOTES.search(path)):
                yield path

    def _unmarked_by(self, fix: Fix, commit: str) -> Iterator[str]:
        """The fix's test files that hold a mark which the fix took away."""
        for path in fix.tests:
            before, after = self._lines(fix.parent, path), self._lines(fix.commit, path)
            gone = {
                row for row in filter(_EXPECTS_FAILURE.search, before) if before.count(row) > after.count(row)
            }
            if gone and not gone.isdisjoint(self._lines(commit, path)):
                yield path

    def _lines(self, commit: str, path: str) -> list[str]:
        return (self._versions.read(commit, path) or b"").decode(errors="replace").splitlines()
