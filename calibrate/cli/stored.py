"""The commands that work from finished runs: compare, merge and rescore."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import TerminalListener
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.errors import CalibrationError, Exit
from calibrate.git.change import Changes
from calibrate.git.repository import Repository
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.pipeline.merge import merge as merge_shards
from calibrate.pipeline.readers import configure_reader
from calibrate.pipeline.rescore import (
    closed,
    evidence,
    forecast,
    gates_of,
    require_named_judge,
    reread_reviews,
)
from calibrate.pipeline.rescore import rescore as rescore_reviews
from calibrate.pipeline.weighing import Weighing
from calibrate.records.report import Report
from calibrate.render.compared import comparison_lines
from calibrate.render.parts import forecast_lines
from calibrate.scoring.assemble import Decide, redecided
from calibrate.scoring.compare import compare as compare_reports
from calibrate.settings.config import load_options
from calibrate.settings.options import AssessOptions, FilterOptions, GateOptions, JudgeOptions, ReadingOptions
from calibrate.store.decisions import decider, decisions_path, read_decisions
from calibrate.store.runs import Store, load_report, locate_run

RUN_HELP = "A report file, a stored run's id or label, or `latest`."
RunName = Annotated[str, typer.Argument(metavar="RUN", help=RUN_HELP)]
_MARGIN_HELP = (
    "For no-worse, the interval of the change must rule out a drop of this size. "
    "A drop that is certain is regressed, however small."
)
_EXITS = {"no-worse": Exit.PASS, "regressed": Exit.GATE_FAILED, "inconclusive": Exit.INCONCLUSIVE}


def _share(margin: float) -> float:
    if not 0 <= margin < 1:
        raise CalibrationError("usage", "--margin is a share from 0 to 1, such as 0.1 for ten points.")
    return margin


Margin = Annotated[float, typer.Option(metavar="F", help=_MARGIN_HELP, callback=_share)]


def find_store(flags: Flags) -> Store | None:
    return Store.find(Path.cwd(), load_options(flags, Path.cwd()).store)


def todays_decisions(flags: Flags) -> Decide | None:
    """None where there is no decisions file, so that a run's own stand."""
    path, repo = load_options(flags, Path.cwd()).decisions, Repository.around(Path.cwd())
    path = decisions_path(repo, path) if repo else path
    return decider(read_decisions(path)) if path and path.exists() else None


def up_to_date(report: Report, flags: Flags) -> Report:
    """With the decisions made since the run. Those on a pooled report lie in several repositories, so its own stand."""
    return report if report.pooled else redecided(report, todays_decisions(flags))


@with_flags("precision_basis", "decisions", "store")
def compare(
    old: Annotated[str, typer.Argument(help=RUN_HELP)],
    new: Annotated[str, typer.Argument(help=RUN_HELP)],
    flags: Flags,
    margin: Margin = 0.1,
    precision: Annotated[bool, typer.Option("--precision", help="Hold precision to the same test.")] = False,
    report_only: Annotated[bool, typer.Option("--report-only", help="Exit 0 on any verdict.")] = False,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Say whether the new reviewer is worse or better than the old on the same plants."""
    options, store = load_options(flags, Path.cwd()), find_store(flags)
    with Outputs(options, as_json, out, reports, reads=[old, new], kind="comparison") as outputs:
        precision |= "precision_basis" in flags
        runs = [load_report(name, store) for name in (old, new)]
        before, after = (up_to_date(report, flags) for report in runs)
        comparison = compare_reports(
            before, after, margin, precision, options.precision_basis if precision else "strict"
        )
        outputs.write(comparison)
        emit(comparison, comparison_lines, as_json)
    return Exit.PASS if report_only else _EXITS[comparison.verdict]


@with_flags(GateOptions, "decisions", "store")
def merge(
    shards: Annotated[list[str], typer.Argument(metavar="SHARD...", help="The report of each shard.")],
    flags: Flags,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Join the shards of a run, and gate on the whole. The floors are the shards' unless given."""
    store = find_store(flags)
    with Outputs(load_options(flags, Path.cwd()), as_json, out, reports, reads=shards) as outputs:
        named = [(name, load_report(name, store)) for name in shards]
        report = merge_shards(
            named, load_options(flags, None, gates_of(named[0][1])), todays_decisions(flags)
        )
        return outputs.deliver(_kept(report, store))


@with_flags(
    JudgeOptions, AssessOptions, ReadingOptions, FilterOptions, GateOptions, "label", "decisions", "store"
)
def rescore(
    run: RunName,
    flags: Flags,
    reread: Annotated[
        bool, typer.Option("--reread", help="Read the reviewer's stored output again.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the calls, and make none.")] = False,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Judge a run's findings again, without the reviewer. Options that are not given stay as they were."""
    store, cwd, listener, repo = (
        find_store(flags),
        Path.cwd(),
        TerminalListener(),
        Repository.around(Path.cwd()),
    )
    with Outputs(
        load_options(flags, cwd), as_json, None if dry_run else out, None if dry_run else reports, reads=[run]
    ) as outputs:
        earlier = evidence(locate_run(run, store))
        options = load_options(flags, cwd, earlier.scoring)
        if "label" in flags:  # The config file's names the reviewer that it runs, which this may not be.
            earlier = replace(earlier, setting=earlier.setting.model_copy(update={"label": options.label}))
        require_named_judge(options)
        judge = configure_judge(options, cwd, store)
        assessor = configure_assessor(options, options, judge, cwd, store)
        reading = flags.keys() & ReadingOptions.model_fields.keys()
        if earlier.setting.unreadable is None:
            earlier, reading = closed(earlier, options), reading - {"unreadable"}
        changes = Changes(repo or Repository.find(cwd)) if repo or assessor or reread or reading else None
        stage = JudgingStage(judge, options, options, store, listener)
        weighing = Weighing(stage, assessor, todays_decisions(flags), changes)
        if dry_run:
            emit(forecast(earlier, weighing), forecast_lines, as_json)
            return Exit.PASS
        if changes and (reread or reading):
            stored = Store.of(changes.repo, options.store).new_run(earlier.setting.run_id)
            reader = configure_reader(options, options, judge, cwd, store)
            earlier = reread_reviews(earlier, stored, changes, reader, options.judge_jobs, listener)
        return outputs.deliver(_kept(rescore_reviews(earlier, weighing, options, cwd), store))


def _kept(report: Report, store: Store | None) -> Report:
    if store:
        store.keep_derived(report)
    return report
