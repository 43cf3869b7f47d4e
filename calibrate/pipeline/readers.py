"""Turns the options into the reader of reviews, before anything is spent."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibrate.chat.command import CommandChat
from calibrate.chat.model import NamedModel
from calibrate.errors import CalibrationError
from calibrate.judging.setup import ConfiguredJudge
from calibrate.reviewers.reading import OutputReader
from calibrate.settings.options import JudgeOptions, ReadingOptions
from calibrate.store.runs import Store

# A reader's answer is much longer than a verdict.
TIMEOUT_FACTOR = 3


def configure_reader(
    options: ReadingOptions,
    judging: JudgeOptions,
    judge: ConfiguredJudge | None,
    cwd: Path,
    store: Store | None,
) -> OutputReader:
    timeout, answers = TIMEOUT_FACTOR * judging.judge_timeout, store.answers if store else None

    def by_command(line: str, flag: str, variables: Sequence[str]) -> OutputReader:
        command = CommandChat.of(line, flag, cwd, variables, timeout)
        return OutputReader(options, NamedModel.of_command(command, line, answers))

    if options.reader == "rules":
        if options.reader_cmd:
            raise CalibrationError("usage", "--reader rules and --reader-cmd both say who reads. Drop one.")
        return OutputReader(options)
    if options.reader_cmd:
        return by_command(options.reader_cmd, "--reader-cmd", options.reader_env)
    if judge and judge.endpoint:
        # A server that was given no model's name answers with whatever it has loaded.
        return OutputReader(
            options, NamedModel.at(judge.endpoint, timeout, answers if judge.facts.model else None)
        )
    if options.reader == "auto":
        return OutputReader(options)
    if judging.judge_cmd:
        return by_command(judging.judge_cmd, "--judge-cmd", judging.judge_env)
    raise CalibrationError(
        "usage",
        "--reader model uses the judge's model, and there is none. Name one with --judge, or use --reader-cmd.",
    )


def setting_fields(reader: OutputReader) -> dict[str, Any]:
    """How a report says that it was read."""
    return {"reader": reader.facts, "unreadable": reader.options.unreadable, "format": reader.options.format}
