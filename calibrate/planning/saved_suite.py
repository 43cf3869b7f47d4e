"""`--suite`: replays a saved suite. No operator runs, so later versions of them cannot change it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.git.change import Changes, Shown
from calibrate.git.clones import Found, Missing, Wanted
from calibrate.git.repository import Repository
from calibrate.planning.bug_decisions import obeying
from calibrate.planning.job import PlanJob
from calibrate.schema.documents import problem_list
from calibrate.schema.loader import load_versioned
from calibrate.schema.suite import Case, Suite
from calibrate.settings.options import flag_name
from calibrate.system.listener import Listener
from calibrate.system.text import clip, count
from mutants.catalogue import Selection
from mutants.plant import Plant

_PLANNING_ONLY = (
    "extend",
    "view",
    "healthy",
    "plants",
    "scope",
    "files",
    "seed",
    "rounds",
    "witness_cmd",
    "build_cmd",
    "source",
)


def saved_suite(job: PlanJob, path: Path) -> Suite:
    options = job.options
    suite = load_versioned(Suite, job.changes.folder.cwd / path, "suite")
    _require_whole_plants(suite, path)
    # Before the filters, which go by the category.
    suite = obeying(suite, job.decisions, job.listener)
    given = {name for group in (options, job.commits, job.proof.options) for name in group.model_fields_set}
    if unused := [f"--{flag_name(name)}" for name in _PLANNING_ONLY if name in given]:
        job.listener.note(f"A suite's plants are frozen, so {', '.join(unused)} has no effect.")
    selection = Selection(options.categories, options.operators)

    def wanted(plant: Plant) -> bool:
        proven = plant.meets(job.proof.options.require_proof)
        return proven and selection.allows(plant.category, plant.operator) and job.paths.allows(plant.file)

    cases = (case.model_copy(update={"plants": tuple(filter(wanted, case.plants))}) for case in suite.cases)
    kept = tuple(case for case in cases if case.plants or case.view == "healthy")
    kept = _without_gone(kept, job.changes, job.listener)
    return suite.model_copy(update={"cases": kept if any(case.plants for case in kept) else ()})


def _require_whole_plants(suite: Suite, path: Path) -> None:
    """Only a plant's first edit is ever applied, so the judge would be told of a bug that is partly absent."""
    if split := [plant for plant in suite.plants if plant.also and not plant.in_commit]:
        raise problem_list(
            f"In the suite {path}, `also` stands on a plant that is no past bug (`history`). Join its edits "
            "into one run of lines, or make each a plant:",
            [f"plant {plant.id} at {plant.file}:{plant.line}" for plant in split],
        )


def _fetched(changes: Changes, shown: Sequence[Shown], listener: Listener) -> dict[Wanted, Found]:
    wanted = [Wanted(each.pull_request, each.commit) for each in shown if each.pull_request]
    return changes.clones.fetch(wanted, listener) if wanted else {}


def _without_gone(cases: tuple[Case, ...], changes: Changes, listener: Listener) -> tuple[Case, ...]:
    """A pull request that can no longer be had is no miss."""
    found = _fetched(changes, cases, listener)
    if not (said := describe_missing(found)):
        return cases
    here = tuple(
        case
        for case in cases
        if case.pull_request and isinstance(found[Wanted(case.pull_request, case.commit)], str)
    )
    if not here:
        raise _unreachable(said)
    listener.warn(f"{said} They are left out, and their bugs are no misses.")
    return here


def describe_missing(found: Mapping[Wanted, Found]) -> str | None:
    missing = {each: why for each, why in found.items() if isinstance(why, Missing)}
    names = defaultdict(list)
    for each, why in missing.items():
        names[why.reason].append(str(each.pull_request))
    listed = "; ".join(f"{clip(', '.join(own), 300)} ({reason})" for reason, own in names.items())
    said = next((f" git said: {why.said.rstrip('.')}." for why in missing.values() if why.said), "")
    return (
        f"{len(missing)} of {count(len(found), 'pull request')} cannot be had: {listed}.{said}"
        if missing
        else None
    )


def require_pull_requests(changes: Changes, shown: Sequence[Shown], listener: Listener) -> None:
    """For a run that has begun, and so cannot leave any out."""
    if said := describe_missing(_fetched(changes, shown, listener)):
        raise _unreachable(said)


def _unreachable(said: str) -> CalibrationError:
    return CalibrationError("git", f"{said} Check the network, or name the clones' folder with --repos.")


def require_commits(repo: Repository, suite: Suite) -> None:
    commits = list(dict.fromkeys(case.commit for case in suite.cases))
    asked = "".join(f"{commit}^{{commit}}\n" for commit in commits).encode()
    answers = repo.git("cat-file", "--batch-check", stdin=asked).splitlines()
    if missing := [
        commit for commit, answer in zip(commits, answers, strict=True) if b" commit " not in answer
    ]:
        raise CalibrationError(
            "git",
            f"This clone lacks {count(len(missing), 'commit')} of the suite: {', '.join(missing)}.\nFetch the whole "
            "history (`git fetch --unshallow`; in CI, `fetch-depth: 0`). If it was rewritten, plan a new suite.",
        )
