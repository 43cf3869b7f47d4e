"""Finds the runs that a command names, with today's triage decisions applied."""

from pathlib import Path

from calibrate.analysis.held_out import with_held_out
from calibrate.cli.flags import Flags
from calibrate.git.repository import Repository
from calibrate.render.checks import Result
from calibrate.schema.comparison import Comparison
from calibrate.schema.documents import read_json
from calibrate.schema.failure import Failure
from calibrate.schema.loader import DOCUMENT_LIMIT_MB, kind_of, versioned
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.scoring.report import Decide, redecided
from calibrate.settings.config import load_options
from calibrate.store.decisions import decider, decisions_path, read_decisions
from calibrate.store.runs import Store, StoredRun, locate_run
from calibrate.store.splits import known_splits


def find_store(flags: Flags) -> Store | None:
    return Store.find(Path.cwd(), load_options(flags, Path.cwd()).store)


def todays_decisions(flags: Flags) -> Decide | None:
    """None where there is no decisions file, so that a run's own stand."""
    path, repo = load_options(flags, Path.cwd()).decisions, Repository.around(Path.cwd())
    path = decisions_path(repo, path) if repo else path
    return decider(read_decisions(path)) if path and path.exists() else None


def up_to_date(report: Report, flags: Flags) -> Report:
    """With the splits and decisions made since. Decisions on a pooled report lie elsewhere, so its own stand."""
    report = with_held_out(report, known_splits(find_store(flags)))
    return redecided(report, None if report.pooled else todays_decisions(flags))


def kept(report: Report, store: Store | None) -> Report:
    report = with_held_out(report, known_splits(store))
    if store:
        store.keep_derived(report)
    return report


def load_result(name: str, flags: Flags) -> Result:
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
