"""Real changes that no later fix or revert points to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from pathlib import PurePosixPath
from statistics import quantiles

from calibrate.git.history import Logged, patches_of
from calibrate.git.repository import Repository
from calibrate.history.commit_message import is_bot, is_revert, names_an_advisory, reads_as_fix
from calibrate.history.pull_requests import PullRequests, subject_of
from mutants.eligibility import path_skip_reason

DAY = 86_400
LEAST_AGE, LONGEST_WAIT = 30 * DAY, 180 * DAY
# Only so many fixes are read, so nothing older than they are can be called healthy.
MOST_FIXES = 4000

Line = tuple[str, str]
"""A file's last name and a line of it, without layout. A long line needs no name, and so survives a move."""


def waiting_time(lifetimes: Sequence[int]) -> float:
    """How long a change must have stood: as long as three in four of this project's bugs took to be fixed."""
    if not lifetimes:
        return LONGEST_WAIT
    return min(quantiles([*lifetimes, max(lifetimes)], n=4, method="inclusive")[2], LONGEST_WAIT)


class LaterFixes:
    """The lines that each fix changed, whether or not it has a test, and the changes that it names."""

    def __init__(self, repo: Repository, history: PullRequests, known: Set[str], after: int) -> None:
        """`known` are fixes whatever they say. Only those past the position `after` are read."""
        self._repo, self._history = repo, history
        commits = (history.commits[each] for each, position in history.position.items() if position > after)
        fixes = [each for each in commits if each.id in known or _is_fix(each, history)]
        self.reach = history.position[fixes[-MOST_FIXES - 1].id] if len(fixes) > MOST_FIXES else after
        self._last_fixed: dict[Line | str, int] = {}
        files: dict[str, set[str]] = defaultdict(set)
        for commit, patch in patches_of(repo, fixes[-MOST_FIXES:]):
            named = re.findall(r"\b[0-9a-f]{7}|#\d+", history.commits[commit].message)
            lines = list(_lines(patch, "-"))
            self._last_fixed.update(dict.fromkeys([*named, *lines], history.position[commit]))
            for name, text in lines:
                files[text].add(name)
        # `return nil` in one file says nothing of another change that wrote it there.
        self._common = {text for text, names in files.items() if len(names) > 2}

    def spare(self, change: Logged) -> bool:
        history = self._history
        own = [change, *history.branches.get(change.id, ())]
        names = [*(each.id[:7] for each in own), *re.findall(r"#\d+", subject_of(change.message))[-1:]]
        added = (each for _, patch in patches_of(self._repo, [change]) for each in _lines(patch, "+"))
        marks: list[Line | str] = [*names, *(line for line in added if line[1] not in self._common)]
        position = history.position[change.id]
        return position > self.reach and all(self._last_fixed.get(each, -1) <= position for each in marks)


def could_be_healthy(change: Logged, history: PullRequests) -> bool:
    authors = (each.author for each in history.branches.get(change.id, [change]))
    return not is_revert(history.title(change.id).subject) and not all(map(is_bot, authors))


def _is_fix(commit: Logged, history: PullRequests) -> bool:
    if len(commit.parents) != 1 and commit.id not in history.branches:
        return False
    title = history.title(commit.id).subject
    said = title if commit.parents[1:] else commit.message
    return is_revert(said) or names_an_advisory(commit.message) or reads_as_fix(title, said, witnessed=False)


def _lines(patch: str, sign: str) -> Iterator[Line]:
    """Of source files. For `-`, also the lines on either side of code that was only added."""
    for section in re.split(r"^diff --git .*\n", patch, flags=re.MULTILINE)[1:]:
        head, _, body = section.partition("\n@@")
        path = re.search(rf'^[{sign}]{{3}} "?[ab]/(.+?)"?\t?$', head, re.MULTILINE)
        if not path or path_skip_reason(path[1]):
            continue
        rows = body.split("\n")
        texts = [row[1:] for row in rows if row.startswith(sign)]
        if sign == "-":
            for above, below in pairwise(rows):
                texts += [
                    each[1:]
                    for each in (above, below)
                    if {above[:1], below[:1]} == {" ", "+"} and each[0] == " "
                ]
        for text in (re.sub(r"[\s;]", "", each).replace("'", '"') for each in texts):
            if len(text) >= 6:
                yield "" if len(text) >= 30 else PurePosixPath(path[1]).stem, text
