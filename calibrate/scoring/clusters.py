"""Which plants stand or fall together, and so count as one group in an interval."""

from collections import Counter
from collections.abc import Sequence

from calibrate.schema.review import ReviewInfo
from calibrate.schema.suite import Suite, View
from mutants.plant import BugSeverity

Groups = dict[int, str]
"""By case, the name of its group."""


def groups_of(reviews: Sequence[ReviewInfo]) -> Groups:
    return group_cases({review.case: (review.commit, review.view) for review in reviews})


def suite_groups(suite: Suite) -> Groups:
    return group_cases({index: (case.commit, case.view) for index, case in enumerate(suite.cases)})


def group_sizes(suite: Suite, least: BugSeverity = "medium") -> list[int]:
    """Of the bugs that count."""
    groups = suite_groups(suite)
    counted = (
        index for index, case in enumerate(suite.cases) for plant in case.plants if plant.counts(least)
    )
    return list(Counter(groups[index] for index in counted).values())


def group_cases(cases: dict[int, tuple[str, View | None]]) -> Groups:
    """Plants are grouped by the change that showed them; within a run of one commit, by case.

    That change is the commit's own, except where past bugs are shown as new code: each such case shows other code.
    """
    several = len({commit for commit, _ in cases.values()}) > 1
    return {
        case: commit if several and view in (None, "introducing", "healthy") else f"case {case}"
        for case, (commit, view) in cases.items()
    }
