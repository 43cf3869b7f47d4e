"""The `rescore` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.arguments import RunName
from calibrate.cli.console import TerminalListener
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.cli.stored_runs import find_store, kept, todays_decisions
from calibrate.errors import Exit
from calibrate.git.change import Changes
from calibrate.git.repository import Repository
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.pipeline.grading import Grader
from calibrate.pipeline.readers import configure_reader
from calibrate.pipeline.rescore import (
    evidence,
    forecast,
    require_named_judge,
    reread_reviews,
)
from calibrate.pipeline.rescore import rescore as rescore_reviews
from calibrate.render.parts import forecast_lines
from calibrate.settings.config import load_options
from calibrate.settings.options import AssessOptions, FilterOptions, GateOptions, JudgeOptions, ReadingOptions
from calibrate.store.runs import Store, locate_run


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
        changes = Changes(repo or Repository.find(cwd)) if repo or assessor or reread or reading else None
        stage = JudgingStage(judge, options, options, store, listener)
        grader = Grader(stage, assessor, todays_decisions(flags), changes)
        if dry_run:
            emit(forecast(earlier, grader), forecast_lines, as_json)
            return Exit.PASS
        if changes and (reread or reading):
            stored = Store.of(changes.repo, options.store).new_run(earlier.setting.run_id)
            reader = configure_reader(options, options, judge, cwd, store)
            earlier = reread_reviews(earlier, stored, changes, reader, options.judge_jobs, listener)
        return outputs.deliver(kept(rescore_reviews(earlier, grader, options, cwd), store))
