"""Turns the options into the reader of reviews, before anything is spent."""

from pathlib import Path
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.judging.setup import ConfiguredJudge, judges_model
from calibrate.models.command import CommandChat
from calibrate.models.model import NamedModel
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
    if options.reader == "rules":
        if options.reader_cmd:
            raise CalibrationError("usage", "--reader rules and --reader-cmd both say who reads. Drop one.")
        return OutputReader(options)
    if options.reader_cmd:
        command = CommandChat.of(options.reader_cmd, "--reader-cmd", cwd, options.reader_env, timeout)
        return OutputReader(options, NamedModel.of_command(command, options.reader_cmd, answers))
    model = judges_model(judging, judge, cwd, timeout, answers, by_command=options.reader == "model")
    if model is None and options.reader == "model":
        raise CalibrationError(
            "usage",
            "--reader model uses the judge's model, and there is none. Name one with --judge, or use --reader-cmd.",
        )
    return OutputReader(options, model)


def setting_fields(reader: OutputReader) -> dict[str, Any]:
    """How a report says that it was read."""
    return {"reader": reader.facts, "unreadable": reader.options.unreadable, "format": reader.options.format}
