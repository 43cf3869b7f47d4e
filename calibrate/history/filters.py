"""The filters that drop a commit from the history. Add one to the step that has what it needs:

1. `read_fix` sees one commit: its message, its files and its hunks.
2. `repeats.py` sees all the fixes together, and the commits since.
3. `why_not_a_bug` also sees how the fix's test failed. With --planter, `labelling` takes its place.

The reasons are counted for the user, so each is a fixed phrase.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from calibrate.git.blobs import Blobs
from calibrate.git.history import Touched
from calibrate.git.path_filter import PathFilter
from calibrate.history.commit_message import (
    follows_outside_change,
    hints_at_fix,
    is_bot,
    is_revert,
    names_a_bug,
    names_a_vulnerability,
    reads_as_fix,
)
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix, FixCandidate
from calibrate.history.unnamed_tests import only_serves_tests
from calibrate.packages.shipped import Shipped
from calibrate.packages.tree import Tree
from calibrate.proving.runners.runner import FailedTest
from mutants.eligibility import content_skip_reason, is_companion, is_test, is_test_data, path_skip_reason
from mutants.fixes.hunks import Hunk, changed_units, hunks_of
from mutants.fixes.shape import only_rewords
from mutants.fixes.tidying import without_tidying
from mutants.fixes.trace import change_of
from mutants.languages import has_inline_tests, has_outline, is_source, outline_of
from mutants.outline import Outline, Unreadable

MOST_FILES, MOST_HUNKS, MOST_LINES, LONGEST_FUNCTION = 3, 4, 30, 250
MOST_PLACES = 8
"""One mistake in many places counts once towards those limits, up to this many."""
FEATURE = "adds a missing feature"

_CHANGELOG = re.compile(r"(^|/)(\.?change|news|history|release)[^/]*($|/)", re.IGNORECASE)
_INERT = re.compile(
    r"\.(md|rst|txt|adoc|lock|pyi)$|^(docs?|changes|changelog(\.d)?|news)/|^\.|^([^/.]+|setup\.(py|cfg)|[^/]+\.(toml|ini))$"
)
# Errors that code seldom raises on purpose.
_CRASH = re.compile(
    r"(Attribute|Type|Index|Key|Name|UnboundLocal|ZeroDivision|Overflow|Recursion|Unicode\w*)Error|StopIteration"
    r"|(Range|Reference|StackOverflow)Error|(\w+\.)*(Null(Pointer|Reference)|\w*IndexOutOf\w+|ClassCast|Arithmetic"
    r"|ConcurrentModification|NoSuchElement)Exception"
)
# Tests and code also panic on purpose, so the words tell.
_PANIC = re.compile(
    r"out of (range|bounds)|nil (pointer|map)|overflow|(divide|division) by zero|char boundary"
)
_STUB = re.compile(r"NotImplemented(Error|Exception)|\b(todo|unimplemented) !|\bTODO \(")
# Features bring new code. These fixes repair what was there.
_REPAIRS = {
    "off-by-one",
    "logic-inversion",
    "wrong-operator",
    "wrong-variable",
    "wrong-condition",
    "null-handling",
    "stale-state",
    "control-flow",
    "resource-leak",
    "concurrency",
}
_HEADING = re.compile(
    r"\W*((bug ?)?fix(e[sd])?|bugs|added|(new )?features?|enhancements?|changed|removed)\W*", re.IGNORECASE
)
_RELEASE = re.compile(r"\W*(version |release |v)?(\d+\.\d+|unreleased)", re.IGNORECASE)


class Rejected(Exception):
    """Why a commit is dropped."""


def read_fix(
    blobs: Blobs, candidate: FixCandidate, files: Sequence[Touched], paths: PathFilter, witnessed: bool
) -> Fix:
    """Raises `Rejected`. The cheap questions come first."""
    sources, tests = sources_and_tests(blobs, files)
    if not sources:
        raise Rejected("changes no source in a supported language")
    if not any(each.new for each in tests):
        raise Rejected("changes no test")
    if all(is_bot(each.author) for each in candidate.branch or [candidate.commit]):
        raise Rejected("made by a bot")
    if is_revert(candidate.subject) or is_revert(candidate.commit.message):
        raise Rejected("reverts another commit")
    is_security = candidate.is_advisory or names_a_vulnerability(candidate.message)
    if not (is_security or reads_as_fix(candidate.subject, candidate.message, witnessed=witnessed)):
        raise Rejected("its message does not describe a fix")
    if follows_outside_change(candidate.subject) and not is_security:
        raise Rejected("follows a change in the outside world")
    modules = _test_modules(blobs, candidate, files)
    sources = [each for each in sources if each not in modules]
    tests = [*(each for each in tests if each not in modules), *modules]
    inline = [each for each in tests if _is_inline(each) and each not in modules]
    if not sources:
        raise Rejected("changes only test code")
    tree = _tree(blobs, candidate)
    shipped = Shipped(tree, paths.include)
    aside = [each for each in sources if shipped.reason_against(each.path)]
    if not (sources := [each for each in sources if each not in aside]):
        raise Rejected("changes only code that is not shipped")
    inline = [each for each in inline if each not in aside]
    tests = [each for each in tests if each not in aside]
    if not any(each.new for each in tests):
        raise Rejected("changes no test")
    if not all(paths.allows(each.path) for each in sources):
        raise Rejected("left out by --include or --exclude")
    # Only the hunks become the bug, so nothing else that the commit changed may be what fixed the test.
    others = (each.path for each in files if each not in (*sources, *tests, *aside))
    if not all(_is_inert(path, tree) for path in others):
        raise Rejected("also changes data or other code")
    if len(sources) > MOST_PLACES:
        raise Rejected("too large for one bug")
    if not all(each.old and each.new for each in sources):
        raise Rejected("adds, moves or deletes source files")
    if any(not each.path.isprintable() for each in files):
        raise Rejected("a file's name is not UTF-8")
    versions = {each.path: _outlines(blobs, each) for each in sources}
    changed = {path: hunks_of(path, *sides) for path, sides in versions.items()}
    hunks = [hunk for path, sides in versions.items() for hunk in without_tidying(changed[path], *sides)]
    if any(changed.values()) and not hunks:
        raise Rejected("changes no behaviour")
    _require_readable(versions.values())
    _require_small(hunks)
    _require_no_feature(blobs, versions.values(), tests)
    return Fix(
        candidate.commit.id,
        candidate.commit.parents[0],
        candidate.subject,
        candidate.message[:4000],
        tuple(hunks),
        tuple(versions),
        tuple(each.path for each in tests if each.new and each not in inline),
        tuple(each.path for each in files if _CHANGELOG.search(each.path) and not is_source(each.path)),
        tuple(each.path for each in inline),
        is_security,
    )


def why_not_a_bug(fix: Fix, category: str, failure: FailedTest | None, versions: FileVersions) -> str | None:
    """A test that fails without a change shows that behaviour changed. This tells whether the old one was a bug."""
    stub = any(_STUB.search(" ".join(h.buggy)) and not _STUB.search(" ".join(h.fixed)) for h in fix.hunks)
    if stub or (failure and _STUB.fullmatch(failure.error)):
        return FEATURE
    if only_rewords(fix.hunks):
        return "changes only the wording of a message"
    if fix.is_security or names_a_bug(fix.subject) or (failure and _crashed(failure)):
        return None
    entries = list(_changelog_entries(fix, versions))
    if any(names_a_bug(f"{heading} {entry}") for heading, entry in entries):
        return None
    if any(heading for heading, _ in entries):
        return "its changelog calls it a feature or a change"
    # A subject of a word or two, such as "more tests", marks work in progress.
    if failure is None or (category in _REPAIRS and len(fix.subject.split()) > 2):
        return None
    said = [fix.message, _in_words(failure.test), *(entry for _, entry in entries)]
    return None if any(map(hints_at_fix, said)) else "nothing says that the old behaviour was a bug"


def sources_and_tests(blobs: Blobs, files: Sequence[Touched]) -> tuple[list[Touched], list[Touched]]:
    """A file with tests inside it may be either, or both. Raises `Rejected`."""
    sources = [each for each in files if has_outline(each.path) and not path_skip_reason(each.path)]
    tests = [each for each in files if is_test(each.path) or is_test_data(each.path)]
    mixed = [each for each in sources if has_inline_tests(each.path) and each.old and each.new]
    if len(mixed) > 3 * MOST_FILES:
        raise Rejected("too large for one bug")
    for each in mixed:
        before, after = _outlines(blobs, each)
        if any(new for _, new in changed_units(before, after, tests=True)):
            tests.append(each)
            if not any(changed_units(before, after)) and before.imports() == after.imports():
                sources.remove(each)
    return sources, tests


def _test_modules(blobs: Blobs, candidate: FixCandidate, files: Sequence[Touched]) -> list[Touched]:
    """Those that no name gives away. Each takes a search of the commit, so a large commit is spared them."""
    unsure = [each for each in files if each.old and each.new and _is_inline(each)]
    few = unsure if len(unsure) <= 3 * MOST_FILES else []
    return [each for each in few if only_serves_tests(blobs.repo, candidate.commit.id, each.path)]


def _tree(blobs: Blobs, candidate: FixCandidate) -> Tree:
    commit = candidate.commit.id
    paths = set(blobs.repo.git.names("ls-tree", "-r", "-z", "--name-only", commit))
    return Tree(paths, lambda path: blobs(f"{commit}:{path}"))


def _is_inert(path: str, tree: Tree) -> bool:
    """Each package of a monorepo has its own docs and settings."""
    inner = path.removeprefix(f"{tree.package_of(path)}/")
    return bool(_INERT.search(path) or _INERT.search(inner)) or is_companion(path)


def _is_inline(test: Touched) -> bool:
    return has_inline_tests(test.path) and not is_test(test.path)


def _outlines(blobs: Blobs, file: Touched) -> tuple[Outline, Outline]:
    return _outline(file.path, blobs(file.old or "")), _outline(file.path, blobs(file.new or ""))


@lru_cache(maxsize=16)
def _outline(path: str, data: bytes | None) -> Outline:
    if data is None:
        raise Rejected("its files are missing from this clone")
    if reason := content_skip_reason(path, data):
        raise Rejected(f"changes {reason}")
    try:
        return outline_of(path, data)
    except Unreadable as error:
        raise Rejected(str(error)) from None


def _require_small(hunks: Sequence[Hunk]) -> None:
    if not hunks:
        raise Rejected("changes no code that was there before, or only its formatting")
    distinct = [hunk.edit for hunk in {change_of(hunk): hunk for hunk in hunks}.values()]
    lines = sum(len(text.splitlines()) for edit in distinct for text in (edit.original, edit.mutated))
    files = {edit.file for edit in distinct}
    if (
        len(hunks) > MOST_PLACES
        or len(distinct) > MOST_HUNKS
        or len(files) > MOST_FILES
        or lines > MOST_LINES
    ):
        raise Rejected("too large for one bug")
    if any(hunk.unit.size > LONGEST_FUNCTION for hunk in hunks):
        raise Rejected("its function is too long to show as new")


def _require_readable(versions: Iterable[tuple[Outline, Outline]]) -> None:
    for before, after in versions:
        for old, new in changed_units(before, after):
            if (old and not before.is_readable(old)) or (new and not after.is_readable(new)):
                raise Rejected("the parser cannot read the code that it changes")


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
            raise Rejected("changes what an import means")
        if before.headings() - after.headings():
            raise Rejected("changes the heading of a class")
        added.update(name for name in after.fields() - before.fields() if name.isidentifier())
        for old, new in changed_units(before, after):
            if old and new and after.parameters(new) > before.parameters(old):
                raise Rejected("adds a parameter, as a feature does")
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
            raise Rejected("its tests would fail before it for want of a new name, as a feature's do")


def _crashed(failure: FailedTest) -> bool:
    return bool(
        _PANIC.search(failure.summary) if failure.error == "panic" else _CRASH.fullmatch(failure.error)
    )


def _in_words(test: str) -> str:
    """A name with no underscores is cut at its capitals."""
    return re.sub(r"[\W_]" if "_" in test else r"\W|(?<=[a-z])(?=[A-Z])", " ", test)


def _changelog_entries(fix: Fix, versions: FileVersions) -> Iterator[tuple[str, str]]:
    """The lines that the fix added to a changelog, each with its heading, such as Fixed, if it has one."""
    for path in fix.changelogs:
        before, after = (
            (versions.read(commit, path) or b"").decode(errors="replace").splitlines()
            for commit in (fix.parent, fix.commit)
        )
        # A file for each entry has its kind in its name: `12.bugfix.rst`.
        known, heading = set(before), next(filter(_HEADING.fullmatch, path.split(".")[1:]), "")
        for line in after:
            if _HEADING.fullmatch(line):
                heading = line
            elif _RELEASE.match(line):
                heading = ""
            elif line.strip() and line not in known:
                yield heading, line
