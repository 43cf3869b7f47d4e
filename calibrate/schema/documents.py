"""Reads the files that users bring, with errors that name the file, the place and the cause."""

import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from calibrate.errors import CalibrationError
from calibrate.system.text import decode_text
from mutants.record import Record

MEGABYTE = 1024 * 1024
DOCUMENT_LIMIT_MB = 1024
_TELLING_KEYS = {"cases": "suite", "recallDelta": "comparison", "noneCaught": "ranking", "gatePass": "report"}
Model = TypeVar("Model", bound=BaseModel)


def read_bytes(path: Path, what: str, limit_mb: int) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(limit_mb * MEGABYTE + 1)
    except OSError as error:
        raise CalibrationError(
            "bad-input", f"Cannot read the {what} {path}: {error.strerror}. Check the path."
        ) from None
    if len(data) > limit_mb * MEGABYTE:
        raise CalibrationError(
            "bad-input", f"The {what} {path} is over the limit of {limit_mb} MB. Split it."
        )
    return data


def read_text(path: Path, what: str, limit_mb: int) -> str:
    try:
        return decode_text(read_bytes(path, what, limit_mb))
    except UnicodeError as error:
        raise CalibrationError(
            "bad-input", f"The {what} {path} is not Unicode ({error}). Save it as UTF-8."
        ) from None


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise CalibrationError(
            "bad-input", f"{where} is not valid JSON: {error}. Mend that and try again."
        ) from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CalibrationError(
            "bad-input", f"{path} is not valid TOML: {error}. Mend that and try again."
        ) from None


def read_json(path: Path, what: str, limit_mb: int) -> Any:
    return parse_json(read_text(path, what, limit_mb), f"The {what} {path}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of two equal keys, which would silently drop what the user wrote."""
    value = dict(pairs)
    if len(value) != len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(
            f"the key {next(key for key in value if keys.count(key) > 1)!r} stands twice in one object"
        )
    return value


def problems_of(error: ValidationError) -> list[str]:
    return [
        ": ".join(filter(None, [".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ")]))
        for each in error.errors()
    ]


def problem_list(heading: str, problems: list[str]) -> CalibrationError:
    return CalibrationError("bad-input", "\n".join([heading, *(f"  - {problem}" for problem in problems)]))


def load_versioned(kind: type[Model], path: Path, what: str) -> Model:
    return versioned(kind, read_json(path, what, DOCUMENT_LIMIT_MB), f"{path}", what)


def kind_of(document: Any) -> str | None:
    """Which of the documents that users pass around it is."""
    is_ours = isinstance(document, dict) and "schemaVersion" in document
    return next((name for key, name in _TELLING_KEYS.items() if is_ours and key in document), None)


def versioned(kind: type[Model], document: Any, where: str, what: str) -> Model:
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
            f"{where} has format version {version!r}, and this release reads {' and '.join(map(str, known))}. "
            + (
                "Upgrade review-calibration."
                if isinstance(version, int) and version > max(known)
                else "No release writes that: restore the file, or make it again."
            ),
        )
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        raise problem_list(f"{where} is not a valid {what}:", problems_of(error)[:8]) from None


Part = TypeVar("Part", bound=Record)


def part_of(whole: BaseModel, kind: type[Part], **changes: Any) -> Part:
    """The fields that `kind` shares with `whole`, as a `kind`."""
    fields = kind.model_fields
    return kind(**{**{name: value for name, value in whole if name in fields}, **changes})
