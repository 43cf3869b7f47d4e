"""The `rescore` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.arguments import RunName
from calibrate.cli.console import new_listener
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.cli.stored_runs import find_store, kept, stored_runs
from calibrate.errors import Exit
from calibrate.git.change import Changes
from calibrate.git.repository import Repository
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.models.resolve import Models
from calibrate.pipeline.grading import Grader
from calibrate.pipeline.readers import configure_reader
from calibrate.pipeline.rescore import (
    can_reassess,
    changes_for,
    evidence,
    forecast,
    require_named_judge,
    reread_reviews,
)
from calibrate.pipeline.rescore import rescore as rescore_reviews
from calibrate.planning.saved_suite import require_pull_requests
from calibrate.render.forecast import forecast_lines
from calibrate.settings.config import load_options
from calibrate.settings.options import FilterOptions, GateOptions, JudgeOptions, ReadingOptions, model_options
from calibrate.settings.roles import ASSESSOR, JUDGE, READER
from calibrate.store.runs import Store, locate_run


@with_flags(
    GateOptions,
    JudgeOptions,
    FilterOptions,
    ReadingOptions,
    *model_options(JUDGE, READER, ASSESSOR),
    "label",
    "decisions",
    "store",
    "repos",
    "progress",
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
    store, cwd, listener = find_store(flags), Path.cwd(), new_listener()
    with Outputs(
        load_options(flags, cwd), as_json, None if dry_run else out, None if dry_run else reports, reads=[run]
    ) as outputs:
        earlier = evidence(locate_run(run, store))
        # A model that is named now replaces the run's judge, as --judge would.
        replaced = (
            {"judge", "judge_effort", "scorer"} if flags.keys() & {"model", "model_base_url"} else set()
        )
        options = load_options(flags, cwd, {k: v for k, v in earlier.scoring.items() if k not in replaced})
        models = Models(options, cwd, store, listener)
        if "label" in flags:  # The config file's names the reviewer that it runs, which this may not be.
            earlier = replace(earlier, setting=earlier.setting.model_copy(update={"label": options.label}))
        require_named_judge(options)
        judge = configure_judge(options, models)
        assessor = configure_assessor(options, models, judge.model)
        changes = changes_for(earlier, cwd, options.repos, store)
        if assessor and not assessor.is_asked_for and not can_reassess(earlier, assessor, changes):
            assessor = None
        reading = flags.keys() & {*ReadingOptions.model_fields, *READER.options}
        if assessor or reread or reading:
            changes = changes or Changes(Repository.find(cwd))
            require_pull_requests(changes, earlier.reviews, listener)
        stage = JudgingStage(judge, options, options, store, listener)
        grader = Grader(stage, assessor, stored_runs(flags).decisions, changes)
        if dry_run:
            emit(forecast(earlier, grader), forecast_lines, as_json)
            return Exit.PASS
        if changes and (reread or reading):
            stored = Store.of(changes.folder, options.store).new_run(earlier.setting.run_id)
            reader = configure_reader(options, models, judge.model)
            earlier = reread_reviews(earlier, stored, changes, reader, options.judge_jobs, listener)
        return outputs.deliver(kept(rescore_reviews(earlier, grader, options, cwd), store))
