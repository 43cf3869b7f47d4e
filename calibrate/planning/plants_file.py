"""`--plants-file`: reads the user's own plants, checks them and proves them."""

import posixpath
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from pydantic import ValidationError

from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.planning.job import PlanJob
from calibrate.planning.removed_lines import RemovedLines
from calibrate.proving.authored import prove_authored
from calibrate.proving.build_check import builder_for
from calibrate.proving.project_tests import project_tests
from calibrate.schema.authored import AuthoredPlant
from calibrate.schema.documents import problem_list, problems_of, read_json
from calibrate.schema.suite import Case, Suite
from mutants.apply import Drift, overlap
from mutants.authored import check_plant, make_plant
from mutants.catalogue import Selection
from mutants.languages import language_of
from mutants.plant import Exclusion, Plant, Witness

LIMIT_MB = 16


def read_plants_file(path: Path, change: Change) -> list[Plant]:
    """Every problem in the file is reported at once."""
    entries = read_json(path, "plants file", LIMIT_MB)
    if not isinstance(entries, list):
        hint = (
            " This looks like a suite: pass it with --suite."
            if isinstance(entries, dict) and "cases" in entries
            else ""
        )
        raise CalibrationError(
            "bad-input",
            f"The plants file {path} must be a JSON array of {{file, line, original, mutated}}.{hint}",
        )
    plants: dict[int, Plant] = {}
    problems = []
    for number, entry in enumerate(entries, 1):
        try:
            plants[number] = _plant_from(AuthoredPlant.model_validate(entry), change)
        except ValidationError as error:
            problems += [f"plant {number}: {problem}" for problem in problems_of(error)]
        except Drift as error:
            place = f"{entry['file']}:{entry['line']}: "
            problems.append(f"plant {number}: {place}{str(error).removeprefix(place)}")
    for file in dict.fromkeys(plant.file for plant in plants.values()):
        here = [(number, plant) for number, plant in plants.items() if plant.file == file]
        problems += [
            f"plants {first} and {second} overlap at {file}:{max(a.line, b.line)}; keep one, or join them"
            for (first, a), (second, b) in combinations(here, 2)
            if overlap(a, b)
        ]
    if problems:
        raise problem_list(f"The plants file {path} does not fit commit {change.commit.id[:12]}:", problems)
    return list(plants.values())


def _plant_from(entry: AuthoredPlant, change: Change) -> Plant:
    """Raises `Drift` when the entry does not fit the commit, or breaks its file's syntax."""
    path = posixpath.normpath(entry.file)
    if path not in change.entries:
        path = posixpath.normpath(entry.file.replace("\\", "/"))
    if path.startswith(("/", "../")):
        raise Drift("the path leaves the repository; give it from the repository's top")
    for folder in Path(path).parents:
        if folder.as_posix() in change.entries:
            raise Drift(f"{folder} is {change.unreadable_reason(folder.as_posix())}")
    if reason := change.unreadable_reason(path):
        raise Drift(f"the path is {reason}")
    plant = make_plant(
        path,
        change.read(path),
        line=entry.line,
        original=entry.original,
        mutated=entry.mutated,
        category=entry.category or "custom",
        defect=entry.defect or None,
        witness=Witness(**dict(entry.witness)) if entry.witness else None,
        operator="authored",
    )
    # Every witness fails on such a plant, and a compiler finds it without a reviewer.
    if (problem := check_plant(change.read(path), plant)) and problem.kind == "invalid":
        raise Drift(f"{problem.reason}. Fix `mutated`, with its indentation")
    return plant.model_copy(update={"severity": entry.severity})


def authored_suite(job: PlanJob, change: Change, written: list[Plant]) -> Suite:
    options, commit = job.options, change.commit
    selection = Selection(options.categories)
    wanted = [p for p in written if selection.allows(p.category, p.operator) and job.paths.allows(p.file)]
    exclusions: list[Exclusion] = []

    def kept(outcomes: Iterable[Plant | Exclusion]) -> list[Plant]:
        outcomes = list(outcomes)
        exclusions.extend(each for each in outcomes if isinstance(each, Exclusion))
        return [each for each in outcomes if isinstance(each, Plant)]

    with builder_for(job.proof, change, list({plant.file for plant in wanted})) as builder:
        wanted = kept(builder.together(kept(builder.checked(wanted)))) if builder else wanted
    proven = kept(prove_authored(job.proof, change, wanted))
    plants = list(map(RemovedLines(change).marked, kept(_checked(change, each) for each in proven)))

    bare = [plant for plant in plants if plant.proof != "witnessed"]
    with project_tests(job.proof, change, [(plant.file, plant.line) for plant in bare]) as prove:
        tried = dict(zip((plant.id for plant in bare), prove(bare), strict=True)) if prove else {}
    plants = kept(tried.get(plant.id, plant) for plant in plants)

    least = job.proof.options.require_proof
    for plant in [plant for plant in plants if not plant.meets(least)]:
        plants.remove(plant)
        reason = f"it is {plant.proof}, and --require-proof asks for {least}"
        exclusions.append(Exclusion(file=plant.file, line=plant.line, kind="weak-proof", reason=reason))
    if options.plants:
        plants.sort(key=lambda plant: (plant.category not in job.gated_categories, plant.fix_in_diff))
        plants = plants[: options.plants]
    cases = (Case(commit=commit.id, subject=commit.subject, plants=tuple(plants)),) if plants else ()
    return Suite(seed=options.seed, cases=cases, exclusions=tuple(exclusions))


def _checked(change: Change, plant: Plant) -> Plant | Exclusion:
    if plant.proof == "witnessed":  # A witness has run the code, which outranks any reading of it.
        return plant
    data = change.read(plant.file)
    return check_plant(data, plant) or language_of(plant.file).examine(data, plant)
