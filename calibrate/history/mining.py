"""Finds the fixes among commits. The verdict on each commit is cached."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pydantic import TypeAdapter

from calibrate.git.blobs import Blobs
from calibrate.git.history import Logged, touched_by
from calibrate.git.path_filter import PathFilter
from calibrate.git.repository import Repository
from calibrate.history.code_version import code_version
from calibrate.history.commit_message import names_an_advisory
from calibrate.history.filters import Rejected, read_fix, sources_and_tests
from calibrate.history.fix import Fix, FixCandidate
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.listener import Listener
from calibrate.system.pool import on_all_cores

MOST_BRANCH_COMMITS = 12
# Neighbouring commits share most of their code, and so most of the work of parsing it.
BATCH = 40

_Verdict = Fix | str | None
"""A fix, why it is none, or None for a merge that adds nothing to its commits."""


def fixes_among(
    repo: Repository,
    candidates: Sequence[FixCandidate],
    paths: PathFilter,
    witnessed: bool,
    cache_file: CacheFile,
    listener: Listener,
) -> tuple[list[Fix], dict[str, str]]:
    """The fixes, in the order given, and why each other commit is dropped."""
    cache = ResultCache[_Verdict](cache_file, TypeAdapter(_Verdict), "fix", code_version(), paths, witnessed)
    verdicts = {_key(each): known[0] for each in candidates if (known := cache.get(_key(each)))}
    waiting = [each for each in candidates if _key(each) not in verdicts]
    batches = [waiting[start : start + BATCH] for start in range(0, len(waiting), BATCH)]
    work = partial(_read, repo, paths, witnessed)
    with (
        on_all_cores(work, batches) as results,
        listener.progress("Reading commits", len(waiting)) as advance,
    ):
        for found in results:
            cache.put(found)
            verdicts |= found
            advance(len(verdicts) - len(candidates) + len(waiting))
    by_commit = {each.commit.id: verdicts[_key(each)] for each in candidates}
    fixes = [each for each in by_commit.values() if isinstance(each, Fix)]
    return fixes, {commit: each for commit, each in by_commit.items() if isinstance(each, str)}


def candidates_in(logged: Sequence[Logged]) -> list[FixCandidate]:
    by_id, children = {each.id: each for each in logged}, Counter(p for each in logged for p in each.parents)

    def branch(merge: Logged) -> tuple[Logged, ...]:
        """The commits that only this merge brings."""
        found: list[Logged] = []
        commit = by_id.get(merge.parents[1])
        while commit and children[commit.id] == 1 and commit.parents and len(found) <= MOST_BRANCH_COMMITS:
            found += [commit] if len(commit.parents) == 1 else []
            commit = by_id.get(commit.parents[0])
        return tuple(reversed(found)) if 2 <= len(found) <= MOST_BRANCH_COMMITS else ()

    # A merge of one commit is no candidate, so that commit must carry what the merge says.
    advisories = {each.id for each in logged if names_an_advisory(each.message)}
    advisories |= {parent for each in advisories for parent in by_id[each].parents[1:]}
    advisories |= {
        one.id for each in logged if each.id in advisories and each.parents[1:] for one in branch(each)
    }
    candidates = (
        FixCandidate(each, branch(each) if len(each.parents) == 2 else (), each.id in advisories)
        for each in logged
    )
    return [each for each in candidates if len(each.commit.parents) < 2 or each.branch]


def _key(candidate: FixCandidate) -> str:
    """A shallow clone's last commit has no parent until the clone is deepened."""
    ids = [candidate.commit.id, *candidate.commit.parents, *(each.id for each in candidate.branch)]
    return " ".join([*ids, str(candidate.is_advisory)])


def _read(
    repo: Repository, paths: PathFilter, witnessed: bool, candidates: Sequence[FixCandidate]
) -> dict[str, _Verdict]:
    touched = touched_by(
        repo, list(dict.fromkeys(commit for each in candidates for commit in (each.commit, *each.branch)))
    )

    def is_whole(commit: Logged) -> bool:
        """Whether it changes both source and a test."""
        with suppress(Rejected):
            return all(sources_and_tests(blobs, touched[commit.id]))
        return True

    def verdict(candidate: FixCandidate) -> _Verdict:
        files = touched[candidate.commit.id]
        try:
            if candidate.branch and (any(map(is_whole, candidate.branch)) or not is_whole(candidate.commit)):
                return None
            return read_fix(blobs, candidate, files, paths, witnessed)
        except Rejected as reason:
            return str(reason)

    with Blobs(repo) as blobs:
        return {_key(each): verdict(each) for each in candidates}
