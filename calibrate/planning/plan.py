"""Makes the suite for a run, and refuses one that cannot answer what the gates ask."""

from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.planning.bug_decisions import obeying
from calibrate.planning.extending import extended, extending
from calibrate.planning.files import with_packages
from calibrate.planning.job import PlanJob
from calibrate.planning.names import categories_with, require_known
from calibrate.planning.plants_file import authored_suite, read_plants_file
from calibrate.planning.saved_suite import saved_suite
from calibrate.planning.severity import with_severities
from calibrate.planning.sources import SOURCES
from calibrate.schema.suite import NO_ORIGIN, Dropped, Suite
from calibrate.settings.options import DEFAULT_SOURCES
from calibrate.settings.rules import category_of, read_rules
from calibrate.system.text import count
from mutants.catalogue import BadOperator
from mutants.eligibility import path_skip_reason
from mutants.languages import known_operators
from mutants.plant import Plant

_FILTERS = ("categories", "operators", "include", "exclude")


def plan(job: PlanJob) -> Suite:
    _require_one_source(job)
    if job.commits.extend and not job.commits.suite:
        job = extending(job, job.commits.extend)
    try:
        suite = _suite(job)
    except BadOperator as error:
        raise CalibrationError("setup-failed", f"{error} Fix or uninstall its package.") from None
    for exclusion in () if job.commits.suite else suite.exclusions:
        job.listener.note(f"Excluded {exclusion.file}:{exclusion.line}: {exclusion.reason}")
    if job.extension:
        had, news = len(job.extension.suite.plants), count(suite.commits_seen, "more commit")
        job.listener.note(f"{news} gave {count(len(suite.plants), 'bug')}, beside the suite's {had}.")
        suite = extended(job.extension.suite, suite)
    if not job.commits.suite:  # A saved suite has its packages, and obeyed the decisions as it was read.
        suite = obeying(with_packages(suite, job.changes), job.decisions, job.listener)
    _require_enough(job, suite)
    return suite


def _suite(job: PlanJob) -> Suite:
    options = job.options
    if job.proof.options.witness_junit and not job.proof.options.witness_cmd:
        raise CalibrationError("usage", "--witness-junit names what your tests write: add --witness-cmd.")
    if job.commits.suite:
        suite = saved_suite(job, job.commits.suite)
        _require_known_names(job, suite.plants)
        return suite
    if options.plants_file:
        change = job.changes[options.commit]
        written = read_plants_file(job.repo.cwd / options.plants_file, change)
        _require_known_names(job, written)
        return authored_suite(job, change, written)
    if "history" not in options.source and (options.healthy or options.view == "snapshot"):
        raise CalibrationError(
            "usage", "--view and --healthy go with past bugs. Add --source history, or drop them."
        )
    rules = read_rules(options.rules, job.repo.cwd) if "rules" in options.source else {}
    _require_known_names(job, [], [*map(category_of, rules)])
    if job.proof.options.require_proof == "witnessed" and not job.proof.options.witness_cmd:
        raise CalibrationError(
            "usage", "--require-proof witnessed needs your tests: add --witness-cmd, such as pytest."
        )
    # Before the tests, which take long: a mistake in its options should not wait for them.
    labeller = job.labeller
    suite = _joined([SOURCES[source](job) for source in dict.fromkeys(options.source)], options.seed)
    return with_severities(suite, job.changes, labeller) if labeller else suite


def _joined(parts: Sequence[Suite], seed: int) -> Suite:
    """Sources look at the same commits and files. A commit is dropped once, and only if none made use of it."""
    cases = tuple(case for part in parts for case in part.cases)
    used = {plant.fixed_by or case.commit for case in cases for plant in case.plants}
    dropped: dict[str, Dropped] = {}
    for each in (each for part in parts for each in part.dropped if each.commit not in used):
        dropped.setdefault(each.commit, each)
    return Suite(
        seed=seed,
        cases=cases,
        planter=next(filter(None, (part.planter for part in parts)), None),
        commits_seen=max(part.commits_seen for part in parts),
        dropped=tuple(dropped.values()),
        exclusions=tuple(each for part in parts for each in part.exclusions),
        skipped=tuple(dict.fromkeys(each for part in parts for each in part.skipped)),
    )


def _require_one_source(job: PlanJob) -> None:
    options = job.options
    given = {
        "--suite": job.commits.suite,
        "--plants-file": options.plants_file,
        "--commits": job.commits.commits,
        "--last": job.commits.last,
        "--commit": options.commit != "HEAD",
        "--source": options.source != DEFAULT_SOURCES,
        "--rounds": job.commits.rounds > 1,
        "--extend": job.commits.extend,
    }
    clashes = {"--suite": ("--plants-file", "--commits", "--last", "--commit"), "--commits": ("--commit",)}
    clashes["--plants-file"] = ("--commits", "--last", "--rounds", "--source", "--extend")
    for first, others in clashes.items():
        for second in others:
            if given[first] and given[second]:
                raise CalibrationError("usage", f"{first} and {second} both say what to plant. Drop one.")


def _require_known_names(job: PlanJob, plants: Sequence[Plant], more: Sequence[str] = ()) -> None:
    options = job.options
    require_known("category", [*job.gated_categories, *options.categories], categories_with(plants, more))
    if options.operators:
        require_known("operator", options.operators, known_operators())


def _require_enough(job: PlanJob, suite: Suite) -> None:
    options, plants = job.options, suite.plants
    # Broken witnesses are a fault of the set-up, which must not pass as "nothing to plant".
    broken = any(each.kind in ("broken-witness", "blind-witness") for each in suite.exclusions)
    if not plants and options.allow_empty and not broken:
        return
    if not plants:
        listed = "".join(f"\n  - {reason}" for reason in _reasons(job, suite)[:10])
        raise CalibrationError("no-plants", f"There is nothing to plant. {_way_out(job, suite)}{listed}")
    if len(plants) < options.min_plants:
        raise CalibrationError(
            "no-plants",
            f"Only {count(len(plants), 'plant')} could be made, and --min-plants asks for {options.min_plants}. "
            "Use --scope file, raise --plants, or choose a larger change.",
        )


def _reasons(job: PlanJob, suite: Suite) -> list[str]:
    """Only the first are shown, so files that could never take a plant come last."""
    least, seen = job.proof.options.require_proof, count(suite.commits_seen, "commit")
    never = [each for each in suite.skipped if each.reason == path_skip_reason(each.file)]
    plain = set(never)
    return [
        *([f"no plant met --require-proof {least}"] if least else []),
        *(f"{number} of {seen}: {reason}" for reason, number in suite.drop_reasons),
        *(f"{each.file}: {each.reason}" for each in suite.skipped if each not in plain),
        *(f"{each.file}:{each.line}: {each.reason}" for each in suite.exclusions),
        *(f"{each.file}: {each.reason}" for each in never),
    ]


def _way_out(job: PlanJob, suite: Suite) -> str:
    options = job.options
    filters = " or ".join(f"--{name}" for name in _FILTERS if getattr(options, name))
    widen = f"Widen or drop {filters}. " if filters else ""
    if job.commits.suite:
        return widen.strip() or "Plan another suite, or pass --allow-empty."
    if options.plants_file:
        return (
            widen.strip() if widen and not suite.exclusions else f"{widen}Fix the plants or their witnesses."
        )
    if any(each.reason.startswith(NO_ORIGIN) for each in suite.dropped):
        return f"{widen}Past bugs were found, but not the pull requests that wrote them. Try --view snapshot."
    if job.commits.since:
        return f"{widen}Give an earlier --since, or pass --allow-empty."
    if suite.dropped:
        return f"{widen}Look at more commits with --last, or pass --allow-empty."
    return (
        f"{widen}Use --last 10 or another --commit, name source files with --files, write a --plants-file, or "
        "pass --allow-empty."
    )
