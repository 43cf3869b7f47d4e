"""Joins the config file and the flags into options. A flag wins."""

import difflib
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from calibrate.errors import CalibrationError
from calibrate.schema.documents import parse_toml, read_text
from calibrate.settings.options import Options, flag_name
from calibrate.settings.precedence import overridden
from calibrate.settings.roles import ROLES
from calibrate.system.commands import anchored, split_command
from calibrate.system.redaction import redact

_NAME = "review-calibration"
_FLAGS_ONLY = ("json", "out", "report", "dry-run", "prompt-only")
COMMAND_FIELDS = ("review_cmd", *(role.option("cmd") for role in ROLES))
_PATH_FIELDS = (
    "plants_file",
    "store",
    "repos",
    "copy_paths",
    "link",
    "judge_pairs",
    "suite",
    "decisions",
    "bot_preset",
    "bot_files",
    "rules",
)


def load_options(
    flags: Mapping[str, Any], cwd: Path | None, stored: Mapping[str, Any] | None = None
) -> Options:
    """`cwd` is where the search for a config file starts; None reads none. A `stored` run's options outrank it."""
    path, configured = find_config(cwd) if cwd else (None, {})
    if "resume" in flags:  # That run has the options that it was started with.
        configured = {name: value for name, value in configured.items() if name == "store"}
    try:
        return Options.model_validate(overridden(overridden(configured, stored or {}), flags))
    except ValidationError as error:
        problems = []
        for each in error.errors():
            field = str(each["loc"][0])
            origin = f"--{flag_name(field)}" if field in flags else f"`{flag_name(field)}` in {path}"
            hint = " Write a share, such as 0.7 for 70%." if each["type"] == "less_than_equal" else ""
            got = "" if field.endswith("_cmd") else f" (got {redact(repr(each['input']))})"
            problems.append(f"{origin}: {each['msg'].removeprefix('Value error, ')}{got}.{hint}")
        raise CalibrationError("usage", "\n".join(problems)) from None


def named_files(options: Mapping[str, Any]) -> Iterator[Path]:
    """The paths that options name, and the files in their commands, such as a script or a prompt."""
    for name, value in options.items():
        if value and name in _PATH_FIELDS and name not in ("store", "repos"):
            yield from map(Path, value if isinstance(value, list | tuple) else [value])
        elif value and name.endswith("_cmd"):
            with suppress(ValueError):  # The command that uses it says what is wrong with it.
                words = (word.rpartition("=")[2] for word in shlex.split(value))
                yield from map(Path, filter(os.path.isfile, words))


def config_places(cwd: Path) -> Iterator[Path]:
    """Nearest first, from `cwd` up to the top of the repository."""
    for directory in (cwd, *cwd.parents):
        yield from (directory / f"{_NAME}.toml", directory / "pyproject.toml")
        if (directory / ".git").exists():
            break


def find_config(cwd: Path) -> tuple[Path | None, dict[str, Any]]:
    for path in config_places(cwd):
        if path.is_file() and (table := _table(path)) is not None:
            return path, _fields(table, path, cwd)
    return None, {}


def _table(path: Path) -> Any:
    shared = path.name == "pyproject.toml"
    text = read_text(path, "config file", 16)
    if shared and _NAME not in text:
        return None
    document = parse_toml(text, path)
    tools = document.get("tool")
    if isinstance(tools, dict) and _NAME in tools:
        return tools[_NAME]
    return None if shared else document


def _fields(table: Any, path: Path, cwd: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise CalibrationError("bad-input", f"{path}: write the options as a table, [tool.{_NAME}].")
    known = {flag_name(field): field for field in Options.model_fields}
    fields = {}
    for key, value in table.items():
        field = known.get(key.replace("_", "-"))
        if key.replace("_", "-") in _FLAGS_ONLY:
            raise CalibrationError(
                "bad-input", f"{path}: `{key}` is a flag only. Give it on the command line."
            )
        if field is None:
            near = difflib.get_close_matches(key, known, 1)
            hint = f"Did you mean `{near[0]}`?" if near else f"`{_NAME} run --help` lists the options."
            raise CalibrationError("bad-input", f"{path}: `{key}` is not an option. {hint}")
        fields[field] = _from(path.parent, value) if field in _PATH_FIELDS else value
        if field in COMMAND_FIELDS and isinstance(value, str) and path.parent != cwd:
            with suppress(CalibrationError):  # The command that uses it says what is wrong with it.
                fields[field] = shlex.join(anchored(split_command(value, key), path.parent, script=True))
    return fields


def _from(directory: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_from(directory, item) for item in value]
    return directory / Path(value).expanduser() if isinstance(value, str) else value
