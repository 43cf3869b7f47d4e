"""The `misses` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from calibrate.analysis.misses import miss_report
from calibrate.cli.arguments import RunName
from calibrate.cli.console import new_listener, say, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.protected_paths import Target, require_safe_outputs
from calibrate.cli.stored_runs import find_store
from calibrate.errors import Exit
from calibrate.render.misses import brief_text
from calibrate.settings.config import load_options
from calibrate.store.runs import load_report
from calibrate.store.splits import known_splits
from calibrate.system.atomic import save
from calibrate.system.text import count

_NO_STORE = "There is no store outside a repository, so {}. Run this in the repository, or name its --store."


@with_flags("store")
def misses(
    run: RunName,
    flags: Flags,
    force: Annotated[
        bool, typer.Option("--force", help="Show held-out plants too. Tuning on them spoils the gate.")
    ] = False,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="Write the Markdown to this file.")] = None,
) -> int:
    """Write what a run missed, and why, as a brief for whoever edits the reviewer's prompt."""
    store = find_store(flags)
    require_safe_outputs([Target("brief", out)] if out else [], load_options(flags, Path.cwd()), [run])
    report = load_report(run, store)
    brief = miss_report(report, known_splits(store), force=force)
    if not (store or report.part or force):
        new_listener().warn(_NO_STORE.format("plants that a split held out may be shown"))
    if out:
        save(out, brief_text(brief))
        say(f"Wrote {out}: {count(brief.missed, 'miss', 'misses')}.")
    if as_json:
        show_json(brief)
    elif not out:
        sys.stdout.write(brief_text(brief))
    return Exit.PASS
