"""From a range of commits to the fixes among them. What each commit gave is kept."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from pydantic import TypeAdapter

from calibrate.git.blobs import Blobs
from calibrate.git.history import Logged, log, touched_by
from calibrate.git.repository import Repository
from calibrate.history.cache_key import READING, code_version
from calibrate.history.fix import Fix, NoCase, Proposal, read_fix, sources_and_tests
from calibrate.planning.commits import commit_range, selected_commits
from calibrate.planning.job import PlanJob
from calibrate.schema.suite import Dropped
from calibrate.settings.options import PlantOptions
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.listener import Listener
from calibrate.system.pool import on_all_cores

DEFAULT_COMMITS = 1000
MOST_BRANCH_COMMITS = 12
# Neighbouring commits share most of their code, and so most of the work of parsing it.
BATCH = 40

_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")

_Found = Fix | str | None
"""A fix, why it is none, or None for a merge that adds nothing to its commits."""


@dataclass(frozen=True)
class Mined:
    fixes: list[Fix]
    """Oldest first: no fix is an ancestor of an earlier one."""
    dropped: list[Dropped]


def mine(job: PlanJob, cache_file: CacheFile) -> Mined:
    witnessed = bool(job.proof.options.witness_cmd)
    return fixes_among(job.repo, proposals_in(_logged(job)), job.options, witnessed, cache_file, job.listener)


def fixes_among(
    repo: Repository,
    proposals: Sequence[Proposal],
    options: PlantOptions,
    witnessed: bool,
    cache_file: CacheFile,
    listener: Listener,
) -> Mined:
    cache = ResultCache[_Found](
        cache_file,
        TypeAdapter(_Found),
        "fix",
        code_version(*READING),
        options.include,
        options.exclude,
        witnessed,
    )
    verdicts = {_key(each): known[0] for each in proposals if (known := cache.get(_key(each)))}
    waiting = [each for each in proposals if _key(each) not in verdicts]
    batches = [waiting[start : start + BATCH] for start in range(0, len(waiting), BATCH)]
    work = partial(_read, repo, PlantOptions(include=options.include, exclude=options.exclude), witnessed)
    with (
        on_all_cores(work, batches) as results,
        listener.progress("Reading commits", len(waiting)) as advance,
    ):
        for found in results:
            cache.put(found)
            verdicts |= found
            advance(len(verdicts) - len(proposals) + len(waiting))
    reverted = {commit for each in proposals for commit in _REVERTS.findall(each.commit.message)}
    mined, seen = Mined([], []), set()
    for proposal in proposals:
        verdict = verdicts[_key(proposal)]
        if isinstance(verdict, Fix):
            first = verdict.hunks[0]
            change = (first.edit.file, first.unit.name, first.buggy, first.fixed)
            verdict = (
                "was reverted"
                if verdict.commit in reverted
                else "repeats another fix"
                if change in seen
                else verdict
            )
            seen.add(change)
        if isinstance(verdict, Fix):
            mined.fixes.append(verdict)
        elif verdict:
            mined.dropped.append(Dropped(commit=proposal.commit.id, reason=verdict))
    return mined


def _logged(job: PlanJob) -> list[Logged]:
    """Oldest first. Merges come along, and do not count towards --last."""
    since = job.commits.since
    limit = job.commits.last or (None if since or job.commits.commits else DEFAULT_COMMITS)
    bounds = commit_range(job)
    wanted = selected_commits(job, limit)
    logged = log(job.repo, bounds, [f"--max-count={3 * len(wanted)}"] if limit else [])
    plain = [index for index, each in enumerate(logged) if len(each.parents) < 2][: len(wanted)]
    start = datetime.combine(since, datetime.min.time(), UTC).timestamp() if since else 0
    return [each for each in reversed(logged[: plain[-1] + 1] if plain else logged) if each.time >= start]


def proposals_in(logged: Sequence[Logged]) -> list[Proposal]:
    by_id, children = {each.id: each for each in logged}, Counter(p for each in logged for p in each.parents)

    def branch(merge: Logged) -> tuple[Logged, ...]:
        """The commits that only this merge brings."""
        found: list[Logged] = []
        commit = by_id.get(merge.parents[1])
        while commit and children[commit.id] == 1 and commit.parents and len(found) <= MOST_BRANCH_COMMITS:
            found += [commit] if len(commit.parents) == 1 else []
            commit = by_id.get(commit.parents[0])
        return tuple(reversed(found)) if 2 <= len(found) <= MOST_BRANCH_COMMITS else ()

    proposals = (Proposal(each, branch(each) if len(each.parents) == 2 else ()) for each in logged)
    return [each for each in proposals if len(each.commit.parents) < 2 or each.branch]


def _key(proposal: Proposal) -> str:
    """A shallow clone's last commit has no parent until the clone is deepened."""
    return " ".join([proposal.commit.id, *proposal.commit.parents, *(each.id for each in proposal.branch)])


def _read(
    repo: Repository, options: PlantOptions, witnessed: bool, proposals: Sequence[Proposal]
) -> dict[str, _Found]:
    touched = touched_by(
        repo, list(dict.fromkeys(commit for each in proposals for commit in (each.commit, *each.branch)))
    )

    def is_whole(commit: Logged) -> bool:
        """Whether it changes both source and a test."""
        with suppress(NoCase):
            return all(sources_and_tests(blobs, touched[commit.id]))
        return True

    def verdict(proposal: Proposal) -> _Found:
        files = touched[proposal.commit.id]
        try:
            if proposal.branch and (any(map(is_whole, proposal.branch)) or not is_whole(proposal.commit)):
                return None
            return read_fix(blobs, proposal, files, options, witnessed)
        except NoCase as reason:
            return str(reason)

    with Blobs(repo) as blobs:
        return {_key(each): verdict(each) for each in proposals}
