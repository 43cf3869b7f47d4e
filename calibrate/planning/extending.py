"""`--extend`: a suite keeps all that it has, and gains the bugs of the commits made since."""

from dataclasses import replace
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.planning.commits import NOTHING_TO_PLANT, commit_range
from calibrate.planning.job import Extension, PlanJob
from calibrate.planning.saved_suite import require_commits
from calibrate.planning.sources import SOURCES
from calibrate.schema.loader import load_versioned
from calibrate.schema.suite import Case, Suite

_ALL_COMMITS = 100_000


def extending(job: PlanJob, path: Path) -> PlanJob:
    """The job of planning only what is new, in the way that the suite was planned."""
    suite = load_versioned(Suite, job.repo.cwd / path, "suite")
    if suite.part:
        raise CalibrationError(
            "usage",
            f"{path} is one part of a split, and new bugs could give the other part away. Extend the whole suite, "
            "and split that.",
        )
    if suite.benchmark:
        raise CalibrationError(
            "usage",
            f"This suite is of {suite.benchmark.name}, and not of your commits. For more of it, `import` it again.",
        )
    require_commits(job.repo, suite)
    if not job.proof.options.witness_cmd and any(plant.proof == "witnessed" for plant in suite.plants):
        job.listener.note("Tests proved this suite's bugs. Pass --witness-cmd to prove the new ones too.")
    like_suite = {
        name: value for name, value in _manner(suite).items() if name not in job.options.model_fields_set
    }
    new = _commits_since(job, suite)
    is_bounded = job.commits.many_commits or job.commits.since
    return replace(
        job,
        options=job.options.model_copy(update=like_suite),
        commits=job.commits if is_bounded else job.commits.model_copy(update={"last": _ALL_COMMITS}),
        extension=Extension(suite, new, new | _passed_over(job, suite)),
    )


def _manner(suite: Suite) -> dict[str, object]:
    sources = tuple(dict.fromkeys(plant.source for plant in suite.plants if plant.source in SOURCES))
    if not any(plant.in_commit for plant in suite.plants):
        return {"seed": suite.seed, **({"source": sources} if sources else {})}
    # Generated bugs only fill up a suite of past ones. More of them would cost a review for every new commit.
    views = {case.view for case in suite.cases}
    is_snapshots = "introducing" not in views and not views.isdisjoint(("snapshot", "function"))
    return {
        "seed": suite.seed,
        "source": ("history",),
        "view": "snapshot" if is_snapshots else "pull-request",
    }


def _commits_since(job: PlanJob, suite: Suite) -> frozenset[str]:
    """A suite names every commit that it looked at, as a case, a fix or a dropped one."""
    seen = {*(case.commit for case in suite.cases), *(each.commit for each in suite.dropped), *suite.fixes}
    asked = "".join(f"^{commit}\n" for commit in sorted(seen) if commit.isalnum())
    tip = commit_range(job)
    listed = job.repo.git(
        "rev-list", "--ignore-missing", "--stdin", "--end-of-options", tip, "--", stdin=asked.encode()
    )
    return frozenset(listed.decode().split())


def _passed_over(job: PlanJob, suite: Suite) -> set[str]:
    """Since the oldest commit that was searched for past bugs: those that a narrower plan or a fault left open."""
    searched = [each for each in suite.dropped if each.reason != NOTHING_TO_PLANT]
    read = suite.fixes | {each.commit for each in searched}
    settled = suite.fixes | {each.commit for each in searched if not each.retry}
    listed = job.repo.git.text(
        "rev-list", "--date-order", "--end-of-options", commit_range(job), "--"
    ).split()
    oldest = max((index for index, commit in enumerate(listed) if commit in read), default=-1)
    return set(listed[: oldest + 1]) - settled


def extended(old: Suite, new: Suite) -> Suite:
    """Old cases stay in their order. Pure."""
    cases = list(old.cases)
    for case in new.cases:
        _add(cases, case)
    again = new.fixes | {each.commit for each in new.dropped}
    dropped = [each for each in old.dropped if each.commit not in again]
    return Suite(
        seed=old.seed,
        cases=tuple(cases),
        planter=old.planter or new.planter,
        commits_seen=old.commits_seen + new.commits_seen - (len(old.dropped) - len(dropped)),
        dropped=(*dropped, *new.dropped),
        exclusions=tuple(dict.fromkeys((*old.exclusions, *new.exclusions))),
        skipped=tuple(dict.fromkeys((*old.skipped, *new.skipped))),
    )


def _add(cases: list[Case], new: Case) -> None:
    """Bugs with one origin share a review, and a change that turns out to hold a bug is healthy no more."""
    for index, case in enumerate(cases if new.view == "introducing" else ()):
        if case.commit == new.commit and case.view == "healthy":
            cases[index] = new
            return
        if case.model_copy(update={"plants": new.plants}) == new:
            cases[index] = case.model_copy(update={"plants": (*case.plants, *new.plants)})
            return
    cases.append(new)
