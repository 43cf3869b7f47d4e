"""The `compare` command."""

from typing import Annotated

import typer

from calibrate.cli.arguments import RUN_HELP
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import EXITS, Outputs, emit
from calibrate.cli.stored_runs import stored_runs
from calibrate.errors import Exit
from calibrate.render.compare import comparison_lines


@with_flags("margin", "precision_basis", "decisions", "store", "progress")
def compare(
    old: Annotated[str, typer.Argument(help=RUN_HELP)],
    new: Annotated[str, typer.Argument(help=RUN_HELP)],
    flags: Flags,
    precision: Annotated[bool, typer.Option("--precision", help="Hold precision to the same test.")] = False,
    report_only: Annotated[bool, typer.Option("--report-only", help="Exit 0 on any verdict.")] = False,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
) -> int:
    """Say whether the new reviewer is worse or better than the old on the same bugs, in recall and in noise."""
    runs = stored_runs(flags)
    with Outputs(runs.options, as_json, out, reports, reads=[old, new], kind="comparison") as outputs:
        comparison = runs.compare(old, new, precision or "precision_basis" in flags)
        outputs.write(comparison)
        emit(comparison, comparison_lines, as_json)
    return Exit.PASS if report_only else EXITS.get(comparison.verdict, Exit.PASS)
