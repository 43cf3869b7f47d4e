"""Turns the options into the reader of reviews, before anything is spent."""

import re
from functools import partial
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.findings.formats import CODEX_REVIEW, codex
from calibrate.models.model import Model
from calibrate.models.resolve import Models
from calibrate.reviewers.reading import OutputReader
from calibrate.settings.options import ReadingOptions
from calibrate.settings.roles import JUDGE, READER


def model_in(command: str | None) -> str | None:
    named = re.search(r"""--model[= ]+['"]?([^\s'"]+)""", command or "")
    return named[1] if named else None


def configure_reader(
    options: ReadingOptions, models: Models, judge: Model | None, command: str | None = None
) -> OutputReader:
    """What the reviewer's `command` shows becomes the run's format, which `rescore` then takes up."""
    if options.format in (None, "codex") and command and codex.runs_review(command):
        options = options.model_copy(update={"format": CODEX_REVIEW})
    reader = partial(OutputReader, options, reviewer_model=model_in(command))
    choice, own = models.options.keyword(READER), models.options.spec(READER)
    if choice == "rules" and not own.cmd:
        return reader()
    if choice == "auto" and not own.is_named:
        # A judge's program may know only the judge's prompt.
        model = models.find(READER, judge if judge and not judge.is_command else None)
        return reader(model, is_optional=True)
    if model := models.find(READER, judge) or models.find(READER, models.find(JUDGE)):
        return reader(model)
    raise CalibrationError(
        "usage",
        "--reader model needs a model, and there is none. Name one with --model, or use --reader-cmd.",
    )


def setting_fields(reader: OutputReader) -> dict[str, Any]:
    """How a report says that it was read."""
    return {"reader": reader.facts, "unreadable": reader.options.unreadable, "format": reader.options.format}
