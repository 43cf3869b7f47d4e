"""A test that fails without a change shows that behaviour changed. This tells whether the old one was a bug."""

import re
from collections.abc import Iterator

from calibrate.history.fix import Fix
from calibrate.history.message import hints_at_fix, names_a_bug
from calibrate.history.versions import FileVersions
from calibrate.proving.runners.runner import FailedTest
from mutants.fixes.shape import only_rewords

FEATURE = "adds a missing feature"
REWORDING = "changes only the wording of a message"
DELIBERATE = "nothing says that the old behaviour was a bug"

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
# Features bring new code. These fixes mend what was there.
_MENDS = {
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


def why_no_bug(fix: Fix, category: str, failure: FailedTest | None, versions: FileVersions) -> str | None:
    """The reasons are counted, so each is a fixed phrase."""
    stub = any(_STUB.search(" ".join(h.buggy)) and not _STUB.search(" ".join(h.fixed)) for h in fix.hunks)
    if stub or (failure and _STUB.fullmatch(failure.error)):
        return FEATURE
    if only_rewords(fix.hunks):
        return REWORDING
    if names_a_bug(fix.subject) or (failure and _crashed(failure)):
        return None
    news = list(_news(fix, versions))
    if any(names_a_bug(f"{heading} {entry}") for heading, entry in news):
        return None
    if any(heading for heading, _ in news):
        return "its changelog calls it a feature or a change"
    # A subject of a word or two, such as "more tests", marks work in progress.
    if failure is None or (category in _MENDS and len(fix.subject.split()) > 2):
        return None
    said = [fix.message, _in_words(failure.test), *(entry for _, entry in news)]
    return None if any(map(hints_at_fix, said)) else DELIBERATE


def _crashed(failure: FailedTest) -> bool:
    return bool(
        _PANIC.search(failure.summary) if failure.error == "panic" else _CRASH.fullmatch(failure.error)
    )


def _in_words(test: str) -> str:
    """A name with no underscores is cut at its capitals."""
    return re.sub(r"[\W_]" if "_" in test else r"\W|(?<=[a-z])(?=[A-Z])", " ", test)


def _news(fix: Fix, versions: FileVersions) -> Iterator[tuple[str, str]]:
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
