"""The `run` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener, show_json
from calibrate.cli.flags import AsJson, Flags, Out, Reports, with_flags
from calibrate.cli.output import Outputs, emit
from calibrate.errors import Exit
from calibrate.models.command import prompt_text
from calibrate.pipeline.run import Run
from calibrate.render.forecast import forecast_lines
from calibrate.settings import options as groups
from calibrate.settings.config import load_options
from judges.prompt import question
from judges.verdict import Claim, Defect

FIRST_RUN = ("review_cmd", "model", "suite", "min_recall", "label", "jobs", "max_cost")


@with_flags(*groups.Options.__bases__, first=FIRST_RUN)
def run(
    flags: Flags,
    as_json: AsJson = False,
    out: Out = None,
    reports: Reports = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the set-up, and forecast the cost.")
    ] = False,
    prompt_only: Annotated[
        bool,
        typer.Option(
            "--prompt-only",
            help="Print a judge prompt and exit.",
            rich_help_panel=groups.JudgeOptions.__doc__,
        ),
    ] = False,
) -> int:
    """Show the reviewer known bugs, judge its findings and gate on the scores."""
    if prompt_only:
        return _print_prompt(as_json)
    options = load_options(flags, Path.cwd())
    outputs = Outputs(options, as_json, out, reports, reads=[*filter(None, [options.against])])
    if dry_run:
        prepared = Run.prepare(options, Path.cwd(), new_listener())
        emit(prepared.forecast(), forecast_lines, as_json)
        return Exit.GATE_FAILED if prepared.refusals else Exit.PASS
    with outputs:
        return outputs.deliver(Run.prepare(options, Path.cwd(), new_listener()).measure())


def _print_prompt(as_json: bool) -> int:
    correct, planted = "    if age >= 18:", "    if age > 18:"
    context = (
        f"   1 | def may_vote(age):\n   2 | {planted}\n   3 |         return True\n   4 |     return False"
    )
    defect = Defect(
        "vote.py", 2, correct, planted, "`>=` became `>`, so the boundary value is left out.", context
    )
    prompt = prompt_text(question(defect, Claim("An 18-year-old is turned away.", line=2)))
    if as_json:
        show_json({"prompt": prompt})
    else:
        print(prompt)
    return Exit.PASS
