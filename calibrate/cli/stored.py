"""The commands that work from finished runs: compare, merge and rescore."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import TerminalListener
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.errors import CalibrationError, Exit
from calibrate.git.change import Changes
from calibrate.git.repository import Repository
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.pipeline.merge import merge as merge_shards
from calibrate.pipeline.readers import configure_reader
from calibrate.pipeline.rescore import evidence, gates_of, require_named_judge, reread_reviews
from calibrate.pipeline.rescore import rescore as rescore_reviews
from calibrate.records.report import Report
from calibrate.render.compared import comparison_lines
from calibrate.scoring.comparable import failing_closed
from calibrate.scoring.compare import compare as compare_reports
from calibrate.settings.config import load_options
from calibrate.settings.options import FilterOptions, GateOptions, JudgeOptions, ReadingOptions
from calibrate.store.decisions import decisions_path, read_decisions, triaged
from calibrate.store.runs import Store, load_report, locate_run

RUN_HELP = "A report file, a stored run's id, or `latest`."
RunName = Annotated[str, typer.Argument(metavar="RUN", help=RUN_HELP)]
_MARGIN_HELP = (
    "For no-worse, the interval of the change must rule out a drop of this size. "
    "A drop that is certain is regressed, however small."
)
_EXITS = {"no-worse": Exit.PASS, "regressed": Exit.GATE_FAILED, "inconclusive": Exit.INCONCLUSIVE}


def find_store(flags: Flags) -> Store | None:
    return Store.find(Path.cwd(), load_options(flags, Path.cwd()).store)


def up_to_date(report: Report, flags: Flags) -> Report:
    """With the decisions made since the run. Where there is no decisions file, the run's own stand."""
    path = load_options(flags, Path.cwd()).decisions
    with suppress(CalibrationError):  # A report can be read outside its repository.
        path = decisions_path(Repository.find(Path.cwd()), path)
    if path and path.exists():
        return triaged(report, read_decisions(path))
    return report if any(finding.triage for finding in report.findings) else triaged(report, [])


@with_flags("store")
def compare(
    old: Annotated[str, typer.Argument(help=RUN_HELP)],
    new: Annotated[str, typer.Argument(help=RUN_HELP)],
    flags: Flags,
    margin: Annotated[float, typer.Option(metavar="F", help=_MARGIN_HELP)] = 0.1,
    precision: Annotated[bool, typer.Option("--precision", help="Hold precision to the same test.")] = False,
    report_only: Annotated[bool, typer.Option("--report-only", help="Exit 0 on any verdict.")] = False,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Say whether the new reviewer is worse than the old on the same plants."""
    if not 0 <= margin < 1:
        raise CalibrationError("usage", "--margin is a share from 0 to 1, such as 0.1 for ten points.")
    options, store = load_options(flags, Path.cwd()), find_store(flags)
    with Outputs(options, as_json, out, reports, reads=[old, new], kind="comparison") as outputs:
        comparison = compare_reports(load_report(old, store), load_report(new, store), margin, precision)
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
        report = merge_shards(named, load_options(flags, None, gates_of(named[0][1])))
        return outputs.deliver(_kept(up_to_date(report, flags), store))


@with_flags(JudgeOptions, ReadingOptions, FilterOptions, GateOptions, "decisions", "store")
def rescore(
    run: RunName,
    flags: Flags,
    reread: Annotated[
        bool, typer.Option("--reread", help="Read the reviewer's stored output again.")
    ] = False,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Judge a run's findings again, without the reviewer. Options that are not given stay as they were."""
    store, cwd, listener = find_store(flags), Path.cwd(), TerminalListener()
    with Outputs(load_options(flags, cwd), as_json, out, reports, reads=[run]) as outputs:
        scoring, setting, reviews = evidence(locate_run(run, store))
        options = load_options(flags, cwd, scoring)
        require_named_judge(options)
        judge = configure_judge(options, cwd, store)
        if setting.unreadable is None:  # It kept no output, so only this much of its reading can change.
            setting, reviews = (
                setting.model_copy(update={"unreadable": options.unreadable}),
                failing_closed(reviews, options.unreadable),
            )
            flags = {name: value for name, value in flags.items() if name != "unreadable"}
        if reread or flags.keys() & ReadingOptions.model_fields.keys():
            reader = configure_reader(options, options, judge, cwd, store)
            repo = Repository.find(cwd)
            stored = Store.of(repo, options.store).new_run(setting.run_id)
            setting, reviews = reread_reviews(
                setting, reviews, stored, Changes(repo), reader, options.judge_jobs, listener
            )
        stage = JudgingStage(judge, options, options, store, listener)
        report = up_to_date(rescore_reviews(setting, reviews, stage, options, cwd), flags)
        return outputs.deliver(_kept(report, store))


def _kept(report: Report, store: Store | None) -> Report:
    if store:
        store.keep_derived(report)
    return report
