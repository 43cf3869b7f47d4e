"""From fixes to cases. A plan tries them all; `init` tries the newest in rounds, until it has enough."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibrate.history.bugs import bugs_of
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.proofs import Proofs
from calibrate.history.pull_requests import PullRequests
from calibrate.history.repeats import repeats_among
from calibrate.planning.job import PlanJob
from calibrate.planning.sources.history.pull_request_view import CANNOT_RUN, in_pull_requests
from calibrate.planning.sources.history.snapshot_view import in_snapshots
from calibrate.schema.suite import Case
from calibrate.store.result_cache import CacheFile
from calibrate.system.text import count
from mutants.catalogue import Selection

LEAST_ROUND = 8


class Shown(NamedTuple):
    cases: list[Case]
    stand_ins: list[Case]
    """Snapshots of the bugs whose pull requests could not be confirmed."""
    reasons: dict[str, str]
    """Why each other fix is dropped."""


def cases_of(
    job: PlanJob,
    fixes: Sequence[Fix],
    had: Sequence[Fix],
    history: PullRequests,
    versions: FileVersions,
    cache_file: CacheFile,
    proofs: Proofs | None,
) -> Shown:
    """`had` are the fixes of a suite that is extended, which a new one may repeat."""
    if proofs:
        proofs.expect(fixes)
    for tried, newly in _rounds(job, fixes):
        bugs, not_bugs = bugs_of(tried, proofs, versions, Selection(job.options.categories), job.labeller)
        repeated = repeats_among([*had, *(bug.fix for bug in bugs)]) - {fix.commit for fix in had}
        bugs = [bug for bug in bugs if bug.fix.commit not in repeated]
        if job.options.view == "snapshot":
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
        # An earlier plan has told of those that it could not prove, and they must not fail every later one.
        told = {each.commit for each in job.extension.suite.dropped} if job.extension else set()
        proofs.account_for([fix for fix in tried if fix.commit not in told])
    stand_ins: list[Case] = []
    if rescued:
        stand_ins, flaky = in_snapshots(job, rescued, versions, cache_file, proofs)
        shown = {bug.fix.commit for bug in rescued}
        not_shown = {commit: why for commit, why in not_shown.items() if commit not in shown} | flaky
    elif lost:
        job.listener.warn(
            f"Tests that do not run at older commits cost up to {count(len(lost), 'witnessed bug')}, whose pull "
            "requests could not be confirmed. A --model can confirm those, --view snapshot needs none, and "
            "docs/guides/proving.md has a --setup-cmd that installs each commit's own dependencies."
        )
    repeats = dict.fromkeys(sorted(repeated), "repeats another fix")
    untried = {fix.commit: "was not tried" for fix in fixes[: len(fixes) - len(tried)]}
    return Shown(cases, stand_ins, not_bugs | repeats | not_shown | untried)


def _rounds(job: PlanJob, fixes: Sequence[Fix]) -> Iterator[tuple[Sequence[Fix], Sequence[Fix]]]:
    """Ever more of the newest fixes, and which of those are new. What an earlier round found out is cached."""
    step = max(LEAST_ROUND, 2 * job.proof.jobs) if job.is_enough else len(fixes)
    for end in range(len(fixes), 0, -step) if fixes else [0]:
        start = max(0, end - step)
        yield fixes[start:], fixes[start:end]
