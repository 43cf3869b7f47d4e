"""The `rank` command."""

from pathlib import Path

from calibrate.analysis.rank import rank as rank_reports
from calibrate.cli.arguments import Margin, RunNames
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.cli.stored_runs import find_store, up_to_date
from calibrate.errors import Exit
from calibrate.render.rank import ranking_lines
from calibrate.settings.config import load_options
from calibrate.store.runs import load_report


@with_flags("decisions", "store")
def rank(
    runs: RunNames,
    flags: Flags,
    margin: Margin = 0.1,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Rank any number of reviewers on one suite, and recommend one."""
    options, store = load_options(flags, Path.cwd()), find_store(flags)
    with Outputs(options, as_json, out, reports, reads=runs, kind="ranking") as outputs:
        ranking = rank_reports([up_to_date(load_report(name, store), flags) for name in runs], margin)
        outputs.write(ranking)
        emit(ranking, ranking_lines, as_json)
    return Exit.PASS
