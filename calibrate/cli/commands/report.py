"""The `report` command."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from calibrate.cli.arguments import ResultName
from calibrate.cli.flags import Flags, with_flags
from calibrate.cli.output import Outputs
from calibrate.cli.stored_runs import load_result
from calibrate.errors import Exit
from calibrate.render.formats import BY_SUFFIX, RENDERERS
from calibrate.settings.config import load_options


@with_flags("decisions", "store")
def report(
    run: ResultName,
    flags: Flags,
    format: Annotated[
        Literal["html", "markdown", "junit", "github"] | None,
        typer.Option(help="By default what --out's ending says, or else markdown."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="Write here, not to stdout.")] = None,
) -> int:
    """Render a run, a comparison or a ranking."""
    name = format or BY_SUFFIX.get(out.suffix if out else "", "markdown")
    if out:
        options = load_options(flags, Path.cwd())
        with Outputs(options, False, None, [f"{name}={out}"], reads=[run]) as outputs:
            outputs.write(load_result(run, flags))
    else:
        sys.stdout.buffer.write(RENDERERS[name](load_result(run, flags)).encode())
    return Exit.PASS
