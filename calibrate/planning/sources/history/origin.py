"""Finds the commit that first wrote a bug."""

import re
from contextlib import suppress

from calibrate.errors import CommitError
from calibrate.git.change import Change, Changes
from calibrate.planning.sources.history.fix import Fix
from mutants.fixes.hunks import Hunk, faulty_fragments, tokens
from mutants.languages import outline_of
from mutants.outline import Unreadable
from mutants.plant import Edit
from mutants.text import decode

# In a larger commit, a miss would say more about the reviewer's patience than about its eye.
MOST_CHANGED_LINES = 600


def first_written(changes: Changes, fix: Fix) -> tuple[Change, list[Edit]] | None:
    """The introducing commit, with the bug's edits in its line numbers; None when there is no clear one."""
    blamed = {commit for hunk in fix.hunks for commit in _blame(fix, hunk)}
    if len(blamed) != 1:
        return None
    with suppress(CommitError, Unreadable):
        change = changes[blamed.pop()]
        if _size(change) <= MOST_CHANGED_LINES:
            edits = [_moved(change, fix, hunk) for hunk in fix.hunks]
            return (change, list(filter(None, edits))) if all(edits) else None
    return None


def _blame(fix: Fix, hunk: Hunk) -> set[str]:
    ranges = [f"-L{line},{line}" for line in hunk.blamed]
    _, out, _ = fix.change.repo.git.attempt(
        "blame", "--porcelain", "--no-textconv", *ranges, fix.parent, "--", hunk.edit.file
    )
    return {commit.decode() for commit in re.findall(rb"^([0-9a-f]{40,64}) \d", out, re.MULTILINE)}


def _size(change: Change) -> int:
    sides = filter(None, [change.commit.parent, change.commit.id])
    stat = change.repo.git.text("diff-tree", "-r", "-M", "--root", "--no-commit-id", "--shortstat", *sides)
    return sum(map(int, re.findall(r"(\d+) (?:insertion|deletion)", stat)))


def _moved(change: Change, fix: Fix, hunk: Hunk) -> Edit | None:
    """The edit in that commit, if the function is the same there and the commit did write the fault."""
    path, unit = hunk.edit.file, hunk.unit
    if change.unreadable_reason(path):
        return None
    module, text = outline_of(path, change.read(path)), fix.before[path].text(unit.first, unit.last)
    same = next(
        (u for u in module.units if u.name == unit.name and module.text(u.first, u.last) == text), None
    )
    if same is None:
        return None
    offset = same.first - unit.first
    if not change.added_lines(path).issuperset(line + offset for line in hunk.blamed):
        return None
    # A commit that only reformatted or moved the faulty code did not introduce it.
    earlier = " ".join(tokens("\n".join(decode(change.read_parent(path) or b"").lines)))
    if (fragments := faulty_fragments(hunk)) and all(
        f" {' '.join(each)} " in f" {earlier} " for each in fragments
    ):
        return None
    function = hunk.edit.function_lines and (same.first, same.last)
    return hunk.edit.model_copy(update={"line": hunk.edit.line + offset, "function_lines": function})
