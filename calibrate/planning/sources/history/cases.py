"""Turns the repository's fixed bugs into few reviews."""

from collections.abc import Sequence, Set
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial

from pydantic import TypeAdapter

from calibrate.errors import CalibrationError
from calibrate.git.blobs import Blobs
from calibrate.git.history import Logged, log
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.mining import candidates_in, fixes_among
from calibrate.history.proofs import Proofs
from calibrate.history.pull_requests import PullRequests
from calibrate.history.repeats import is_undone, reverted_in
from calibrate.planning.commits import commit_range, selected_commits
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.healthy_cases import healthy_cases
from calibrate.planning.sources.history.search import cases_of
from calibrate.schema.suite import Dropped, Suite
from calibrate.store.result_cache import CacheFile, ResultCache, open_cache_file

DEFAULT_COMMITS = 1000
MOST_HISTORY = 100_000
# For a search that ends once it has enough: the commits to read in turn, and the fixes that make more reading needless.
WINDOWS, PLENTY_OF_FIXES = (100, 300), 60


def past_bugs(job: PlanJob) -> Suite:
    options, witnessed = job.options, bool(job.proof.options.witness_cmd)
    if job.proof.options.require_proof and not witnessed:
        raise CalibrationError("usage", "Only your tests can prove a past bug: add --witness-cmd pytest.")
    with open_cache_file(job.store.history, fresh=options.fresh) as cache_file, ExitStack() as stack:
        logged = _logged(job)
        history = _history(job, logged)
        old = job.extension.suite if job.extension else Suite(cases=())
        old_fixes = old.fixes
        wanted = {*job.extension.unread, *old_fixes} if job.extension else None
        candidates = [each for each in candidates_in(logged) if wanted is None or each.commit.id in wanted]
        for reach in (*(WINDOWS if job.is_enough else ()), len(candidates)):
            read = candidates[-reach:]
            found, not_fixes = fixes_among(job.repo, read, job.paths, witnessed, cache_file, job.listener)
            if len(found) >= PLENTY_OF_FIXES:
                break
        # The fixes that the suite has are read only to see which new ones repeat them.
        had = [fix for fix in found if fix.commit in old_fixes]
        found = [fix for fix in found if fix.commit not in old_fixes]
        not_fixes = {commit: reason for commit, reason in not_fixes.items() if commit not in old_fixes}
        versions = FileVersions(stack.enter_context(Blobs(job.repo)))
        reverted = reverted_in(history)
        fixes, taken_back = _standing(found, reverted, history.tip, versions, cache_file)
        proofs = stack.enter_context(Proofs(job.proof, versions, cache_file)) if witnessed else None
        shown = cases_of(job, fixes, had, history, versions, cache_file, proofs)
        in_doubt = {fix.commit for fix in fixes if proofs and proofs.is_in_doubt(fix)}
        ruled_out = reverted | old_fixes | {fix.commit for fix in found}
        healthy = healthy_cases(job, shown.cases, old.cases, history, ruled_out, cache_file)
    # Mixed, so that not even the order of the reviews tells which is which.
    cases = sorted(
        [*shown.cases, *shown.stand_ins, *healthy], key=lambda case: history.position.get(case.commit, 0)
    )
    reasons = not_fixes | taken_back | shown.reasons
    return Suite(
        seed=options.seed,
        cases=tuple(cases),
        commits_seen=len(found) + len(not_fixes),
        dropped=tuple(
            Dropped(
                commit=commit, reason=reason, retry=commit in in_doubt or reason.startswith("left out by --")
            )
            for commit, reason in reasons.items()
        ),
    )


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


def _history(job: PlanJob, logged: Sequence[Logged]) -> PullRequests:
    """Up to HEAD where that is later: what came after the chosen commits may have reverted or fixed them."""
    last = logged[-1].id if logged else "HEAD"
    is_earlier = job.repo.git.attempt("merge-base", "--is-ancestor", last, "HEAD").code == 0
    return PullRequests(log(job.repo, "HEAD" if is_earlier else last, [f"--max-count={MOST_HISTORY}"]))


def _standing(
    fixes: Sequence[Fix], reverted: Set[str], tip: str, versions: FileVersions, cache_file: CacheFile
) -> tuple[list[Fix], dict[str, str]]:
    """The fixes that were not taken back, and why each other is dropped."""
    undone = ResultCache(cache_file, TypeAdapter(bool), "undone", code_version(), tip)
    gone = [
        fix.commit
        for fix in fixes
        if fix.commit in reverted or undone.get_or_compute(fix.commit, partial(is_undone, fix, versions, tip))
    ]
    return [fix for fix in fixes if fix.commit not in gone], dict.fromkeys(gone, "was reverted")
