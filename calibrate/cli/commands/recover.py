"""The `recover` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener, say, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.errors import Exit
from calibrate.pipeline.context import Context
from calibrate.reviewers.bot.sandbox import clear_leftovers
from calibrate.settings.config import load_options
from calibrate.system.text import count


@with_flags("forge_pause", "store")
def recover(
    flags: Flags,
    as_json: AsJson = False,
    keep_edits: Annotated[
        bool,
        typer.Option(
            "--keep-edits", help="Leave files that were edited since as they are, and restore the rest."
        ),
    ] = False,
) -> int:
    """Undo what a killed run left."""
    context = Context.open(Path.cwd(), load_options(flags, Path.cwd()), new_listener())
    restored, swept = context.recover(keep_edits=keep_edits)
    closed = clear_leftovers(context.store, context.options.forge_pause, context.listener)
    if as_json:
        show_json({"restored": restored or [], "checkoutsRemoved": swept, "pullRequestsClosed": closed})
    elif closed:
        say(f"Closed {count(closed, 'pull request')} in the sandbox, and deleted their branches.")
    elif restored is None and not swept:
        say("Nothing to recover.")
    return Exit.PASS
