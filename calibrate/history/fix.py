"""Tells whether a change is a small fix that comes with a test."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from calibrate.git.blobs import Blobs
from calibrate.git.history import Logged, Touched
from calibrate.history.message import is_bot, reads_as_fix
from calibrate.planning.files import is_wanted
from calibrate.settings.options import PlantOptions
from mutants.eligibility import content_skip_reason, is_companion, is_test, is_test_data, path_skip_reason
from mutants.fixes.hunks import Hunk, changed_units, hunks_of
from mutants.languages import has_inline_tests, has_outline, is_source, outline_of
from mutants.outline import Outline, Unreadable

MOST_FILES, MOST_HUNKS, MOST_LINES, LONGEST_FUNCTION = 3, 4, 30, 250

_CHANGELOG = re.compile(r"(^|/)(change|news|history|release)[^/]*($|/)", re.IGNORECASE)
_INERT = re.compile(
    r"\.(md|rst|txt|adoc|lock|pyi)$|^(docs?|changes|changelog(\.d)?|news)/|^\.|^([^/.]+|setup\.(py|cfg)|[^/]+\.(toml|ini))$"
)


class NoCase(Exception):
    """Why a commit gives no case. The reasons are counted, so each is a fixed phrase."""


@dataclass(frozen=True)
class Proposal:
    """A commit, or a merged pull request whose test and fix are separate commits."""

    commit: Logged
    branch: tuple[Logged, ...] = ()
    """Oldest first."""

    @property
    def message(self) -> str:
        return "\n\n".join(each.message.strip() for each in (self.commit, *self.branch))

    @property
    def subject(self) -> str:
        """A host's merge commit has the request's title in its body."""
        lines = [line for line in self.message.split("\n") if line.strip()] or [""]
        return lines[1] if self.branch and lines[0].startswith("Merge ") and lines[1:] else lines[0]


@dataclass(frozen=True)
class Fix:
    commit: str
    parent: str
    subject: str
    message: str
    hunks: tuple[Hunk, ...]
    sources: tuple[str, ...]
    tests: tuple[str, ...]
    """Its test files and their data."""
    changelogs: tuple[str, ...]
    inline_tests: tuple[str, ...] = ()
    """The source files in which it changed tests."""

    @property
    def files(self) -> list[str]:
        """Those that held the bug."""
        return list(dict.fromkeys(hunk.edit.file for hunk in self.hunks))


def sources_and_tests(blobs: Blobs, files: Sequence[Touched]) -> tuple[list[Touched], list[Touched]]:
    """A file with tests inside it may be either, or both. Raises `NoCase`."""
    sources = [each for each in files if has_outline(each.path) and not path_skip_reason(each.path)]
    tests = [each for each in files if is_test(each.path) or is_test_data(each.path)]
    mixed = [each for each in sources if has_inline_tests(each.path) and each.old and each.new]
    if len(mixed) > 3 * MOST_FILES:
        raise NoCase("too large for one bug")
    for each in mixed:
        before, after = _versions(blobs, each)
        if any(new for _, new in changed_units(before, after, tests=True)):
            tests.append(each)
            if not any(changed_units(before, after)) and before.imports() == after.imports():
                sources.remove(each)
    return sources, tests


def read_fix(
    blobs: Blobs, proposal: Proposal, files: Sequence[Touched], options: PlantOptions, witnessed: bool
) -> Fix:
    """Raises `NoCase`. The cheap questions come first."""
    sources, tests = sources_and_tests(blobs, files)
    if not sources:
        raise NoCase("changes no source in a supported language")
    if not any(each.new for each in tests):
        raise NoCase("changes no test")
    if all(is_bot(each.author) for each in proposal.branch or [proposal.commit]):
        raise NoCase("made by a bot")
    if not reads_as_fix(proposal.subject, proposal.message, witnessed=witnessed):
        raise NoCase("its message does not describe a fix")
    if not all(is_wanted(options, each.path) for each in sources):
        raise NoCase("left out by --include or --exclude")
    # Only the hunks become the bug, so nothing else that the commit changed may be what mended the test.
    others = (each.path for each in files if each not in sources and each not in tests)
    if not all(_INERT.search(path) or is_companion(path) for path in others):
        raise NoCase("also changes data or other code")
    if len(sources) > MOST_FILES:
        raise NoCase("too large for one bug")
    if not all(each.old and each.new for each in sources):
        raise NoCase("adds, moves or deletes source files")
    if any(not each.path.isprintable() for each in files):
        raise NoCase("a file's name is not UTF-8")
    versions = {each.path: _versions(blobs, each) for each in sources}
    hunks = [hunk for path, (before, after) in versions.items() for hunk in hunks_of(path, before, after)]
    _require_small(hunks)
    _require_readable(versions.values())
    _require_no_feature(blobs, versions.values(), tests)
    return Fix(
        proposal.commit.id,
        proposal.commit.parents[0],
        proposal.subject,
        proposal.message[:4000],
        tuple(hunks),
        tuple(versions),
        tuple(each.path for each in tests if each.new and not _is_inline(each)),
        tuple(each.path for each in files if _CHANGELOG.search(each.path) and not is_source(each.path)),
        tuple(each.path for each in tests if _is_inline(each)),
    )


def _is_inline(test: Touched) -> bool:
    return has_inline_tests(test.path) and not is_test(test.path)


def _versions(blobs: Blobs, file: Touched) -> tuple[Outline, Outline]:
    return _outline(file.path, blobs(file.old or "")), _outline(file.path, blobs(file.new or ""))


@lru_cache(maxsize=16)
def _outline(path: str, data: bytes | None) -> Outline:
    if reason := "its files are missing from this clone" if data is None else content_skip_reason(path, data):
        raise NoCase(reason if data is None else f"changes {reason}")
    try:
        return outline_of(path, data or b"")
    except Unreadable as error:
        raise NoCase(str(error)) from None


def _require_small(hunks: Sequence[Hunk]) -> None:
    if not hunks:
        raise NoCase("changes no code that was there before, or only its formatting")
    lines = sum(len(text.splitlines()) for hunk in hunks for text in (hunk.edit.original, hunk.edit.mutated))
    if len(hunks) > MOST_HUNKS or lines > MOST_LINES:
        raise NoCase("too large for one bug")
    if any(hunk.unit.size > LONGEST_FUNCTION for hunk in hunks):
        raise NoCase("its function is too long to show as new")


def _require_readable(versions: Iterable[tuple[Outline, Outline]]) -> None:
    for before, after in versions:
        for old, new in changed_units(before, after):
            if (old and not before.is_readable(old)) or (new and not after.is_readable(new)):
                raise NoCase("tree-sitter cannot read the code that it changes")


def _test_text(blobs: Blobs, test: Touched, blob: str) -> bytes:
    if not _is_inline(test):
        return blobs(blob) or b""
    outline = _outline(test.path, blobs(blob))
    return "\n".join(outline.text(each.first, each.last) for each in outline.test_blocks).encode()


def _require_no_feature(
    blobs: Blobs, versions: Iterable[tuple[Outline, Outline]], tests: Sequence[Touched]
) -> None:
    added: set[str] = set()
    for before, after in versions:
        imported = after.imports()
        if any(imported.get(name, source) != source for name, source in before.imports().items()):
            raise NoCase("changes what an import means")
        if before.headings() - after.headings():
            raise NoCase("changes the heading of a class")
        added.update(name for name in after.fields() - before.fields() if name.isidentifier())
        for old, new in changed_units(before, after):
            if old and new and after.parameters(new) > before.parameters(old):
                raise NoCase("adds a parameter, as a feature does")
            if new and not old:
                known = {part for unit in before.units for part in unit.name.split(".")}
                added.update(
                    part
                    for part in new.name.split(".")
                    if part not in known and part.isidentifier() and part[0] != "_"
                )
    if added:
        named = re.compile(rf"\b({'|'.join(added)})\b".encode())
        sides = [
            [_test_text(blobs, each, blob) for each in tests if (blob := getattr(each, side))]
            for side in ("old", "new")
        ]
        earlier, later = ({name for data in side for name in named.findall(data)} for side in sides)
        if later - earlier:
            raise NoCase("its tests would fail before it for want of a new name, as a feature's do")
