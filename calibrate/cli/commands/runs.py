"""The `runs` commands."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from calibrate.analysis.held_out import with_held_out
from calibrate.cli.arguments import RunName
from calibrate.cli.console import say, show, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.cli.output import emit, page_path
from calibrate.cli.protected_paths import Target, require_safe_outputs
from calibrate.cli.stored_runs import find_store, up_to_date
from calibrate.errors import CalibrationError, Exit
from calibrate.render import runs as views
from calibrate.render.html import html
from calibrate.render.terminal import line
from calibrate.schema.listings import Trend
from calibrate.schema.stored import RecordState
from calibrate.settings.config import load_options
from calibrate.store import browsing
from calibrate.store.catalogue import Catalogue
from calibrate.store.runs import Store, is_file_name, load_report
from calibrate.store.shared_runs import RecordedRun
from calibrate.store.shared_runs_sync import RecordLink
from calibrate.store.splits import known_splits
from calibrate.system.atomic import save
from calibrate.system.text import count, printable

app = typer.Typer(help="Browse and prune the stored runs, and share them in the team's record.")
_NO_RECORD = "Name the record's git remote with --record, or with `record` in the config file."


def _store(flags: Flags) -> Store:
    if store := find_store(flags):
        return store
    raise CalibrationError("git", "Runs are stored in a repository. Run this inside one, or name a --store.")


def _with_record(flags: Flags) -> Store:
    """Reading asks the remote only when we have no copy of it yet."""
    store, given = _store(flags), load_options(flags, Path.cwd()).record
    if given is not None:
        link, state = RecordLink.to(given, store.record, Path.cwd()), store.record.state()
        if not (state and state.last_sync and state.remote == link.remote.name):
            try:
                link.sync()
            except CalibrationError as error:
                _warn(error.message)
    return store


def _warn(message: str) -> None:
    say(f"warning: {message}")


def _read_at(state: RecordState | None) -> dict[str, object]:
    return {"record": state and state.model_dump(mode="json")}


@app.command("list")
@with_flags("record", "store")
def list_runs(
    flags: Flags,
    reviewer: Annotated[
        str, typer.Option(metavar="TEXT", help="Only runs whose label or review command holds this.")
    ] = "",
    report: Annotated[
        str | None, typer.Option(metavar="FILE.html", help="Also write a page that plots it.")
    ] = None,
    as_json: AsJson = False,
) -> int:
    """Show each reviewer's recall over time, from the store and the record."""
    page = None if report is None else page_path(report)
    require_safe_outputs([Target("html", page)] if page else [], load_options(flags, Path.cwd()), [])
    runs = Catalogue.of(_with_record(flags))
    trend = Trend(runs=tuple(runs.trends(reviewer)), record=runs.state)
    if page:
        save(page, html(trend))
    emit(trend, views.trend_lines, as_json)
    return Exit.PASS


@app.command("show")
@with_flags("record", "decisions", "store")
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
        _show_report(run, flags, as_json)
        return Exit.PASS
    outputs = browsing.outputs(_store(flags), run, review)
    if as_json:
        show_json({"outputs": [each.model_dump(mode="json") for each in outputs]})
    elif review is None:
        show(views.output_lines(outputs))
    else:
        print(printable(outputs[0].text), end="")
    return Exit.PASS


def _show_report(name: str, flags: Flags, as_json: bool) -> None:
    found = _with_record(flags).any_run(name) if find_store(flags) and not is_file_name(name) else None
    report = up_to_date(found.report() if found else load_report(name, None), flags)
    state = found.view.state if isinstance(found, RecordedRun) else None
    if as_json:
        show_json(report.model_dump(mode="json") | (_read_at(state) if state else {}))
    else:
        show([*views.whole_run(report), *views.record_lines(state)])


@app.command()
@with_flags("record", "store")
def search(
    phrase: str,
    flags: Flags,
    limit: Annotated[int, typer.Option(min=1, help="Most matches to show.")] = 50,
    as_json: AsJson = False,
) -> int:
    """Find the plants, findings and verdicts that hold a phrase, newest run first."""
    runs = Catalogue.of(_with_record(flags))
    hits = list(islice(browsing.search(runs.reports(_warn), phrase), limit + 1))
    if as_json:
        matches = [hit.model_dump(mode="json") for hit in hits[:limit]]
        show_json({"matches": matches, "truncated": len(hits) > limit, **_read_at(runs.state)})
    else:
        show([*views.hit_lines(hits[:limit], len(hits) > limit), *views.record_lines(runs.state)])
    return Exit.PASS


@app.command()
@with_flags("record", "store")
def status(flags: Flags, as_json: AsJson = False) -> int:
    """Say where the store is and how large, and when the record was last synced."""
    emit(browsing.status(_with_record(flags)), views.status_lines, as_json)
    return Exit.PASS


@app.command()
@with_flags("record", "sandbox", "store")
def push(flags: Flags, run: RunName = "latest", as_json: AsJson = False) -> int:
    """Add a run to the team's record. It holds the answers, so the reviewer must not be able to read it."""
    store, options = _store(flags), load_options(flags, Path.cwd())
    if options.record is None:  # Never the remote of the last sync: that may be somebody else's.
        raise CalibrationError("usage", _NO_RECORD)
    report, sandboxes = with_held_out(load_report(run, store), known_splits(store)), [options.sandbox]
    for source in (report.run_id, *report.made_from):
        with suppress(CalibrationError):  # A report from elsewhere has no plan here.
            sandboxes.append(store.run(source).plan().options.get("sandbox"))
    pushed = RecordLink.to(options.record, store.record, Path.cwd()).push(report, filter(None, sandboxes))
    if pushed.differs:
        _warn("The record has another version of this run, and keeps it. `rescore` makes a new run of yours.")
    emit(pushed, views.pushed_lines, as_json)
    return Exit.PASS


@app.command()
@with_flags("record", "store")
def sync(flags: Flags, as_json: AsJson = False) -> int:
    """Reset our copy of the team's record to the remote."""
    store = _store(flags)
    link = RecordLink.find(load_options(flags, Path.cwd()).record, store.record, Path.cwd())
    if link is None:
        raise CalibrationError("usage", _NO_RECORD)
    link.sync()
    emit(browsing.status(store), views.status_lines, as_json)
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
