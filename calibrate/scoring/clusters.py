"""Which plants stand or fall together, and so count as one group in an interval."""

from collections import Counter
from collections.abc import Callable, Iterable

from calibrate.schema.suite import Suite, View


def group_key(commits: Iterable[str]) -> Callable[[str, int, View | None], str]:
    """Plants are grouped by the change that showed them; within a run of one commit, by case.

    That change is the commit's own, except where past bugs are shown as new code: each such case shows other code.
    """
    several = len(set(commits)) > 1
    return lambda commit, case, view: commit if several and view in (None, "introducing") else f"case {case}"


def group_sizes(suite: Suite) -> list[int]:
    key = group_key(case.commit for case in suite.cases)
    keys = (
        key(case.commit, index, case.shown_as) for index, case in enumerate(suite.cases) for _ in case.plants
    )
    return list(Counter(keys).values())
