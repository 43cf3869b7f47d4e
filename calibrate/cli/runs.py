"""The `runs` commands."""

from itertools import islice
from typing import Annotated

import typer

from calibrate.cli.console import say, show, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.output import emit
from calibrate.cli.stored import RunName, find_store, up_to_date
from calibrate.errors import CalibrationError, Exit
from calibrate.render.browsed import hit_lines, output_lines, trend_lines, whole_run
from calibrate.render.terminal import line
from calibrate.store import browsing
from calibrate.store.runs import Store, load_report
from calibrate.system.text import count, printable

app = typer.Typer(help="Browse and prune the stored runs.")


def _store(flags: Flags) -> Store:
    if store := find_store(flags):
        return store
    raise CalibrationError("git", "Runs are stored in a repository. Run this inside one, or name a --store.")


@app.command("list")
@with_flags("store")
def list_runs(
    flags: Flags,
    reviewer: Annotated[
        str, typer.Option(metavar="TEXT", help="Only runs whose label or review command holds this.")
    ] = "",
    as_json: AsJson = False,
) -> int:
    """Show each reviewer's recall over time."""
    runs = [
        each
        for each in map(browsing.summary, _store(flags).runs())
        if reviewer in (each.review_cmd or "") or reviewer in (each.label or "")
    ]
    if as_json:
        show_json({"runs": [each.model_dump(mode="json") for each in runs]})
    else:
        show(trend_lines(runs))
    return Exit.PASS


@app.command("show")
@with_flags("decisions", "store")
def show_run(
    flags: Flags,
    run: RunName = "latest",
    output: Annotated[
        bool, typer.Option("--output", help="Print what the reviewer printed, not the report.")
    ] = False,
    review: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print only the output of this review, bare.")
    ] = None,
    as_json: AsJson = False,
) -> int:
    """Show a run whole: every plant, finding and verdict."""
    if not output and review is None:
        emit(up_to_date(load_report(run, find_store(flags)), flags), whole_run, as_json)
        return Exit.PASS
    outputs = browsing.outputs(_store(flags), run, review)
    if as_json:
        show_json({"outputs": [each.model_dump(mode="json") for each in outputs]})
    elif review is None:
        show(output_lines(outputs))
    else:
        print(printable(outputs[0].text), end="")
    return Exit.PASS


@app.command()
@with_flags("store")
def search(
    phrase: str,
    flags: Flags,
    limit: Annotated[int, typer.Option(min=1, help="Most matches to show.")] = 50,
    as_json: AsJson = False,
) -> int:
    """Find the plants, findings and verdicts that hold a phrase, newest run first."""
    reports = _store(flags).reports(lambda message: say(f"warning: {message}"), newest_first=True)
    hits = list(islice(browsing.search(reports, phrase), limit + 1))
    if as_json:
        show_json(
            {"matches": [hit.model_dump(mode="json") for hit in hits[:limit]], "truncated": len(hits) > limit}
        )
    else:
        show(hit_lines(hits[:limit], len(hits) > limit))
    return Exit.PASS


@app.command()
@with_flags("store")
def status(flags: Flags, as_json: AsJson = False) -> int:
    """Say where the store is and how large."""
    found = browsing.status(_store(flags))
    held = (
        f"{count(found.runs, 'run')} ({found.unfinished} unfinished), "
        f"{count(found.cached_verdicts, 'cached verdict')}"
    )
    emit(found, lambda _: [line(found.path), line(f"{held}, {found.bytes / 1e6:.1f} MB")], as_json)
    return Exit.PASS


@app.command()
@with_flags("store")
def prune(
    flags: Flags,
    keep: Annotated[int, typer.Option(min=0, help="Keep this many of the newest runs.")] = 20,
    verdict_days: Annotated[int, typer.Option(min=0, help="Keep cached verdicts this many days.")] = 90,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: AsJson = False,
) -> int:
    """Delete old runs and cached verdicts, and nothing that the tool did not write."""
    gone = browsing.prune(_store(flags), keep, verdict_days, dry_run)
    what = f"{count(len(gone.runs), 'run')} and {count(gone.cached_verdicts, 'cached verdict')}"
    emit(
        gone,
        lambda _: [line(f"{'Would remove' if dry_run else 'Removed'} {what}, {gone.bytes / 1e6:.1f} MB.")],
        as_json,
    )
    return Exit.PASS
