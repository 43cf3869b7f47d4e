"""About how many lines a review's diff will have, without building its checkout."""

from calibrate.checkout.planting import place_plants
from calibrate.git.change import Change
from calibrate.git.history import size_of
from calibrate.schema.suite import Case
from mutants.eligibility import is_test


def diff_size(change: Change, case: Case, hide_tests: bool) -> int:
    if case.added:
        return sum(each.last - each.first + 1 for each in case.added)
    lines = size_of(change.repo, change.commit.parent, change.commit.id)
    if not case.in_commit:
        planting = place_plants(change, case)
        lines |= {path: planting.files[path].count(b"\n") for path in planting.outside_change}
    return sum(
        number
        for path, number in lines.items()
        if path in (case.shown or lines) and path not in case.hidden and not (hide_tests and is_test(path))
    )
