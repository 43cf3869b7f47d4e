"""Makes the suite for a run, and refuses one that cannot answer what the gates ask."""

from dataclasses import replace

from calibrate.context import Context
from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.options import DEFAULT_PLANTS
from calibrate.planning.plants_file import read_plants_file
from calibrate.planning.sources import changed_sources, named_sources
from calibrate.planning.witness import prove_authored
from calibrate.suite import Suite
from calibrate.text import count
from mutants.authored import check_plant
from mutants.choose import choose
from mutants.generate import find_candidates, known_categories
from mutants.plant import PROOF_STRENGTH, Exclusion, Plant

SMALL_CATEGORY = 5


def plan(context: Context) -> Suite:
    options = context.options
    change = context.change(options.commit)
    if options.plants_file:
        suite = _authored(context, change, read_plants_file(context.repo.cwd / options.plants_file, change))
    else:
        _require_known_categories(context, [])
        suite = _generated(context, change)
    for exclusion in suite.exclusions:
        context.listener.note(f"Excluded {exclusion.file}:{exclusion.line}: {exclusion.reason}")
    _require_enough(context, suite)
    return suite


def _suite_of(context: Context, change: Change, plants: list[Plant], scope: str, **rest: object) -> Suite:
    case = {"commit": change.commit.id, "subject": change.commit.subject, "scope": scope, "plants": plants}
    return Suite.model_validate({"seed": context.options.seed, "cases": [case] if plants else [], **rest})


def _authored(context: Context, change: Change, authored: list[Plant]) -> Suite:
    options = context.options
    _require_known_categories(context, authored)
    plants, exclusions = [], []
    for outcome in prove_authored(context, change, authored):
        checked = _checked(context, change, outcome) if isinstance(outcome, Plant) else outcome
        if isinstance(checked, Plant):
            plants.append(checked)
        else:
            exclusions.append(checked)
    if options.plants:
        plants = sorted(plants, key=lambda plant: plant.category not in options.named_categories)[
            : options.plants
        ]
    return _suite_of(context, change, plants, "diff", exclusions=exclusions)


def _checked(context: Context, change: Change, plant: Plant) -> Plant | Exclusion:
    problem = check_plant(change.read(plant.file), plant)
    if problem and problem.kind == "invalid":
        context.listener.warn(f"The plant at {plant.file}:{plant.line} is easy to see: {problem.reason}")
    elif problem and plant.proof != "witnessed":
        return problem
    required = context.options.require_proof
    if required and PROOF_STRENGTH[plant.proof] < PROOF_STRENGTH[required]:
        reason = f"it is {plant.proof}, and --require-proof asks for {required}"
        return Exclusion(file=plant.file, line=plant.line, kind="weak-proof", reason=reason)
    return plant


def _generated(context: Context, change: Change) -> Suite:
    options = context.options
    wanted = options.plants or DEFAULT_PLANTS
    sources, skipped = changed_sources(context, change)
    scopes = ["diff", "file"] if options.scope == "diff" else ["file"]
    if not sources and options.files:
        sources, scopes = named_sources(context, change, options.files), ["file"]
    exclusions: list[Exclusion] = []
    for scope in scopes:
        candidates, unread = find_candidates(
            sources if scope == "diff" else [replace(s, lines=None) for s in sources]
        )
        plants, dropped = choose(candidates, count=wanted, seed=options.seed, first=options.named_categories)
        exclusions += [each for each in dropped if each not in exclusions]
        if plants:
            break
    if plants and scope != options.scope:
        context.listener.warn("The changed lines hold no plant, so the scope was widened to whole files.")
    if 0 < len(plants) < wanted:
        context.listener.note(f"Only {len(plants)} of {wanted} plants fit in this change.")
    return _suite_of(context, change, plants, scope, exclusions=exclusions, skipped=[*skipped, *unread])


def _require_known_categories(context: Context, plants: list[Plant]) -> None:
    known = sorted({*known_categories(), *(plant.category for plant in plants)})
    if unknown := [name for name in context.options.named_categories if name not in known]:
        raise CalibrationError(
            "usage", f"Unknown category `{unknown[0]}`. The categories are: {', '.join(known)}."
        )


def _require_enough(context: Context, suite: Suite) -> None:
    options, plants = context.options, suite.plants
    # Broken witnesses are a fault of the set-up, which must not pass as "nothing to plant".
    broken = any(each.kind == "broken-witness" for each in suite.exclusions)
    if not plants and options.allow_empty and not broken:
        return
    if not plants:
        reasons = [f"{each.file}: {each.reason}" for each in suite.skipped]
        reasons += [f"{each.file}:{each.line}: {each.reason}" for each in suite.exclusions]
        way_out = (
            "Mend the plants or their witnesses."
            if options.plants_file
            else (
                "Choose another --commit, name source files with --files, write a --plants-file, or "
                "pass --allow-empty."
            )
        )
        listed = "".join(f"\n  - {reason}" for reason in reasons[:10])
        raise CalibrationError("no-plants", f"There is nothing to plant. {way_out}{listed}")
    if len(plants) < options.min_plants:
        raise CalibrationError(
            "no-plants",
            f"Only {count(len(plants), 'plant')} could be made, and --min-plants asks for {options.min_plants}. "
            "Use --scope file, raise --plants, or choose a larger change.",
        )
    planted = [plant.category for plant in plants]
    every = planted if "*" in {*options.min_category_recall, *options.min_category_precision} else []
    gated = sorted({*options.named_categories, *every})
    if missing := [name for name in gated if name not in planted]:
        raise CalibrationError(
            "no-plants",
            f"No `{missing[0]}` plant could be made, so its gate cannot be measured. "
            "Use --scope file, a larger change or a plants file, or drop that gate.",
        )
    if small := [f"{name} ({planted.count(name)})" for name in gated if planted.count(name) < SMALL_CATEGORY]:
        context.listener.warn(
            f"Gates on fewer than {SMALL_CATEGORY} plants are mostly chance: {', '.join(small)}."
        )
