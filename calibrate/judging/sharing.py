"""Puts questions in the order that lets a provider read their common start from its prompt cache."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from calibrate.system.listener import Listener
from calibrate.system.pool import each_once

Item = TypeVar("Item", bound=Hashable)
Result = TypeVar("Result")

# A provider keeps a start for some minutes, so the rest of a group must not come long after its first.
_GROUPS_A_JOB = 4


def each_by_start(
    work: Callable[[Item, bool], Result],
    items: Iterable[Item],
    start_of: Callable[[Item], Hashable],
    jobs: int,
    listener: Listener,
    label: str,
) -> dict[Item, Result]:
    """`work` is told whether the start is shared, since caching one that is not costs extra.

    A start is in the cache only once a call with it has been answered, so the rest of a group wait for its first.
    """
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in dict.fromkeys(items):
        groups[start_of(item)].append(item)
    answered = {start: threading.Event() for start in groups}

    def in_turn(item: Item) -> Result:
        start = start_of(item)
        if item != groups[start][0]:
            answered[start].wait()
        try:
            return work(item, len(groups[start]) > 1)
        finally:
            answered[start].set()

    order, listed, size = list[Item](), list(groups.values()), _GROUPS_A_JOB * jobs
    for wave in (listed[first : first + size] for first in range(0, len(listed), size)):
        order += [group[0] for group in wave] + [item for group in wave for item in group[1:]]
    return each_once(in_turn, order, jobs, listener, label)
