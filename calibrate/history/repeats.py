"""The filters that need other commits: fixes that were taken back, and one mistake that was fixed many times."""

import re
from collections.abc import Sequence

from calibrate.history.commit_message import gist, is_revert
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.pull_requests import PullRequests, subject_of
from calibrate.scoring.similarity import say_the_same
from mutants.fixes.earlier import same_unit
from mutants.fixes.trace import change_of, is_name

_COMMIT = re.compile(r"\b[0-9a-f]{7,64}\b")
_NUMBER = re.compile(r"(?<![\w-])[#!](\d+)|/(?:pull|merge_requests)/(\d+)|\w/[\w.-]+#(\d+)")
_QUOTED = re.compile(r'"(.+)"|revert\w*:? +(.+)', re.IGNORECASE)


def reverted_in(history: PullRequests) -> set[str]:
    """The commits that a later one says it reverts: by id, by the number of their pull request, or by their subject."""
    known: dict[str, list[str]] = {}
    reverted: set[str] = set()
    for commit in (history.commits[each] for each in history.position):
        subject = subject_of(commit.message)
        if is_revert(commit.message):
            lines = "\n".join([subject, *(row for row in commit.message.split("\n") if is_revert(row))])
            names = [each[:7] for each in _COMMIT.findall(lines)]
            names += ["".join(each) for pattern in (_NUMBER, _QUOTED) for each in pattern.findall(lines)]
            for target in (each for name in names for each in known.get(name.strip(), ())[-1:]):
                reverted |= {target, *(each.id for each in history.branches.get(target, ()))}
        own = re.search(r"^Merge pull request #(\d+)|\([#!](\d+)\)$", subject)
        titles = {subject, history.title(commit.id).subject}
        for name in {commit.id[:7], *titles, *filter(None, own.groups() if own else ())}:
            known.setdefault(name, []).append(commit.id)
    return reverted


def is_undone(fix: Fix, versions: FileVersions, tip: str) -> bool:
    """Whether its functions are back as they were, whatever the commit that did that says."""
    outlines = (versions.outline(tip, hunk.edit.file) for hunk in fix.hunks)
    return all(
        outline and same_unit(hunk, outline) for hunk, outline in zip(fix.hunks, outlines, strict=True)
    )


def repeats_among(fixes: Sequence[Fix]) -> set[str]:
    """The fixes that make the same change as an earlier one, so that one mistake is one bug."""
    first: dict[frozenset[object], list[Fix]] = {}
    found = set()
    for fix in fixes:
        alike = first.setdefault(frozenset(map(change_of, fix.hunks)), [])
        if any(_is_one_mistake(fix, other) for other in alike):
            found.add(fix.commit)
        else:
            alike.append(fix)
    return found


def _is_one_mistake(one: Fix, other: Fix) -> bool:
    """Of two that change the same tokens. Any two bounds can be out by one, so a small change needs more."""
    own, theirs = one.hunks[0], other.hunks[0]
    if (own.edit.file, own.unit.name, own.buggy) == (theirs.edit.file, theirs.unit.name, theirs.buggy):
        return True
    words = [word for hunk in one.hunks for side in change_of(hunk) for word in side]
    is_said_alike = say_the_same(gist(one.subject, ""), gist(other.subject, ""), 0.5)
    return any(map(is_name, words)) and (len(words) >= 8 or is_said_alike)
