"""The stored runs, as a command's flags and the config file name them."""

from pathlib import Path

from calibrate.analysis.comparable import require_finished
from calibrate.analysis.held_out import with_held_out
from calibrate.cli.console import new_listener
from calibrate.cli.flags import Flags
from calibrate.pipeline.stored_runs import StoredRuns
from calibrate.render.checks import Result
from calibrate.schema.comparison import Comparison
from calibrate.schema.documents import read_json
from calibrate.schema.failure import Failure
from calibrate.schema.loader import DOCUMENT_LIMIT_MB, kind_of, versioned
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.settings.config import load_options
from calibrate.store.runs import Store, StoredRun, locate_run
from calibrate.store.splits import known_splits


def stored_runs(flags: Flags) -> StoredRuns:
    return StoredRuns(Path.cwd(), load_options(flags, Path.cwd()), new_listener())


def find_store(flags: Flags) -> Store | None:
    return stored_runs(flags).store


def up_to_date(report: Report, flags: Flags) -> Report:
    return stored_runs(flags).up_to_date(report)


def kept(report: Report, store: Store | None) -> Report:
    report = with_held_out(report, known_splits(store))
    if store:
        store.keep_derived(report)
    return report


def load_result(name: str, flags: Flags) -> Result:
    found = locate_run(name, find_store(flags))
    if isinstance(found, StoredRun):
        return _result_of(found.report(), flags)
    document = read_json(found, "report", DOCUMENT_LIMIT_MB)
    if isinstance(document, dict) and isinstance(error := document.get("error"), dict):
        return Failure(code=str(error.get("code")), message=str(error.get("message")))
    if kind_of(document) == "comparison":
        return versioned(Comparison, document, name, "comparison")
    if kind_of(document) == "ranking":
        return versioned(Ranking, document, name, "ranking")
    return _result_of(versioned(Report, document, name, "report"), flags)


def _result_of(report: Report, flags: Flags) -> Result:
    """What `run --against` ended with is its comparison, and its own gates could read as a pass."""
    if report.comparison:
        return report.comparison
    require_finished(report)
    return up_to_date(report, flags)
