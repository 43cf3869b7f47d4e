"""The `triage` commands."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import typer

from calibrate.cli.console import say, show, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.errors import CalibrationError, Exit
from calibrate.git.repository import Folder
from calibrate.planning.names import categories_with, require_known
from calibrate.render.findings import finding_lines, groups_in, pending_lines
from calibrate.render.terminal import line
from calibrate.schema.decision import Decision, Reason, Unmatched
from calibrate.schema.loader import load_versioned
from calibrate.schema.report import Report
from calibrate.schema.suite import Suite
from calibrate.settings.config import load_options
from calibrate.store.decision_writer import record_all, record_on_bugs
from calibrate.store.decisions import decisions_path, read_decisions, triaged, unmatched
from calibrate.store.runs import Store, load_report, working_folder
from mutants.plant import Plant

app = typer.Typer(
    help="Decide on bugs, and on findings that match none. On a terminal, `triage` alone walks through the findings."
)

Found = TypeVar("Found")
FindingIds = Annotated[
    list[str], typer.Argument(metavar="ID...", help="From `triage list`; their starts are enough.")
]
FromRun = Annotated[
    str | None,
    typer.Option("--run", metavar="RUN", help="A report file or stored run; by default all that are stored."),
]
Revises = Annotated[
    str | None, typer.Option(metavar="DECISION", help="The earlier decision that this one replaces.")
]
Note = Annotated[str | None, typer.Option(help="Why, for the next reader.")]


@dataclass(frozen=True)
class _Queue:
    repo: Folder
    path: Path
    reports: list[Report]

    @classmethod
    def open(cls, flags: Flags, run: str | None) -> "_Queue":
        options, repo = load_options(flags, Path.cwd()), working_folder(Path.cwd())
        store, path = Store.of(repo, options.store), decisions_path(repo, options.decisions)
        reports = (
            [load_report(run, store)]
            if run
            else list(store.reports(lambda message: say(f"warning: {message}")))
        )
        decisions = read_decisions(path)
        return cls(repo, path, [triaged(report, decisions) for report in reports])

    def pending(self) -> list[Unmatched]:
        return unmatched(self.reports, only_pending=True)

    def find_all(self, names: Sequence[str]) -> list[Unmatched | Decision]:
        known: dict[str, Unmatched | Decision] = {each.finding: each for each in read_decisions(self.path)}
        known |= {each.id: each for each in unmatched(self.reports)}
        return _by_ids(known, names, "finding that matches no plant", "`triage list` shows the ids.")

    def decide(
        self, findings: Sequence[Unmatched | Decision], revises: str | None, as_json: bool, **choice: Any
    ) -> int:
        decisions = record_all(self.repo, self.path, findings, revises, **choice)
        if as_json:
            documents = [each.model_dump(mode="json") for each in decisions]
            show_json({**documents[0], "decisions": documents})
        else:
            for each in decisions:
                print(f"Finding {each.finding} {each.decision} (decision {each.id}).")
            print(f"Commit {self.path.name}.")
        return Exit.PASS


def _by_ids(known: Mapping[str, Found], names: Sequence[str], what: str, hint: str) -> list[Found]:
    ids = []
    for name in names:
        found = [key for key in known if name and key.startswith(name)]
        if len(found) != 1:
            problem = f"Several {what.split()[0]}s start with" if found else f"No {what} has the id"
            raise CalibrationError("usage", f"{problem} `{name}`. {hint}")
        ids += found
    return [known[each] for each in dict.fromkeys(ids)]


@app.command("list")
@with_flags("decisions", "store")
def list_pending(flags: Flags, run: FromRun = None, as_json: AsJson = False) -> int:
    """Show the pending findings, the likely real and the serious first."""
    pending = _Queue.open(flags, run).pending()
    if as_json:
        show_json({"findings": [finding.model_dump(mode="json") for finding in pending]})
    else:
        show(pending_lines(pending))
    return Exit.PASS


@app.command()
@with_flags("decisions", "store")
def decline(
    findings: FindingIds,
    reason: Annotated[Reason, typer.Option(help="Why it is not worth acting on.")],
    flags: Flags,
    note: Note = None,
    revises: Revises = None,
    run: FromRun = None,
    as_json: AsJson = False,
) -> int:
    """Record that findings are noise. That also holds for those that say the same."""
    queue = _Queue.open(flags, run)
    return queue.decide(
        queue.find_all(findings), revises, as_json, decision="declined", reason=reason, note=note
    )


@app.command()
@with_flags("decisions", "store")
def publish(
    findings: FindingIds,
    flags: Flags,
    reproduced: Annotated[bool, typer.Option("--reproduced", help="You have seen the bug happen.")] = False,
    note: Note = None,
    revises: Revises = None,
    run: FromRun = None,
    as_json: AsJson = False,
) -> int:
    """Record that findings are real bugs. That also holds for those that say the same."""
    queue = _Queue.open(flags, run)
    return queue.decide(
        queue.find_all(findings), revises, as_json, decision="published", reproduced=reproduced, note=note
    )


@app.command()
@with_flags("suite", "decisions", "store")
def bug(
    bugs: Annotated[
        list[str], typer.Argument(metavar="ID...", help="From a report or a suite; their starts are enough.")
    ],
    flags: Flags,
    drop: Annotated[bool, typer.Option("--drop", help="It is no bug, or no fair one.")] = False,
    severity: Annotated[
        Literal["low", "medium", "high"] | None, typer.Option(help="Its true severity.")
    ] = None,
    category: Annotated[str | None, typer.Option(help="Its true category.")] = None,
    note: Note = None,
    run: FromRun = None,
    as_json: AsJson = False,
) -> int:
    """Drop or relabel known bugs. Every later plan and run obeys."""
    if drop == bool(severity or category):
        raise CalibrationError("usage", "Give either --drop, or a --severity or --category.")
    queue, suite = _Queue.open(flags, run), load_options(flags, Path.cwd()).suite
    plants: list[Plant] = [plant for report in queue.reports for plant in report.plants]
    plants += load_versioned(Suite, suite, "suite").plants if suite and not run else []
    if category:
        require_known("category", [category], categories_with(plants))
    hint = "`runs show` prints the ids of a run's bugs. For a bug that no stored run has, name its --suite."
    found = _by_ids({plant.id: plant for plant in plants}, bugs, "bug", hint)
    decisions = record_on_bugs(
        queue.repo, queue.path, found, drop=drop, severity=severity, category=category, note=note
    )
    if as_json:
        show_json({"decisions": [each.model_dump(mode="json") for each in decisions]})
    else:
        outcome = "dropped" if drop else f"now {', '.join(filter(None, [severity, category]))}"
        show(line(f"Bug {each.id}, at {each.file}:{each.line}, is {outcome}.") for each in found)
        print(f"Commit {queue.path.name}.")
    return Exit.PASS


@app.callback(invoke_without_command=True)
@with_flags("decisions", "store")
def walk(context: typer.Context, flags: Flags, run: FromRun = None, as_json: AsJson = False) -> int:
    if context.invoked_subcommand:
        if flags or run or as_json:
            raise CalibrationError("usage", f"Put the options after `triage {context.invoked_subcommand}`.")
        return Exit.PASS
    if as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return list_pending(run=run, as_json=as_json, **{"decisions": None, "store": None, **flags})
    queue = _Queue.open(flags, run)
    pending = groups_in(queue.pending())
    for number, (finding, *alike) in enumerate(pending, 1):
        print(f"\n{number} of {len(pending)}")
        show(finding_lines(finding, alike, 2000))
        answer = _choose("publish", "decline", "skip", "quit")
        if answer == "quit":
            break
        if answer == "publish":
            reproduced, note = typer.confirm("Have you reproduced it?"), input("Note: ").strip() or None
            queue.decide([finding], None, False, decision="published", reproduced=reproduced, note=note)
        elif answer == "decline":
            queue.decide([finding], None, False, decision="declined", reason=_choose(*get_args(Reason)))
    if not pending:
        show(pending_lines([]))
    return Exit.PASS


def _choose(*choices: str) -> str:
    while True:
        typed = typer.prompt(f"{', '.join(choices)} (the first letter is enough)").strip().lower()
        if found := [choice for choice in choices if typed and choice.startswith(typed)]:
            return found[0]
