"""The plants of a plants file, checked and proven."""

from calibrate.context import Context
from calibrate.git.change import Change
from calibrate.planning.sources import is_wanted
from calibrate.proving.authored import prove_authored
from calibrate.proving.project_tests import project_tests
from calibrate.suite import Case, Suite
from mutants.authored import check_plant
from mutants.catalogue import Selection
from mutants.plant import Exclusion, Plant


def authored(context: Context, change: Change, written: list[Plant]) -> Suite:
    options, commit = context.options, change.commit
    selection = Selection(options.categories)
    wanted = [p for p in written if selection.allows(p.category, p.operator) and is_wanted(options, p.file)]
    outcomes = [
        _checked(context, change, each) if isinstance(each, Plant) else each
        for each in prove_authored(context, change, wanted)
    ]
    plants = [each for each in outcomes if isinstance(each, Plant)]
    exclusions = [each for each in outcomes if isinstance(each, Exclusion)]

    bare = [plant for plant in plants if plant.proof != "witnessed"]
    with project_tests(context, change, [(plant.file, plant.line) for plant in bare]) as prove:
        proven = {plant.id: plant for plant in prove(bare)} if prove else {}
    plants = [proven.get(plant.id, plant) for plant in plants]

    least = options.require_proof
    for plant in [plant for plant in plants if not plant.meets(least)]:
        plants.remove(plant)
        reason = f"it is {plant.proof}, and --require-proof asks for {least}"
        exclusions.append(Exclusion(file=plant.file, line=plant.line, kind="weak-proof", reason=reason))
    if options.plants:
        plants = sorted(plants, key=lambda plant: plant.category not in options.named_categories)[
            : options.plants
        ]
    cases = (Case(commit=commit.id, subject=commit.subject, plants=tuple(plants)),) if plants else ()
    return Suite(seed=options.seed, cases=cases, exclusions=tuple(exclusions))


def _checked(context: Context, change: Change, plant: Plant) -> Plant | Exclusion:
    from mutants.worlds import examine

    data = change.read(plant.file)
    problem = check_plant(data, plant)
    if problem and problem.kind == "invalid":
        context.listener.warn(f"The plant at {plant.file}:{plant.line} is easy to see: {problem.reason}")
        return plant
    # A witness has run the code, which outranks any reading of it.
    return plant if plant.proof == "witnessed" else problem or examine(data, plant)
