"""Plans over many commits."""

from collections.abc import Callable, Sequence

from calibrate.errors import CalibrationError, CommitError
from calibrate.git.change import Change
from calibrate.planning.job import PlanJob
from calibrate.schema.suite import Dropped, Suite
from calibrate.settings.options import DEFAULT_PLANTS
from calibrate.system.text import tail
from mutants.plant import Plant

NOTHING_TO_PLANT = "nothing to plant"

CommitPlanner = Callable[[Change, Sequence[Plant]], Suite]
"""Plans one commit, given the plants chosen so far."""


def commit_range(job: PlanJob) -> str:
    """As `git log` takes it."""
    given = job.commits.commits
    if given and ".." not in given:
        raise CalibrationError(
            "usage", f"--commits takes a range, such as {given}..HEAD. For one, use --commit."
        )
    return given or job.repo.commit(job.options.commit).id


def selected_commits(job: PlanJob, most: int | None) -> list[str]:
    """Newest first. Merges are left out, since the commits that they bring are there already."""
    bounds, limit = commit_range(job), [f"--max-count={most}"] if most else []
    code, out, err = job.repo.git.attempt("rev-list", "--no-merges", *limit, "--end-of-options", bounds, "--")
    if code != 0 or not out:
        raise CalibrationError(
            "git", f"`{bounds}` holds no commits. Check it with `git log {bounds}`.\n{tail(err)}".rstrip()
        )
    return out.decode().split()


def _over_commits(job: PlanJob, planner: CommitPlanner) -> Suite:
    commits = selected_commits(job, job.commits.last)
    commits = [each for each in commits if not job.extension or each in job.extension.new_commits]
    parts: list[Suite] = []
    dropped: list[Dropped] = []
    faults: list[CalibrationError] = []
    with job.listener.progress("Planning commits", len(commits)) as advance:
        for done, commit in enumerate(commits, 1):
            try:
                parts.append(planner(job.changes[commit], [plant for part in parts for plant in part.plants]))
            except CommitError as fault:
                faults.append(fault)
                dropped.append(Dropped(commit=commit, reason=fault.summary))
            else:
                dropped += [] if parts[-1].cases else [Dropped(commit=commit, reason=NOTHING_TO_PLANT)]
            advance(done)
    if faults and not any(part.cases or part.exclusions for part in parts):
        raise faults[0]
    if faults:
        job.listener.warn(
            f"{len(faults)} of {len(commits)} commits were dropped. The first: {faults[0].message}"
        )
    return Suite(
        seed=job.options.seed,
        cases=tuple(case for part in parts for case in part.cases),
        commits_seen=len(commits),
        dropped=tuple(dropped),
        exclusions=tuple(dict.fromkeys(each for part in parts for each in part.exclusions)),
        skipped=tuple(dict.fromkeys(each for part in parts for each in part.skipped)),
    )


def over_selection(job: PlanJob, planner: CommitPlanner) -> Suite:
    if job.commits.since and len(set(job.options.source)) == 1:
        raise CalibrationError(
            "usage", "--since chooses past bugs. Add --source history, or use --last or --commits."
        )
    options = job.options
    if job.commits.many_commits:
        return _over_commits(job, planner)
    suite = planner(job.changes[options.commit], ())
    if 0 < len(suite.plants) < (wanted := job.commits.rounds * (options.plants or DEFAULT_PLANTS)):
        job.listener.note(f"Only {len(suite.plants)} of {wanted} plants fit in this change.")
    return suite
