"""The `rank` command."""

from calibrate.cli.arguments import RunNames
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.cli.stored_runs import stored_runs
from calibrate.errors import Exit
from calibrate.render.rank import ranking_lines


@with_flags("margin", "decisions", "store", "progress")
def rank(
    runs: RunNames,
    flags: Flags,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Rank any number of reviewers on one suite, and recommend one."""
    stored = stored_runs(flags)
    with Outputs(stored.options, as_json, out, reports, reads=runs, kind="ranking") as outputs:
        ranking = stored.rank(runs)
        outputs.write(ranking)
        emit(ranking, ranking_lines, as_json)
    return Exit.PASS
