"""About how many lines a review's diff will have, without building its checkout."""

from calibrate.checkout.planting import place_plants
from calibrate.git.change import Change
from calibrate.git.client import PLAIN_DIFF
from calibrate.schema.suite import Case
from mutants.eligibility import is_test


def diff_size(change: Change, case: Case, hide_tests: bool) -> int:
    if case.added:
        return sum(each.last - each.first + 1 for each in case.added)
    commit = change.commit
    sides = (commit.parent, commit.id) if commit.parent else ("--root", "--no-commit-id", commit.id)
    rows = iter(change.repo.git.names("diff-tree", "-r", "-M", *PLAIN_DIFF, "--numstat", "-z", *sides))
    lines = {}
    for row in rows:
        added, removed, path = row.split("\t", 2)
        if not path:  # A rename, whose two names follow.
            _, path = next(rows), next(rows)
        lines[path] = 0 if added == "-" else int(added) + int(removed)
    if not case.in_commit:
        planting = place_plants(change, case)
        lines |= {path: planting.files[path].count(b"\n") for path in planting.outside_change}
    return sum(
        number
        for path, number in lines.items()
        if path in (case.shown or lines) and path not in case.hidden and not (hide_tests and is_test(path))
    )
