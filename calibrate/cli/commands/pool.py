"""The `pool` command."""

from pathlib import Path

from calibrate.analysis.held_out import with_held_out
from calibrate.analysis.pool import pool as pool_reports
from calibrate.cli.arguments import RunNames
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs
from calibrate.cli.stored_runs import find_store, up_to_date
from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.pipeline.rescore import gates_of, require_reviewed
from calibrate.schema.report import Report
from calibrate.settings.config import load_options
from calibrate.settings.options import GateOptions, flag_name
from calibrate.store.runs import load_report, new_run_id


@with_flags(GateOptions, "label", "decisions", "store")
def pool(
    runs: RunNames, flags: Flags, as_json: AsJson = False, out: Out = None, reports: Reports = None
) -> int:
    """Join one reviewer's runs on several suites, and gate on the whole. The floors are the runs' unless given."""
    store = find_store(flags)
    with Outputs(load_options(flags, Path.cwd()), as_json, out, reports, reads=runs) as outputs:
        named = [(name, _decided_here(load_report(name, store), flags)) for name in runs]
        for name, report in named:
            require_reviewed(name, report)
        floors = [gates_of(report) for _, report in named]
        for field, value in floors[0].items():
            if field not in flags and any(each[field] != value for each in floors):
                raise CalibrationError(
                    "usage", f"These runs differ in --{flag_name(field)}. Give the one for the whole."
                )
        options = load_options(flags, None, floors[0])
        # Not stored: this repository's `triage` would offer the findings of the others.
        return outputs.deliver(pool_reports(named, options, options.label, new_run_id()))


def _decided_here(report: Report, flags: Flags) -> Report:
    """This repository's decisions must not replace those that came with the run of another."""
    repo = Repository.around(Path.cwd())
    is_ours = repo and report.commit_ids and repo.resolve(report.commit_ids[0])
    return up_to_date(report, flags) if is_ours else with_held_out(report, ())
