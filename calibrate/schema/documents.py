"""Reads the files that users bring, with errors that name the file, the place and the cause."""

import json
import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from calibrate.errors import CalibrationError
from calibrate.system.text import decode_text

MEGABYTE = 1024 * 1024


def read_bytes(path: Path, what: str, limit_mb: int) -> bytes:
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # A pipe has none, and is cut off as it is read.
            data = stream.read(limit_mb * MEGABYTE + 1) if size <= limit_mb * MEGABYTE else b""
    except OSError as error:
        raise CalibrationError(
            "bad-input", f"Cannot read the {what} {path}: {error.strerror}. Check the path."
        ) from None
    if max(size, len(data)) > limit_mb * MEGABYTE:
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
            "bad-input", f"{where} is not valid JSON: {_explained(error, text)}. Fix that and try again."
        ) from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CalibrationError(
            "bad-input", f"{path} is not valid TOML: {_explained(error, text)}. Fix that and try again."
        ) from None


def _explained(error: Exception, text: str) -> str:
    """A pasted no-break space or curly quote looks like the right character, so it is named."""
    if place := re.search(r"line (\d+),? column (\d+)", str(error)):
        line, column = (int(number) - 1 for number in place.groups())
        found = "".join(text.split("\n")[line : line + 1])[column : column + 1]
        if not found.isascii():
            return f"{error}, where there is U+{ord(found):04X} {unicodedata.name(found, '')}".rstrip()
    return str(error)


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
