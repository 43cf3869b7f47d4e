"""The config file that `init` writes."""

import json
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.settings.options import Options, flag_name
from calibrate.settings.roles import JUDGE
from calibrate.system.redaction import redact_command, secrets_of
from calibrate.system.text import visible

CONFIG_FILE = "review-calibration.toml"
SUITE_FILE = "review-calibration-suite.json"

# As keys, these would have every run of the suite remark on them. So they stand in the `plan` command.
PLANNING = ("witness_cmd", "copy_paths", "link", "setup_cmd", "include", "exclude")
RUNNING = ("review_cmd", "review_exit_codes", "model", "model_base_url", *JUDGE.options)


def require_writable(options: Options) -> None:
    """The file will be committed, so it may hold no key."""
    for name, value in _given(options, (*RUNNING, *PLANNING)):
        for text in map(str, value if isinstance(value, list) else [value]):
            if redact_command(text) != text or (name.endswith("_cmd") and secrets_of(text)):
                raise CalibrationError(
                    "usage",
                    f"--{flag_name(name)} seems to hold a key, and would be written to "
                    f"{CONFIG_FILE}. Have the program read it from the environment, or put the command in a script.",
                )
            if text.encode(errors="replace").decode() != text:
                raise CalibrationError(
                    "usage",
                    f"--{flag_name(name)} is not valid UTF-8, as {CONFIG_FILE} must be. Rename what it names.",
                )


def config_text(options: Options, instructions: Sequence[str] = ()) -> str:
    reviewer, judge = (_keys(options, names) for names in (RUNNING[:2], RUNNING[2:]))
    if instructions:
        reviewer += [
            "# It gets these files as they are today, in every old commit.",
            f"copy = {_toml(instructions)}",
        ]
    is_offline = options.keyword(JUDGE)
    lines = [
        "# Any option of `review-calibration run` can go here. A flag wins over it.",
        "",
        "# The reviewer under test. It must not post comments anywhere.",
        *reviewer,
        "",
        "# Accepts only a quoted fix. For a model, set its key and write anthropic, openai or gemini."
        if is_offline
        else "# Confirms each finding. Keep it the same for runs that you will compare.",
        *judge,
        "",
        "# The frozen bugs; commit the file.",
        "# Once a model judges, plan your past bugs in its place:"
        if is_offline
        else "# To plan all past bugs of the last 1,000 commits in its place (--last N looks further):",
        *(f"#   {row}" for row in visible(plan_command(options)).split("\n")),
        "# In a young repository, use --source history,operator --last 100.",
        f"suite = {_toml(SUITE_FILE)}",
        "",
        "# The share of the bugs that must be caught. Set it from your first results.",
        f"min-recall = {options.min_recall}",
    ]
    return "\n".join([*lines, ""])


def plan_command(options: Options) -> str:
    words = ["review-calibration", "plan", "--source", "history"]
    for name, value in _given(options, PLANNING):
        for item in value if isinstance(value, list) else [value]:
            words += [f"--{flag_name(name)}", item]
    return shlex.join([*words, "--out", SUITE_FILE])


def _given(options: Options, names: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    for name in names:
        if (value := getattr(options, name)) != Options.model_fields[name].default:
            is_list = isinstance(value, tuple)
            yield name, [each if isinstance(each, int) else str(each) for each in value] if is_list else value


def _keys(options: Options, names: tuple[str, ...]) -> list[str]:
    return [f"{flag_name(name)} = {_toml(value)}" for name, value in _given(options, names)]


def _toml(value: Any) -> str:
    """JSON's strings and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
