"""The `init` command."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.prompt import Prompt

from calibrate.cli.console import new_listener, to_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.output import emit
from calibrate.errors import Exit
from calibrate.onboarding.config_text import PLANNING, RUNNING
from calibrate.onboarding.start import Onboarding
from calibrate.onboarding.workflows import Host
from calibrate.render.init import onboarded_lines


@with_flags(*RUNNING, *PLANNING, "since", "last", "min_recall")
def init(
    flags: Flags,
    as_json: AsJson = False,
    ci: Annotated[Host | None, typer.Option("--ci", help="Also write a workflow for this CI.")] = None,
) -> int:
    """Set this repository up for a first gate: a config file and a suite. Overwrites nothing.

    It runs your tests, and calls no reviewer. A model that you name labels the bugs.
    Flags take the place of its guesses.
    """
    may_ask = not as_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    onboarding = Onboarding(Path.cwd(), new_listener(), _ask if may_ask else None, to_json)
    emit(onboarding.set_up(flags, ci), onboarded_lines, as_json)
    return Exit.PASS


def _ask(names: Sequence[str]) -> str:
    try:
        return Prompt.ask("Which reviewer?", console=Console(stderr=True), choices=[*names], default=names[0])
    except EOFError:
        raise typer.Abort from None
