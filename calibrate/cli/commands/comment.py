"""The `comment` command."""

import os
from typing import Annotated

import typer

from calibrate.cli.arguments import ResultName
from calibrate.cli.console import say
from calibrate.cli.flags import Flags, with_flags
from calibrate.cli.stored_runs import load_result
from calibrate.errors import Exit
from calibrate.render.formats import RENDERERS
from calibrate.render.markdown import comment_marker


@with_flags("decisions", "store")
def comment(
    run: ResultName,
    flags: Flags,
    key: Annotated[str, typer.Option(help="Tells this comment from those of other reviewers' gates.")] = "",
) -> int:
    """In CI, post a result on the pull or merge request, or update the comment that is there."""
    from calibrate.forge.comments import current_thread

    text, thread = RENDERERS["markdown"](load_result(run, flags)), current_thread(os.environ)
    say(
        f"Comment {thread.keep(comment_marker(key), text)}."
        if thread
        else "This is no pull or merge request, so there is no comment."
    )
    return Exit.PASS
