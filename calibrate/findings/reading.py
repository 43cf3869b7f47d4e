"""Finds out which format an output is in, and reads it. What has no structure is offered to the model reader."""

import json
import re
from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.findings.clean import is_clean_review, is_quiet
from calibrate.findings.escapes import excerpt, plain
from calibrate.findings.files import FileIndex
from calibrate.findings.formats import (
    ALIASES,
    CODEX_REVIEW,
    FORMATS,
    TABLE,
    codex,
    github,
    is_linter,
    linters,
)
from calibrate.findings.formats import json_fields as fields
from calibrate.findings.formats.envelope import error_in, failed
from calibrate.findings.formats.json_review import read_json
from calibrate.findings.formats.markdown import read_markdown
from calibrate.findings.json_scan import Document, Fragment, scan
from calibrate.findings.limits import MAX_OUTPUT_BYTES, UnusableReview
from calibrate.findings.locations import Locator
from calibrate.findings.logs import (
    is_log_record,
    is_warning_record,
    reported_error,
)
from calibrate.findings.values import as_dict, as_list, as_text
from calibrate.schema.finding import Reading
from calibrate.system.text import decode_text

PROSE_RULES = "rules-3"
"""Names these rules in reports. Raise it when they come to read text differently."""

_LINTER_LINE = re.compile(r"\s*+(?:\S{1,300}:\d++(?::\d++|: (?:error|warning|note): )|\d++:\d++ )")
_IN_ONE_FENCE = re.compile(r"(?s)\s*+```\w*+\n((?:(?!\n```).)*+)\n```\s*+")
_THINKING = re.compile(r"(?s)\A\s*+<think>.*?(?:</think>|\Z)")
_REVIEW_KEY = re.compile(
    rf'"(?:(?:{"|".join(fields.FILE)}|type|verdict|result|response)":"|(?:{"|".join(fields.LISTS)}|runs)":\[)'
)


def read_review(data: bytes, tree: FileIndex, format: str | None = None, log: bytes = b"") -> Reading:
    """Read a reviewer's output; `log` is its stderr. Nothing in `data` raises; a `format` outside FORMATS does."""
    if format is not None and format not in FORMATS:
        raise CalibrationError("usage", f"Unknown format {format!r}. Choose from: {', '.join(FORMATS)}.")
    if len(data) > MAX_OUTPUT_BYTES:
        failure = (
            f"the output is larger than {MAX_OUTPUT_BYTES // 2**20} MB; send the reviewer's logs to stderr"
        )
        return Reading(format=format or "unknown", failure=failure)
    named = ALIASES.get(format, format) if format else None
    format = named if named and not TABLE[named].is_detected else None
    text = decode_text(data, errors="replace")
    try:
        if not plain(text).strip() and (
            not format or is_linter(format) or TABLE[format].is_silent_when_clean
        ):
            reading = _read_silence(plain(decode_text(log, errors="replace")), Locator(tree))
            return reading.model_copy(update={"format": format or reading.format})
        reading = _read_text(text, Locator(tree), format)
    except UnusableReview as error:
        return Reading(format=format or "unknown", failure=str(error))
    is_open = not (reading.understood or reading.failure or reading.findings)
    if named == CODEX_REVIEW and is_open and codex.is_explanation(reading.prose or "", Locator(tree)):
        # A model still gets the text, since it can tell when the explanation is an excuse.
        return reading.model_copy(update={"format": "codex", "understood": True})
    if not format or reading.understood or reading.failure:
        return reading
    failure = (
        f"the output holds no review in the format {format}; drop --format to have it detected. "
        f"It starts: {excerpt(text, 120) or '(nothing)'}"
    )
    return reading.model_copy(update={"failure": failure})


def _read_text(text: str, locator: Locator, format: str | None, *, unwrap: bool = True) -> Reading:
    text = _THINKING.sub("", plain(text))
    if text.lstrip().startswith(("event:", "data:")):  # Server-sent events are a stream of JSON in a frame.
        text = re.sub(r"(?m)^(?:event:.*|data: ?(?:\[DONE\])?)", "", text)
    if format == "prose":
        return _read_plain_text(text, locator)
    if reading := _read_records(text, locator, format):
        return reading
    pieces = list(scan(text))
    documents = [piece for piece in pieces if isinstance(piece, Document)]
    for fragment in (piece for piece in pieces if isinstance(piece, Fragment)):
        if _is_broken_review(fragment, documents):
            # A review in prose may quote code that looks like the start of one in JSON.
            before_fence = re.sub(r"```\w*+\n[^`]*+\Z", "", text[: fragment.start])
            if fragment.ends_output or not read_markdown(before_fence, locator):
                return _broken(fragment)
            break
    if unwrap and (reading := _read_envelope(documents, locator, format)):
        return reading
    fitting = [
        d
        for d in documents
        if not format or format == "json" or TABLE[format].fits(d.value) or error_in(as_dict(d.value))
    ]
    reading = read_json(fitting, locator)
    if not format or TABLE[format].has_text or (format == "github" and github.commands(text)):
        reading = _json_or_text(reading, text, documents, locator, is_forced=bool(format))
    elif reading.understood and not reading.failure:
        reading = _with_text_beside(reading, text, documents, locator)
    return reading.model_copy(update={"format": format or reading.format})


def _as_prose(reading: Reading, text: str) -> Reading:
    """Offers the text to the model reader."""
    return reading.model_copy(update={"prose": text, "reader": PROSE_RULES}) if text.strip() else reading


def _read_records(text: str, locator: Locator, format: str | None) -> Reading | None:
    """Reads the text formats that have a grammar of their own."""
    for name, candidate in TABLE.items():
        records = (
            candidate.records(text, locator.tree) if candidate.records and format in (None, name) else None
        )
        if records is None:
            continue
        if name == "github" and all(map(github.is_about_a_whole_file, records)):
            return _as_prose(Reading(format=name, understood=False), text)
        if name != "pr-agent" and (error := reported_error(text.rstrip().rpartition("\n")[2])):
            return failed(name, error)
        if not records and not is_quiet(re.sub(r"<[^<>]*+>", "", text)):
            return Reading(format=name, understood=False)
        reading = read_json([Document({"findings": records}, standalone=True)], locator)
        return reading.model_copy(update={"format": name})
    return None


def _read_plain_text(text: str, locator: Locator) -> Reading:
    if is_clean_review(text):
        return Reading(format="prose")
    if errors := [command for command in github.commands(text) if command["severity"] == "error"]:
        return failed("github", excerpt(as_text(errors[0]["message"])))
    fenced = _IN_ONE_FENCE.fullmatch(text)
    listing = linters.as_listing(fenced[1] if fenced else text)
    if error := reported_error(listing):
        return _as_prose(failed("prose", error), text)
    findings = read_markdown(listing, locator)
    reading = Reading(format="prose", findings=findings, understood=bool(findings))
    # A model could add nothing to a linter's lines.
    is_listing = findings and all(_LINTER_LINE.match(finding.text) for finding in findings)
    return reading if is_listing else _as_prose(reading, text)


def _json_or_text(
    structured: Reading, text: str, documents: Sequence[Document], locator: Locator, *, is_forced: bool
) -> Reading:
    """What JSON there is may be a log record or quoted code, beside a review in prose."""
    rest = _without(documents, text)
    if not rest.strip() or (is_forced and not structured.understood and _is_json(documents, text)):
        # A model may make sense of a field that rules cannot explain.
        return structured if structured.understood or structured.failure else _as_prose(structured, text)
    if any(finding.file for finding in structured.findings):
        return _with_text_beside(structured, text, documents, locator)
    words = _read_plain_text(text if "```" in text else rest, locator)
    has_more = any(finding.line for finding in words.findings) or not structured.understood
    if structured.failure and _is_json(documents, text):
        return structured
    is_doubted = _is_json(documents, text) or any(is_warning_record(as_dict(d.value)) for d in documents)
    if is_doubted and not (structured.understood or words.findings or words.failure):
        return _as_prose(structured, text)
    if (words.findings and has_more) or not structured.understood:
        return words
    return structured if structured.failure else _with_text_beside(structured, text, documents, locator)


def _with_text_beside(
    reading: Reading, text: str, documents: Sequence[Document], locator: Locator
) -> Reading:
    """Text beside JSON may take it back. An error before findings was a retry."""
    answers = [document for document in documents if not is_log_record(as_dict(document.value))]
    rest = text[answers[-1].stop :] if reading.findings and answers else _without(documents, text)
    if error := reported_error(rest):
        return failed(reading.format, error)
    if not reading.findings and not is_quiet(rest):
        return _as_prose(Reading(format=reading.format, understood=False), text)
    return reading


def _is_json(documents: Sequence[Document], text: str) -> bool:
    return "```" not in text and any(d.standalone and not is_log_record(as_dict(d.value)) for d in documents)


def _without(documents: Sequence[Document], text: str) -> str:
    """The text less the documents that have their lines to themselves."""
    edges = [0, *(edge for d in documents if d.standalone for edge in (d.start, d.stop)), len(text)]
    return "".join(text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))


def _is_broken_review(fragment: Fragment, documents: Sequence[Document]) -> bool:
    if fragment.starts_line and fragment.ends_output:
        return True
    if '"' not in fragment.text:
        return False
    if not fragment.starts_line and (documents and (documents[-1].standalone or not fragment.ends_output)):
        return False
    return bool(_REVIEW_KEY.search(re.sub(r"[\s_-]", "", fragment.text[:4096] + '"').lower()))


def _broken(fragment: Fragment) -> Reading:
    where = excerpt(fragment.text[-60:])
    return Reading(format="json", failure=f"the JSON in the output is cut off or invalid, after: {where}")


def _read_envelope(documents: Sequence[Document], locator: Locator, format: str | None) -> Reading | None:
    events = [
        event
        for document in documents
        if document.standalone
        for event in (as_list(document.value) or [document.value])
        if isinstance(event, dict)
    ]
    for name, candidate in TABLE.items():
        if format not in (None, name) or not candidate.unwrap or (inside := candidate.unwrap(events)) is None:
            continue
        if inside.error:
            reading = failed(name, excerpt(inside.error))
        elif isinstance(inside.body, list | dict):
            reading = read_json([Document(inside.body, standalone=True)], locator)
        elif not as_text(inside.body).strip():
            reading = Reading(format=name, failure="the reviewer finished with an empty answer")
        else:
            reading = _read_text(as_text(inside.body), locator, None, unwrap=False)
        if inside.was_hindered and not (reading.findings or reading.failure):
            said = inside.body if isinstance(inside.body, str) else json.dumps(events[-1], ensure_ascii=False)
            reading = _as_prose(reading, plain(said)).model_copy(update={"understood": False})
        model = inside.model and excerpt(inside.model)
        return reading.model_copy(update={"format": name, "usage": inside.usage, "model": model})
    return None


def _read_silence(log: str, locator: Locator) -> Reading:
    """With nothing on stdout, only stderr can tell a clean run from a crash."""
    if is_quiet(log):
        return Reading(format="prose", silent=True)
    reading = _read_text(log, locator, None)
    if reading.findings and reading.understood:
        failure = "the reviewer printed its findings on stderr only; run it as sh -c 'COMMAND 2>&1'"
        return Reading(format=reading.format, failure=failure)
    is_clean = reading.understood and not reading.failure
    return Reading(format=reading.format, failure=reading.failure, understood=is_clean, silent=is_clean)
