"""The `parse` command."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener, say, show, show_json
from calibrate.cli.flags import AsJson, Flags, with_flags
from calibrate.errors import CalibrationError, Exit
from calibrate.findings.files import FileIndex
from calibrate.findings.limits import MAX_OUTPUT_BYTES
from calibrate.git.change import Change
from calibrate.git.repository import Repository
from calibrate.judging.setup import configure_judge
from calibrate.models.resolve import Models
from calibrate.pipeline.readers import configure_reader
from calibrate.render.findings import reading_lines
from calibrate.reviewers.adapter import Output
from calibrate.schema.documents import read_bytes
from calibrate.scoring.filters import passes_filters
from calibrate.settings.config import load_options
from calibrate.settings.options import NAMES_A_JUDGE, FilterOptions, ReadingOptions, model_options
from calibrate.settings.roles import JUDGE, READER
from calibrate.store.runs import Store
from calibrate.system.redaction import redact


@with_flags(ReadingOptions, FilterOptions, *model_options(READER, JUDGE), "commit", "store")
def parse(
    file: Annotated[Path, typer.Argument(help="A reviewer's output; - reads stdin.")],
    flags: Flags,
    as_json: AsJson = False,
) -> int:
    """Show how a reviewer's output is read, against the repository that you stand in."""
    options = load_options(flags, Path.cwd())
    piped = str(file) == "-"
    output = (
        sys.stdin.buffer.read(MAX_OUTPUT_BYTES + 1)
        if piped
        else read_bytes(file, "output", MAX_OUTPUT_BYTES >> 20)
    )
    models, judge = (
        Models(options, Path.cwd(), Store.find(Path.cwd(), options.store), new_listener()),
        None,
    )
    try:
        judge = configure_judge(options, models).model
    except CalibrationError:
        if flags.keys() & NAMES_A_JUDGE:  # Otherwise it needs none.
            raise
    reader = configure_reader(options, models, judge)
    reading = reader.read(Output(output), _tree(flags.get("commit")))
    if reading.failure:
        raise CalibrationError("reviewer-failed", reading.failure)
    for warning in reading.warnings:
        say(f"warning: {warning}")
    read = passes_filters(reading.findings, options.min_severity, options.top)
    kept = (each for each, wanted in zip(reading.findings, read, strict=True) if wanted)
    findings = [each.model_copy(update={"text": redact(each.text)}) for each in kept]
    if as_json:
        document = reading.model_copy(update={"findings": tuple(findings)}).model_dump(
            mode="json", exclude={"failure"}
        )
        show_json(
            {
                **document,
                "unlocated": sum(each.file is None for each in findings),
                "filtered": read.count(False),
            }
        )
    else:
        show(reading_lines(reading, findings))
    return Exit.PASS


def _tree(commit: str | None) -> FileIndex:
    """With no commit named there is no change, so a bare name counts when one file of the tree has it."""
    try:
        repo = Repository.find(Path.cwd())
    except CalibrationError:
        files = [os.path.relpath(os.path.join(top, name)) for top, _, names in os.walk(".") for name in names]
        return FileIndex(Path.cwd(), files, files)
    files = repo.git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return FileIndex(repo.root, files, list(Change.of(repo, commit).files) if commit else files)
