"""The `import` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener, say, to_json
from calibrate.cli.flags import AsJson, Flags, Out, with_flags
from calibrate.cli.output import emit
from calibrate.cli.protected_paths import Target, require_safe_outputs
from calibrate.datasets import READERS
from calibrate.errors import CalibrationError, Exit
from calibrate.git.clones import Clones
from calibrate.planning.imported import Choice, imported_suite
from calibrate.render.benchmark import import_summary
from calibrate.settings.config import load_options
from calibrate.settings.values import comma_separated
from calibrate.system.atomic import save


@with_flags("repos", "progress", first=("repos",))
def import_(
    name: Annotated[str, typer.Argument(metavar="|".join(READERS), help="The set.")],
    path: Annotated[Path, typer.Argument(metavar="PATH", help="Your copy of its repository.")],
    flags: Flags,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take this many pull requests, at random.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed draws the same sample.")] = 0,
    language: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Take only projects in these languages (a,b).")
    ] = None,
    repository: Annotated[
        list[str] | None, typer.Option(metavar="OWNER/NAME", help="Take only these repositories (a,b).")
    ] = None,
    as_json: AsJson = False,
    out: Out = None,
) -> int:
    """Make a suite of a public benchmark's pull requests, and fetch their repositories."""
    if name not in READERS:
        raise CalibrationError(
            "usage", f"`{name}` is no set that can be imported. Choose {' or '.join(READERS)}."
        )
    options = load_options({**flags, "suite": None}, Path.cwd())
    data = READERS[name](path)
    require_safe_outputs([Target("suite", out)] if out else [], options, list(map(str, data.files)))
    choice = Choice(comma_separated(language or []), comma_separated(repository or []), sample, seed)
    suite = imported_suite(data, choice, Clones.of(Path.cwd(), options.repos), new_listener())
    if out:
        save(out, to_json(suite))
    emit(suite, import_summary, as_json)
    if out:
        repos = ["--repos", str(options.repos)] if "repos" in flags else []
        say(
            f"Wrote {out}. Next: review-calibration run {shlex.join(['--suite', str(out), *repos])} --review-cmd …"
        )
    elif not as_json:
        say("Nothing was written. To keep this, add --out suite.json")
    return Exit.PASS
