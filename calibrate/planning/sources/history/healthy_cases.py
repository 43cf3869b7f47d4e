"""`--healthy`: changes with no known bug, each like one of the buggy ones in size, area and age."""

import time
from bisect import bisect
from collections.abc import Sequence, Set
from datetime import UTC, datetime
from math import log
from typing import NamedTuple

from pydantic import TypeAdapter

from calibrate.git.history import Logged, sizes_of
from calibrate.history.code_version import code_version
from calibrate.history.healthy import LEAST_AGE, LaterFixes, could_be_healthy, waiting_time
from calibrate.history.pull_requests import PullRequests
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.cutting import Sizes, cut, source_lines, steps_between
from calibrate.schema.suite import Case
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.text import count
from mutants.eligibility import path_skip_reason

REVIEWS_FOR_ONE = 3
# For each that is wanted, this many changes on either side of a buggy one are looked at.
NEIGHBOURS = 100


class _Buggy(NamedTuple):
    lines: int
    position: int
    file: str


def healthy_cases(
    job: PlanJob,
    cases: Sequence[Case],
    old: Sequence[Case],
    history: PullRequests,
    ruled_out: Set[str],
    cache_file: CacheFile,
) -> list[Case]:
    """`old` are those of an extended suite. `ruled_out` holds the fixes that were found, and what was reverted."""
    buggy = [*cases, *(case for case in old if case.in_commit and case.plants)]
    wanted = len(buggy) // REVIEWS_FOR_ONE if job.options.healthy is None else job.options.healthy
    wanted -= len({case.commit for case in old if case.view == "healthy"} - {case.commit for case in cases})
    if wanted <= 0 or not cases:
        return []
    used = (case.commit for case in (*cases, *old) if not case.added)
    taken = {history.holding(each) for each in (*ruled_out, *used)}
    pool = [each for each in _old_enough(job, cases, history) if each.id not in taken]
    shapes = [
        case.model_dump_json(include={"commit", "added", "shown"}) + case.plants[0].file for case in cases
    ]
    inputs = (
        history.tip,
        [each.id for each in pool],
        sorted(ruled_out),
        shapes,
        job.paths,
        job.options.case_lines,
    )
    cache = ResultCache(
        cache_file, TypeAdapter(list[Case]), "healthy", code_version("calibrate.planning"), *inputs
    )
    found = cache.get_or_compute(str(wanted), lambda: _matched(job, cases, wanted, pool, history, ruled_out))
    if len(found) < wanted:
        job.listener.note(
            f"Found {count(len(found), 'healthy change')} of {wanted}. The others are too recent, change no source, "
            "or were touched by a later fix."
        )
    return found


def _old_enough(job: PlanJob, cases: Sequence[Case], history: PullRequests) -> list[Logged]:
    commits = history.commits
    lifetimes = [
        commits[plant.fixed_by].time - commits[case.commit].time
        for case in cases
        for plant in case.plants
        if case.view == "introducing" and plant.fixed_by in commits and plant.fixed_by
    ]
    latest = min(commits[history.tip].time - waiting_time(lifetimes), time.time() - LEAST_AGE)
    earliest = (
        datetime.combine(job.commits.since, datetime.min.time(), UTC).timestamp() if job.commits.since else 0
    )
    return [
        each
        for each in history.changes()
        if earliest <= each.time <= latest and could_be_healthy(each, history)
    ]


def _matched(
    job: PlanJob,
    cases: Sequence[Case],
    wanted: int,
    pool: Sequence[Logged],
    history: PullRequests,
    fixes: Set[str],
) -> list[Case]:
    targets, positions = _spread(job, cases, wanted, history), [history.position[each.id] for each in pool]
    places = (bisect(positions, target.position) for target in targets)
    nearby = [pool[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS] for at in places]
    sizes = sizes_of(job.repo, list({each.id: each for own in nearby for each in own}.values()))
    if not sizes:
        return []
    later, most_lines = (
        LaterFixes(job.repo, history, fixes, min(map(history.position.__getitem__, sizes)) - 1),
        job.options.case_lines,
    )
    found: list[Case] = []
    tried: set[str] = set()

    def own_files(change: Logged) -> list[str]:
        own = (
            path for path, lines in sizes[change.id].items() if 0 < lines <= most_lines and path.isprintable()
        )
        return [path for path in own if not path_skip_reason(path) and job.paths.allows(path)]

    for target, changes in zip(targets, nearby, strict=True):
        ranked = [
            (_unlikeness(target, sizes[each.id], path, most_lines), each.id, path)
            for each in changes
            for path in own_files(each)
        ]
        for _, commit, path in sorted(ranked):
            is_new = commit not in tried
            tried.add(commit)
            if is_new and later.spare(history.commits[commit]):
                title, shown = history.title(commit), cut(sizes[commit], [path], most_lines)
                found.append(
                    Case(
                        commit=commit,
                        subject=title.subject,
                        description=title.description,
                        view="healthy",
                        shown=shown,
                        plants=(),
                    )
                )
                break
    return found


def _spread(job: PlanJob, cases: Sequence[Case], wanted: int, history: PullRequests) -> list[_Buggy]:
    """Evenly over the sizes of the buggy reviews."""
    sizes = sizes_of(job.repo, [history.commits[case.commit] for case in cases if not case.added])

    def shape(case: Case) -> _Buggy:
        added = sum(each.last - each.first + 1 for each in case.added)
        lines = added or source_lines(sizes[case.commit], case.shown or None)
        return _Buggy(lines, history.position.get(case.commit, 0), case.plants[0].file)

    ordered = sorted(map(shape, cases))
    return [ordered[(2 * number + 1) * len(ordered) // (2 * wanted)] for number in range(wanted)]


def _unlikeness(target: _Buggy, sizes: Sizes, path: str, most_lines: int) -> float:
    """Another folder weighs as much as twice or half the size."""
    distance = min(steps_between(target.file, path), 2)
    return abs(log(min(source_lines(sizes), most_lines) / max(target.lines, 1), 2)) + distance / 2
