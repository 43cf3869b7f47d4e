"""Makes the suite for a run, and refuses one that cannot answer what the gates ask."""

import difflib
from collections.abc import Iterable, Sequence
from functools import partial

from calibrate.context import Context
from calibrate.errors import CalibrationError
from calibrate.options import DEFAULT_PLANTS, Options
from calibrate.planning.authored import authored
from calibrate.planning.commits import CommitPlanner, over_commits
from calibrate.planning.frozen import frozen
from calibrate.planning.generated import generated
from calibrate.planning.plants_file import read_plants_file
from calibrate.suite import Suite
from calibrate.text import count
from mutants.catalogue import BadOperator, known_categories, known_operators
from mutants.fixes.shape import OTHER
from mutants.plant import Plant

SMALL_CATEGORY = 5
HISTORY_COMMITS = 300
_LISTS = ("cases", "dropped", "exclusions", "skipped")


def plan(context: Context, *, gated: bool = True) -> Suite:
    """`gated` is false when no run follows, so that a config file's gates cannot void the plan."""
    try:
        suite = _suite(context)
    except BadOperator as error:
        raise CalibrationError("setup-failed", f"{error} Mend or uninstall its package.") from None
    for exclusion in () if context.options.suite else suite.exclusions:
        context.listener.note(f"Excluded {exclusion.file}:{exclusion.line}: {exclusion.reason}")
    _require_enough(context, suite)
    if gated and suite.plants:
        _require_gated_categories(context, suite.plants)
    return suite


def _suite(context: Context) -> Suite:
    options = context.options
    _require_one_source(options)
    if options.suite:
        suite = frozen(context, options.suite)
        _require_known_names(options, suite.plants)
        return suite
    if options.plants_file:
        change = context.change(options.commit)
        written = read_plants_file(context.repo.cwd / options.plants_file, change)
        _require_known_names(options, written)
        return authored(context, change, written)
    _require_known_names(options, [])
    if options.require_proof == "witnessed" and not options.witness_cmd:
        raise CalibrationError(
            "usage", "--require-proof witnessed needs your tests: add --witness-cmd pytest."
        )
    parts = [_from_source(context, source) for source in dict.fromkeys(options.source)]
    joined = {name: [item for part in parts for item in getattr(part, name)] for name in _LISTS}
    planter, seen = (
        next(filter(None, (part.planter for part in parts)), None),
        max(p.commits_seen for p in parts),
    )
    return Suite.model_validate({**joined, "seed": options.seed, "planter": planter, "commits_seen": seen})


def _from_source(context: Context, source: str) -> Suite:
    options = context.options
    if source == "history":
        from calibrate.history.cases import from_history

        if options.require_proof and not options.witness_cmd:
            raise CalibrationError("usage", "Only your tests can prove a past bug: add --witness-cmd pytest.")
        return over_commits(context, partial(from_history, context), HISTORY_COMMITS)
    if source == "model":
        from calibrate.planning.planter import Planter  # It needs libcst, which is slow to import.

        planter = Planter.of(context)
        return _over_selection(context, planter).model_copy(update={"planter": planter.name})
    return _over_selection(context, partial(generated, context))


def _over_selection(context: Context, planner: CommitPlanner) -> Suite:
    options = context.options
    if options.many_commits:
        return over_commits(context, planner)
    suite = planner(context.change(options.commit), ())
    if 0 < len(suite.plants) < (wanted := options.rounds * (options.plants or DEFAULT_PLANTS)):
        context.listener.note(f"Only {len(suite.plants)} of {wanted} plants fit in this change.")
    return suite


def _require_one_source(options: Options) -> None:
    given = {
        "--suite": options.suite,
        "--plants-file": options.plants_file,
        "--commits": options.commits,
        "--last": options.last,
        "--commit": options.commit != "HEAD",
        "--source": options.source != ("operator",),
        "--rounds": options.rounds > 1,
    }
    clashes = {"--suite": ("--plants-file", "--commits", "--last", "--commit"), "--commits": ("--commit",)}
    clashes["--plants-file"] = ("--commits", "--last", "--rounds", "--source")
    for first, others in clashes.items():
        for second in others:
            if given[first] and given[second]:
                raise CalibrationError("usage", f"{first} and {second} both say what to plant. Drop one.")


def _require_known_names(options: Options, plants: Sequence[Plant]) -> None:
    categories = sorted({*known_categories(), OTHER, *(plant.category for plant in plants)})
    _require_known("category", [*options.named_categories, *options.categories], categories)
    if options.operators:
        _require_known("operator", options.operators, known_operators())


def _require_known(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            near = "".join(f" Did you mean `{each}`?" for each in difflib.get_close_matches(name, known, 1))
            raise CalibrationError(
                "usage", f"Unknown {kind} `{name}`.{near} The choices are: {', '.join(known)}."
            )


def _require_enough(context: Context, suite: Suite) -> None:
    options, plants = context.options, suite.plants
    # Broken witnesses are a fault of the set-up, which must not pass as "nothing to plant".
    broken = any(each.kind in ("broken-witness", "blind-witness") for each in suite.exclusions)
    if not plants and options.allow_empty and not broken:
        return
    if not plants:
        reasons = [f"{each.file}: {each.reason}" for each in suite.skipped]
        reasons += [f"{each.file}:{each.line}: {each.reason}" for each in suite.exclusions]
        dropped = suite.drop_reasons
        reasons[:0] = [
            f"{number} of {count(suite.commits_seen, 'commit')}: {reason}" for reason, number in dropped
        ]
        if options.require_proof:
            reasons.insert(0, f"no plant met --require-proof {options.require_proof}")
        way_out = (
            "Mend the plants or their witnesses."
            if options.plants_file
            else "Look at more commits with --last, or pass --allow-empty."
            if suite.dropped
            else (
                "Use --last 10 or another --commit, name source files with --files, write a --plants-file, or "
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


def _require_gated_categories(context: Context, plants: Sequence[Plant]) -> None:
    options = context.options
    planted = [plant.category for plant in plants]
    every = planted if "*" in {*options.min_category_recall, *options.min_category_precision} else []
    gated = sorted({*options.named_categories, *every})
    if missing := [name for name in gated if name not in planted]:
        raise CalibrationError(
            "no-plants",
            f"There is no `{missing[0]}` plant, so its gate cannot be measured. "
            "Plan over more commits, or with --scope file or a plants file; or drop that gate.",
        )
    if small := [f"{name} ({planted.count(name)})" for name in gated if planted.count(name) < SMALL_CATEGORY]:
        context.listener.warn(
            f"Gates on fewer than {SMALL_CATEGORY} plants are mostly chance: {', '.join(small)}."
        )
