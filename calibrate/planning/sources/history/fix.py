"""Tells whether a commit is a small fix that comes with a test."""

import re
from dataclasses import dataclass

from calibrate.git.change import Change
from calibrate.planning.files import is_wanted
from calibrate.settings.options import PlantOptions
from mutants.eligibility import is_test, path_skip_reason
from mutants.fixes.hunks import Hunk, hunks_of
from mutants.languages import has_outline, language_names, outline_of
from mutants.outline import Outline, Unreadable

MOST_FILES, MOST_HUNKS, MOST_LINES, LONGEST_FUNCTION = 3, 4, 30, 250
_SAYS_FIX = re.compile(
    r"\b(\w*fix\w*|bug\w*|regression|crash\w*|incorrect\w*|wrong\w*|broken|correct(s|ly|ed)?|prevent\w*|avoid\w*|"
    r"handle[sd]?|don'?t|do not|no longer|off.by.one|properly|leak\w*)\b",
    re.IGNORECASE,
)
_SAYS_OTHER = re.compile(
    r"^(feat|docs?|style|chore|refactor|perf|revert)\b|\b(typos?|deprecat\w+|wording)\b", re.IGNORECASE
)
# "Add …" is a feature, unless the message also uses one of the strongest words.
_SAYS_NEW = re.compile(
    r"(add|implement|support)(s|ed)?\b(?!.*\b(fix|bug|regression|crash))", re.IGNORECASE | re.DOTALL
)
_INERT = re.compile(
    r"\.(md|rst|txt|adoc|lock|pyi)$|^(docs?|changes|changelog(\.d)?|news)/|^\.|^([^/.]+|setup\.(py|cfg)|[^/]+\.(toml|ini))$"
)


class NoCase(Exception):
    """Why a commit gives no case. The reasons are counted, so each is a fixed phrase."""


@dataclass(frozen=True)
class Fix:
    change: Change
    parent: str
    hunks: list[Hunk]
    before: dict[str, Outline]
    tests: list[str]
    new_names: set[str]

    @property
    def buggy_files(self) -> dict[str, bytes]:
        return {path: self.change.read_parent(path) or b"" for path in self.before}


def read_fix(change: Change, options: PlantOptions) -> Fix:
    message = change.commit.message.decode(errors="replace")
    paths = [path for path in change.files if has_outline(path) and not path_skip_reason(path)]
    tests = [path for path in change.files if is_test(path)]
    if not paths or not change.commit.parent:
        raise NoCase(f"changes no {language_names(outlined=True)} source")
    if not tests:
        raise NoCase("changes no test")
    if not _SAYS_FIX.search(message) or _SAYS_OTHER.search(change.commit.subject) or _SAYS_NEW.match(message):
        raise NoCase("its message does not describe a fix")
    if not all(is_wanted(options, path) for path in paths):
        raise NoCase("left out by --include or --exclude")
    # Only the hunks become the bug, so nothing else that the commit changed may be what mended the test.
    if any(path not in paths and not is_test(path) and not _INERT.search(path) for path in change.files):
        raise NoCase("also changes data or other code")
    if len(paths) > MOST_FILES:
        raise NoCase("too large for one bug")
    if any(change.files[path].old_path != path or change.unreadable_reason(path) for path in paths):
        raise NoCase("adds, moves or deletes source files")
    try:
        before = {path: outline_of(path, change.read_parent(path) or b"") for path in paths}
        after = {path: outline_of(path, change.read(path)) for path in paths}
        hunks = [hunk for path in paths for hunk in hunks_of(path, before[path], after[path])]
    except Unreadable as error:
        raise NoCase(str(error)) from None
    _require_small(hunks)
    for path in paths:
        old, new = before[path].parameters(), after[path].parameters()
        if any(new.get(name, 0) > number for name, number in old.items()):
            raise NoCase("adds a parameter, as a feature does")
        imported = after[path].imports()
        if any(imported.get(name, source) != source for name, source in before[path].imports().items()):
            raise NoCase("changes what an import means")
    new_names = set().union(*(after[path].defined_names() - before[path].defined_names() for path in paths))
    # To miss a name that the old code already used is the bug's own exception.
    new_names -= set().union(*(module.used_names() for module in before.values()))
    return Fix(
        change,
        change.commit.parent,
        hunks,
        before,
        [path for path in tests if path in change.entries],
        new_names,
    )


def _require_small(hunks: list[Hunk]) -> None:
    if not hunks:
        raise NoCase("changes no code that was there before")
    lines = sum(len(text.splitlines()) for hunk in hunks for text in (hunk.edit.original, hunk.edit.mutated))
    if len(hunks) > MOST_HUNKS or lines > MOST_LINES:
        raise NoCase("too large for one bug")
    if any(hunk.unit.last - hunk.unit.first > LONGEST_FUNCTION for hunk in hunks):
        raise NoCase("its function is too long to show as new")
