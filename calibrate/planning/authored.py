"""The plants of a plants file, checked and proven."""

from collections.abc import Iterable

from calibrate.git.change import Change
from calibrate.planning.job import PlanJob
from calibrate.planning.removed import RemovedLines
from calibrate.proving.authored import prove_authored
from calibrate.proving.building import builder_for
from calibrate.proving.project_tests import project_tests
from calibrate.schema.suite import Case, Suite
from mutants.authored import check_plant
from mutants.catalogue import Selection
from mutants.languages import language_of
from mutants.plant import Exclusion, Plant


def authored(job: PlanJob, change: Change, written: list[Plant]) -> Suite:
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
