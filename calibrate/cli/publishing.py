"""The commands that put a result before others: report, comment and schema."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from calibrate.cli.console import say, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.output import Outputs
from calibrate.cli.stored import RUN_HELP, find_store, up_to_date
from calibrate.errors import Exit
from calibrate.records.comparison import Comparison
from calibrate.records.documents import DOCUMENT_LIMIT_MB, kind_of, read_json, versioned
from calibrate.records.failure import Failure
from calibrate.records.ranking import Ranking
from calibrate.records.report import Report
from calibrate.render.checks import Result
from calibrate.render.formats import BY_SUFFIX, RENDERERS
from calibrate.render.markdown import comment_marker
from calibrate.render.schemas import Kind, schema_of
from calibrate.settings.config import load_options
from calibrate.store.runs import StoredRun, locate_run

ResultName = Annotated[
    str, typer.Argument(metavar="RUN", help=f"{RUN_HELP} A comparison's or ranking's JSON file will do too.")
]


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
            outputs.write(_load(run, flags))
    else:
        sys.stdout.buffer.write(RENDERERS[name](_load(run, flags)).encode())
    return Exit.PASS


@with_flags("decisions", "store")
def comment(
    run: ResultName,
    flags: Flags,
    key: Annotated[str, typer.Option(help="Tells this comment from those of other reviewers' gates.")] = "",
) -> int:
    """In CI, post a result on the pull or merge request, or update the comment that is there."""
    from calibrate.forge.comments import current_thread

    text, thread = RENDERERS["markdown"](_load(run, flags)), current_thread(os.environ)
    say(
        f"Comment {thread.keep(comment_marker(key), text)}."
        if thread
        else "This is no pull or merge request, so there is no comment."
    )
    return Exit.PASS


def schema(
    kind: Annotated[Kind | None, typer.Argument(help="By default, one schema for all.")] = None,
    as_json: AsJson = True,
) -> int:
    """Print the JSON Schema of reports, suites, comparisons, rankings or plants files."""
    show_json(schema_of(kind))
    return Exit.PASS


def _load(name: str, flags: Flags) -> Result:
    found = locate_run(name, find_store(flags))
    if isinstance(found, StoredRun):
        return up_to_date(found.report(), flags)
    document = read_json(found, "report", DOCUMENT_LIMIT_MB)
    if isinstance(document, dict) and isinstance(error := document.get("error"), dict):
        return Failure(code=str(error.get("code")), message=str(error.get("message")))
    if kind_of(document) == "comparison":
        return versioned(Comparison, document, name, "comparison")
    if kind_of(document) == "ranking":
        return versioned(Ranking, document, name, "ranking")
    return up_to_date(versioned(Report, document, name, "report"), flags)
