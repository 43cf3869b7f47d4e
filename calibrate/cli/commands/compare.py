"""The `compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.analysis.comparable import require_distinct
from calibrate.analysis.compare import compare as compare_reports
from calibrate.cli.arguments import RUN_HELP, Margin
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.cli.stored_runs import find_store, up_to_date
from calibrate.errors import Exit
from calibrate.render.compare import comparison_lines
from calibrate.settings.config import load_options
from calibrate.store.runs import load_report

_EXITS = {"no-worse": Exit.PASS, "regressed": Exit.GATE_FAILED, "inconclusive": Exit.INCONCLUSIVE}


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
    """Say whether the new reviewer is worse or better than the old on the same bugs, in recall and in noise."""
    options, store = load_options(flags, Path.cwd()), find_store(flags)
    with Outputs(options, as_json, out, reports, reads=[old, new], kind="comparison") as outputs:
        precision |= "precision_basis" in flags
        runs = [load_report(name, store) for name in (old, new)]
        require_distinct(runs)
        before, after = (up_to_date(report, flags) for report in runs)
        comparison = compare_reports(
            before, after, margin, precision, options.precision_basis if precision else None
        )
        outputs.write(comparison)
        emit(comparison, comparison_lines, as_json)
    return Exit.PASS if report_only else _EXITS[comparison.verdict]
