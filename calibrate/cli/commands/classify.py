"""The `classify` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.output import emit
from calibrate.errors import Exit
from calibrate.git.repository import Repository
from calibrate.judging import classifier
from calibrate.models.resolve import Models
from calibrate.render.classify import classification_lines
from calibrate.settings.config import load_options
from calibrate.settings.options import model_options
from calibrate.settings.roles import JUDGE
from calibrate.settings.rules import read_rules


@with_flags("rules", *model_options(JUDGE))
def classify(
    base: Annotated[str, typer.Option(metavar="REF", help="The change is what --head has and this lacks.")],
    flags: Flags,
    head: Annotated[str, typer.Option(metavar="REF", help="The end of the change.")] = "HEAD",
    as_json: AsJson = False,
) -> int:
    """Ask a model, one rule at a time, whether a change breaks your team's rules. Exit 2 when one is broken."""
    cwd, listener = Path.cwd(), new_listener()
    options, repo = load_options(flags, cwd), Repository.find(cwd)
    asker = classifier.Classifier.of(
        Models(options, cwd, None, listener), read_rules(options.rules, cwd), listener
    )
    if repo.dirty_files():
        listener.note("Your uncommitted changes are not part of this.")
    result = classifier.classify(repo, base, head, asker)
    emit(result, classification_lines, as_json)
    return Exit.GATE_FAILED if result.verdict == "broken" else Exit.PASS
