"""A review's raw output: keeping it, and making a review of it, then or later."""

from pathlib import Path

from calibrate.checkout.workspace import Workspace
from calibrate.findings.files import FileIndex
from calibrate.git.change import Change
from calibrate.reviewers.adapter import Output
from calibrate.reviewers.reading import OutputReader
from calibrate.schema.finding import Finding, Reading, Usage
from calibrate.schema.review import JudgedFinding, Review
from calibrate.schema.stored import StoredOutput
from calibrate.system.redaction import redact
from calibrate.system.text import decode_text
from mutants.apply import apply_edits

_RAW_FIELDS = ("exit_code", "usage", "advice")


def kept_output(output: Output, workplace: Workspace, seconds: float, diff_lines: int) -> StoredOutput:
    return StoredOutput(
        **{name: getattr(output, name) for name in _RAW_FIELDS},
        text=_without_secrets(output.text),
        log=_without_secrets(output.log),
        findings=None if output.findings is None else tuple(map(_redacted, output.findings)),
        failure=output.failure and _storable(output.failure),
        crash=output.crash,
        seconds=round(seconds, 3),
        diff_lines=diff_lines,
        root=str(workplace.checkout.root),
        changed=tuple(sorted(filter(str.isprintable, workplace.changed))),
        withheld=tuple(sorted(filter(str.isprintable, workplace.withheld))),
    )


def reviewed(blank: Review, kept: StoredOutput, reading: Reading) -> Review:
    """`blank` gives the review's key and plants."""
    kind = "silent" if reading.silent else "read" if reading.understood else "unreadable"
    crashed = kept.crash or (kept.exit_code and not kept.text.strip())
    return blank.model_copy(
        update={
            **{name: getattr(kept, name) for name in ("seconds", "exit_code", "diff_lines")},
            **{name: getattr(reading, name) for name in ("format", "usage", "reader", "reader_usage")},
            **{name: tuple(map(_storable, getattr(reading, name))) for name in ("warnings", "not_reviewed")},
            "model": reading.model and _storable(reading.model),
            "error": reading.failure and _storable(reading.failure),
            "output": "read" if crashed else kind,
            "findings": tuple(JudgedFinding(**dict(_redacted(each))) for each in reading.findings),
        }
    )


def read_again(earlier: Review, kept: StoredOutput, change: Change, reader: OutputReader) -> Review:
    """The checkout is gone, so its files are made again from the commit and the plants."""

    def planted(path: str) -> bytes | None:
        if change.unreadable_reason(path):
            return None
        return apply_edits(path, change.read(path), earlier.edits_in(path)).data

    files = FileIndex(Path(kept.root), change.entries.keys() - kept.withheld, kept.changed, planted)
    raw = {name: getattr(kept, name) for name in (*_RAW_FIELDS, "findings", "failure", "crash")}
    again = reviewed(
        earlier, kept, reader.read(Output(kept.text.encode(), log=kept.log.encode(), **raw), files)
    )
    # The earlier usage also holds what failed attempts cost.
    return again.model_copy(update={"usage": earlier.usage}) if earlier.usage != Usage() else again


def _without_secrets(data: bytes) -> str:
    return redact(decode_text(data, errors="replace"))


def _storable(text: str) -> str:
    return redact(text).encode(errors="replace").decode()


def _redacted(finding: Finding) -> Finding:
    texts = {name: getattr(finding, name) for name in ("text", "fix", "repro", "rule")}
    return finding.model_copy(update={name: _storable(text) for name, text in texts.items() if text})
