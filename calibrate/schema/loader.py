"""The one way in for a stored document: check its kind and version, migrate it, and validate it."""

from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from calibrate.errors import CalibrationError
from calibrate.schema.documents import problem_list, problems_of, read_json
from calibrate.schema.migrations import migrate

DOCUMENT_LIMIT_MB = 1024
_TELLING_KEYS = {"cases": "suite", "recallDelta": "comparison", "noneCaught": "ranking", "gatePass": "report"}
Model = TypeVar("Model", bound=BaseModel)


def load_versioned(kind: type[Model], path: Path, what: str, plan: Path | None = None) -> Model:
    """`plan` is the stored plan of the run that the document belongs to, which a migration may need."""
    return versioned(kind, read_json(path, what, DOCUMENT_LIMIT_MB), f"{path}", what, plan)


def load_if_intact(kind: type[Model], path: Path) -> Model | None:
    """For caches and the like, where a file that is missing, damaged or too new is no error."""
    with suppress(CalibrationError):
        return load_versioned(kind, path, "file")
    return None


def kind_of(document: Any) -> str | None:
    """Which of the documents that users pass around it is."""
    is_ours = isinstance(document, dict) and "schemaVersion" in document
    return next((name for key, name in _TELLING_KEYS.items() if is_ours and key in document), None)


def versioned(kind: type[Model], document: Any, where: str, what: str, plan: Path | None = None) -> Model:
    """Each record lists the versions that it reads, and never drops one, so that old files always open."""
    if isinstance(document, dict) and isinstance(document.get("error"), dict):
        cause = document["error"].get("message")
        raise CalibrationError("bad-input", f"{where} holds an error, not a {what}: {cause}")
    version = document.get("schemaVersion") if isinstance(document, dict) else None
    if version is None:
        hint = (
            " A list of plants goes to --plants-file."
            if isinstance(document, list) and what == "suite"
            else ""
        )
        raise CalibrationError("bad-input", f"{where} is not a {what}: it has no `schemaVersion`.{hint}")
    actual = kind_of(document) or what
    if what in _TELLING_KEYS.values() and actual != what:
        raise CalibrationError("bad-input", f"{where} is a {actual}, not a {what}. Give a {what} here.")
    if version not in (known := get_args(kind.model_fields["schema_version"].annotation)):
        raise CalibrationError(
            "bad-input",
            f"{where} has format version {version!r}, and this release reads up to {max(known)}. "
            + (
                "Upgrade review-calibration."
                if isinstance(version, int) and version > max(known)
                else "No release writes that: restore the file, or make it again."
            ),
        )
    migrate(kind, document, lambda: _read_plan(plan))
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        raise problem_list(f"{where} is not a valid {what}:", problems_of(error)[:8]) from None


def _read_plan(path: Path | None) -> object:
    with suppress(CalibrationError):  # A damaged plan must not hide its run's report.
        return path and read_json(path, "run plan", DOCUMENT_LIMIT_MB)
    return None
