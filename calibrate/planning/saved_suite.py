"""`--suite`: replays a saved suite. No operator runs, so later versions of them cannot change it."""

from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.planning.bug_decisions import obeying
from calibrate.planning.job import PlanJob
from calibrate.schema.documents import problem_list
from calibrate.schema.loader import load_versioned
from calibrate.schema.suite import Suite
from calibrate.settings.options import flag_name
from calibrate.system.text import count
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
    suite = load_versioned(Suite, job.repo.cwd / path, "suite")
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
    return suite.model_copy(update={"cases": kept if any(case.plants for case in kept) else ()})


def _require_whole_plants(suite: Suite, path: Path) -> None:
    """Only a plant's first edit is ever applied, so the judge would be told of a bug that is partly absent."""
    if split := [plant for plant in suite.plants if plant.also and not plant.in_commit]:
        raise problem_list(
            f"In the suite {path}, `also` stands on a plant that is no past bug (`history`). Join its edits "
            "into one run of lines, or make each a plant:",
            [f"plant {plant.id} at {plant.file}:{plant.line}" for plant in split],
        )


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
