"""Turns the repository's fixed bugs into few reviews."""

from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial

from pydantic import TypeAdapter

from calibrate.errors import CalibrationError
from calibrate.git.blobs import Blobs
from calibrate.git.history import Logged, log
from calibrate.history.bugs import bugs_of
from calibrate.history.code_version import code_version
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.mining import candidates_in, fixes_among
from calibrate.history.proofs import Proofs
from calibrate.history.pull_requests import PullRequests
from calibrate.history.repeats import is_undone, repeats_among, reverted_in
from calibrate.planning.commits import commit_range, selected_commits
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.healthy_cases import healthy_cases
from calibrate.planning.sources.history.pull_request_view import CANNOT_RUN, in_pull_requests
from calibrate.planning.sources.history.snapshot_view import in_snapshots
from calibrate.schema.suite import Dropped, Suite
from calibrate.store.result_cache import CacheFile, ResultCache, open_cache_file
from calibrate.system.text import count
from mutants.catalogue import Selection

DEFAULT_COMMITS = 1000
MOST_HISTORY = 100_000
# For a search that ends once it has enough: the commits to read in turn, and the fixes that make more reading needless.
WINDOWS, PLENTY_OF_FIXES = (100, 300), 60
LEAST_ROUND = 8


def past_bugs(job: PlanJob) -> Suite:
    options, witnessed = job.options, bool(job.proof.options.witness_cmd)
    if job.proof.options.require_proof and not witnessed:
        raise CalibrationError("usage", "Only your tests can prove a past bug: add --witness-cmd pytest.")
    with open_cache_file(job.store.history, fresh=options.fresh) as cache_file, ExitStack() as stack:
        logged = _logged(job)
        history = _history(job, logged)
        old = job.extension.suite if job.extension else Suite(cases=())
        old_fixes = old.fixes
        wanted = {*job.extension.new_commits, *old_fixes} if job.extension else None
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
        if proofs:
            proofs.expect(fixes)
        for tried, newly in _rounds(job, fixes):
            bugs, not_bugs = bugs_of(tried, proofs, versions, Selection(options.categories), job.labeller)
            repeated = repeats_among([*had, *(bug.fix for bug in bugs)]) - old_fixes
            repeats = dict.fromkeys(sorted(repeated), "repeats another fix")
            bugs = [bug for bug in bugs if bug.fix.commit not in repeats]
            if options.view == "snapshot":
                cases, not_shown = in_snapshots(job, bugs, versions, cache_file, proofs)
            else:
                cases, not_shown = in_pull_requests(job, bugs, history, versions, cache_file, proofs)
            placed = sum(len(case.plants) for case in cases)
            lost = [bug for bug in bugs if not_shown.get(bug.fix.commit, "").endswith(CANNOT_RUN)]
            # A first suite would otherwise be mostly operator plants, which say less than real bugs in any view.
            rescued = lost if job.is_enough and len(lost) > placed else []
            if job.is_enough and job.is_enough(len(tried), placed + len(rescued)):
                break
            # Where a whole round cannot run, a service is down, or the commits are too old from here on.
            if proofs and proofs.cannot_run(newly):
                break
        if proofs:
            proofs.account_for(tried)
        if lost and not rescued:
            job.listener.warn(
                f"Tests that do not run at older commits cost up to {count(len(lost), 'witnessed bug')}, whose pull "
                "requests could not be confirmed. A --model can confirm those, --view snapshot needs none, and "
                "docs/guides/proving.md has a --setup-cmd that installs each commit's own dependencies."
            )
        untried = {fix.commit: "was not tried" for fix in fixes[: len(fixes) - len(tried)]}
        ruled_out = reverted | old_fixes | {fix.commit for fix in found}
        healthy = healthy_cases(job, cases, old.cases, history, ruled_out, cache_file)
        if rescued:
            snapshots, flaky = in_snapshots(job, rescued, versions, cache_file, proofs)
            shown = {bug.fix.commit for bug in rescued}
            not_shown = {commit: why for commit, why in not_shown.items() if commit not in shown} | flaky
            cases = [*cases, *snapshots]
    # Mixed, so that not even the order of the reviews tells which is which.
    cases = sorted([*cases, *healthy], key=lambda case: history.position.get(case.commit, 0))
    reasons = not_fixes | taken_back | not_bugs | repeats | not_shown | untried
    return Suite(
        seed=options.seed,
        cases=tuple(cases),
        commits_seen=len(found) + len(not_fixes),
        dropped=tuple(Dropped(commit=commit, reason=reason) for commit, reason in reasons.items()),
    )


def _rounds(job: PlanJob, fixes: Sequence[Fix]) -> Iterator[tuple[Sequence[Fix], Sequence[Fix]]]:
    """Ever more of the newest fixes, and which of those are new. What an earlier round found out is cached."""
    step = max(LEAST_ROUND, 2 * job.proof.jobs) if job.is_enough else len(fixes)
    for end in range(len(fixes), 0, -step) if fixes else [0]:
        start = max(0, end - step)
        yield fixes[start:], fixes[start:end]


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
