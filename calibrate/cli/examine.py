"""The commands that look at one part of the instrument: parse and check-judge."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import TerminalListener, say, show, show_json
from calibrate.cli.flags import AsJson, Flags, one_file, with_flags
from calibrate.errors import CalibrationError, Exit
from calibrate.findings.files import FileIndex
from calibrate.findings.limits import MAX_OUTPUT_BYTES
from calibrate.git.change import Change
from calibrate.git.repository import Repository
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.check import measure_judge
from calibrate.judging.claims import measure_assessor
from calibrate.judging.setup import configure_judge
from calibrate.pipeline.readers import configure_reader
from calibrate.records.documents import read_bytes
from calibrate.render.parts import assessor_check_lines, judge_check_lines, reading_lines
from calibrate.reviewers.adapter import Output
from calibrate.scoring.filters import passes_filters
from calibrate.settings.config import load_options
from calibrate.settings.options import (
    JUDGE_MODEL_FIELDS,
    AssessOptions,
    FilterOptions,
    JudgeOptions,
    ReadingOptions,
)
from calibrate.store.runs import Store
from calibrate.system.text import redact

_NAMES_A_JUDGE = {"judge", "judge_base_url", "judge_cmd"}
_JUDGE_FLAGS = [name for name in JUDGE_MODEL_FIELDS if name != "judge_jobs"]


@with_flags(ReadingOptions, FilterOptions, *_JUDGE_FLAGS, "commit", "store")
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
    store, judge = Store.find(Path.cwd(), options.store), None
    try:
        judge = configure_judge(options, Path.cwd(), store)
    except CalibrationError:
        if flags.keys() & _NAMES_A_JUDGE:  # Otherwise it needs none.
            raise
    reader = configure_reader(options, options, judge, Path.cwd(), store)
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


@with_flags(
    *(name for name in JudgeOptions.model_fields if name not in ("scorer", "judge_pairs")),
    AssessOptions,
    "store",
)
def check_judge(
    flags: Flags,
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Labelled pairs; by default the bundled, model-labelled ones."),
    ] = None,
    as_json: AsJson = False,
) -> int:
    """Measure a judge on labelled pairs, and try to fool it. With --assess, measure an assessor on labelled claims."""
    options, cwd, listener = (
        load_options({**flags, "scorer": "judge"}, Path.cwd()),
        Path.cwd(),
        TerminalListener(),
    )
    store, asked = Store.find(cwd, options.store), flags.keys() & AssessOptions.model_fields.keys()
    # Naming an assessor alone asks about it alone.
    only_assessor = flags.keys() & {"assessor", "assessor_cmd", "assessor_base_url"} and not (
        pairs or flags.keys() & _NAMES_A_JUDGE
    )
    if only_assessor and "min_judge_agreement" in flags:
        raise CalibrationError(
            "usage", "--min-judge-agreement gates a judge, not an assessor. Name the judge too, or drop it."
        )
    judge = None if only_assessor else configure_judge(options, cwd, store)
    assessor = configure_assessor(options, options, judge, cwd, store) if asked else None
    path = Path(one_file("pairs", pairs)) if pairs else options.judge_pairs
    check = measure_judge(judge, path, store, listener) if judge else None
    assessed = measure_assessor(assessor, listener) if assessor else None
    if as_json:
        second = {"assessor": assessed.model_dump(mode="json")} if assessed else {}
        show_json({**(check.model_dump(mode="json") if check else {}), **second})
    else:
        show(
            [
                *(judge_check_lines(check) if check else ()),
                *(assessor_check_lines(assessed) if assessed else ()),
            ]
        )
    return Exit.PASS if check is None or check.meets(options.min_judge_agreement or 0) else Exit.GATE_FAILED


def _tree(commit: str | None) -> FileIndex:
    """With no commit named there is no change, so a bare name counts when one file of the tree has it."""
    try:
        repo = Repository.find(Path.cwd())
    except CalibrationError:
        files = [os.path.relpath(os.path.join(top, name)) for top, _, names in os.walk(".") for name in names]
        return FileIndex(Path.cwd(), files, files)
    files = repo.git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return FileIndex(repo.root, files, list(Change.of(repo, commit).files) if commit else files)
