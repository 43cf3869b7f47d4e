"""Runs the layers in order: escapes, envelope, structured shapes, prose."""

import json
import re
from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.findings import fields
from calibrate.findings.envelopes import ENVELOPES, error_in, is_log_record, usage_in
from calibrate.findings.escapes import excerpt, plain
from calibrate.findings.files import FileIndex
from calibrate.findings.formats import ALIASES, FORMATS, NEVER_PROSE, SILENT_WHEN_CLEAN, fits, name_of
from calibrate.findings.free_text import as_prose, failed, has_substance, read_free_text
from calibrate.findings.json_scan import Document, Fragment, scan
from calibrate.findings.limits import MAX_OUTPUT_BYTES, UnusableReview
from calibrate.findings.locations import Locator
from calibrate.findings.markup import MARKUP, github_commands
from calibrate.findings.prose import read_prose
from calibrate.findings.sarif import is_sarif, sarif_records
from calibrate.findings.shapes import ShapeReader
from calibrate.findings.signals import reported_error, says_clean
from calibrate.findings.status import CLEAN_VERDICTS, is_finished
from calibrate.findings.values import as_dict, as_list, as_text, dig
from calibrate.findings.verdict import ends_early, is_calm, is_explained, is_quiet_log
from calibrate.schema.finding import Reading, Usage
from calibrate.system.text import decode_text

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
    format = ALIASES.get(format, format) if format else None
    text = decode_text(data, errors="replace")
    try:
        if not plain(text).strip() and (not format or format in SILENT_WHEN_CLEAN):
            reading = _read_silence(plain(decode_text(log, errors="replace")), Locator(tree))
            return reading.model_copy(update={"format": format or reading.format})
        reading = _read_text(text, Locator(tree), format)
    except UnusableReview as error:
        return Reading(format=format or "unknown", failure=str(error))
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
        return _read_words(text, locator)
    for name, read_records in MARKUP.items():
        if format in (None, name) and (records := read_records(text, locator.tree)) is not None:
            flattened = _read_json([Document({"findings": records}, standalone=True)], locator)
            # A step that wants to say something of the run pins it to the top of a file.
            if not format and name == "github" and all(_is_pinned(record) for record in records):
                return as_prose(Reading(format=name, understood=False), text)
            if name != "pr-agent" and (error := reported_error(text.rstrip().rpartition("\n")[2])):
                return failed(name, error)
            if not records and not is_explained(re.sub(r"<[^<>]*+>", "", text), locator):
                return Reading(format=name, understood=False)
            return flattened.model_copy(update={"format": name})
    pieces = list(scan(text))
    documents = [piece for piece in pieces if isinstance(piece, Document)]
    for fragment in (piece for piece in pieces if isinstance(piece, Fragment)):
        if _is_broken_review(fragment, documents):
            # A review in prose may quote code that looks like the start of one in JSON.
            if fragment.ends_output or not read_prose(text[: fragment.start], locator):
                return _broken(fragment)
            break
    if unwrap and (reading := _read_envelope(documents, locator, format)):
        return reading
    fitting = [d for d in documents if not format or fits(d.value, format) or error_in(as_dict(d.value))]
    reading = _read_json(fitting, locator)
    if not format or format not in NEVER_PROSE or (format == "github" and github_commands(text)):
        reading = _with_words(reading, text, documents, locator, is_forced=bool(format))
    elif reading.understood and not reading.failure:
        reading = _checked(reading, text, documents, locator)
    return reading.model_copy(update={"format": format or reading.format})


def _with_words(
    structured: Reading, text: str, documents: Sequence[Document], locator: Locator, *, is_forced: bool
) -> Reading:
    """What JSON there is may be a log record or quoted code, beside a review in prose."""
    rest = _without(documents, text)
    if not rest.strip() or (is_forced and not structured.understood and _is_json(documents, text)):
        # A model may make sense of a field that rules cannot explain.
        return structured if structured.understood or structured.failure else as_prose(structured, text)
    if any(finding.file for finding in structured.findings):
        return _checked(structured, text, documents, locator)
    words = _read_words(text if "```" in text else rest, locator)
    has_more = any(finding.line for finding in words.findings) or not structured.understood
    if structured.failure and _is_json(documents, text):
        return structured
    is_doubted = _is_json(documents, text) or not all(map(_is_calm_record, documents))
    if is_doubted and not (structured.understood or words.findings or words.failure):
        return as_prose(structured, text)
    if (words.findings and has_more) or not structured.understood:
        return words
    return structured if structured.failure else _checked(structured, text, documents, locator)


def _checked(reading: Reading, text: str, documents: Sequence[Document], locator: Locator) -> Reading:
    """Text beside JSON may take it back. An error before findings was a retry."""
    answers = [document for document in documents if not is_log_record(as_dict(document.value))]
    rest = text[answers[-1].stop :] if reading.findings and answers else _without(documents, text)
    if error := reported_error(rest):
        return failed(reading.format, error)
    if ends_early(rest) if reading.findings else not is_explained(rest, locator):
        return as_prose(Reading(format=reading.format, understood=False), text)
    return reading


def _is_calm_record(document: Document) -> bool:
    """False for a structured log line that warns, or tells of trouble."""
    record = as_dict(document.value)
    message, level = as_text(record.get("msg") or record.get("message")), as_text(record.get("level")).lower()
    return not is_log_record(record) or (is_calm(message) and not level.startswith("warn"))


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
    for name, unwrap in ENVELOPES.items():
        if format not in (None, name) or (inside := unwrap(events)) is None:
            continue
        if inside.error:
            reading = failed(name, excerpt(inside.error))
        elif isinstance(inside.body, list | dict):
            reading = _read_json([Document(inside.body, standalone=True)], locator)
        elif not as_text(inside.body).strip():
            reading = Reading(format=name, failure="the reviewer finished with an empty answer")
        else:
            reading = _read_text(as_text(inside.body), locator, None, unwrap=False)
        if inside.was_hindered and not (reading.findings or reading.failure):
            said = inside.body if isinstance(inside.body, str) else json.dumps(events[-1], ensure_ascii=False)
            reading = as_prose(reading, plain(said)).model_copy(update={"understood": False})
        model = inside.model and excerpt(inside.model)
        return reading.model_copy(update={"format": name, "usage": inside.usage, "model": model})
    return None


def _read_json(documents: Sequence[Document], locator: Locator) -> Reading:
    reader, usage = ShapeReader(locator), Usage()
    format, model = "json", None
    stray_error, approved, seen = None, False, set()
    is_finished_run, not_reviewed = True, list[object]()
    for document in documents:
        value, record = document.value, as_dict(document.value)
        if is_log_record(record):
            message = as_text(record.get("msg") or record.get("message"))
            if as_text(record.get("level")).lower() in ("error", "fatal"):
                stray_error = excerpt(message) or "no reason given"
            is_finished_run &= _is_calm_record(document)
            continue
        if is_sarif(record):
            value = {"findings": sarif_records(record, locator.tree)}
        error = error_in(record)
        if error and any(isinstance(record.get(key), list) for key in fields.LISTS):
            return failed("json", error)
        stray_error = error or stray_error
        before = len(reader.findings)
        if not error:
            reader.read(value, listed=document.standalone and isinstance(value, list))
        if found := tuple(reader.findings[before:]):
            stray_error = None  # an error that findings follow was a retry
            # A tool may print its whole review twice: once in a log, once as the answer.
            if found in seen and not record.keys() & {"line", "location", "message"}:
                del reader.findings[before:]
            seen.add(found)
        verdict = as_text(record.get("verdict") or record.get("overall_correctness"))
        approved |= verdict.lower() in CLEAN_VERDICTS
        approved |= record.keys() <= {"source", "severity"} and fits(record, "rdjson")
        if not reader.findings:
            is_finished_run &= is_finished(value, locator, approved=approved)
        for key in ("files_not_reviewed", "files_skipped"):
            not_reviewed += as_list(dig(record, f"coverage.{key}"))
        if spent := usage_in(record):
            usage, model = spent, excerpt(as_text(record.get("model"))) or None
        format = name_of(document.value) if format == "json" and found else format
    if stray_error:
        return failed("json", stray_error)
    findings = tuple(reader.findings)
    is_empty = (reader.has_empty_list or approved) and not reader.has_unread_entries and is_finished_run
    # With no path, a list of errors looks like a list of findings, unless it is named as one.
    is_named = any(
        as_dict(document.value).keys() & {"findings", "review", "comments"} for document in documents
    )
    has_path = any(f.file or "(reported at " in f.text for f in findings)
    are_findings = (has_path or is_named or any(f.severity for f in findings)) and has_substance(
        findings, locator
    )
    paths = (locator.tree.resolve(as_text(dig(entry, "path") or entry)) for entry in not_reviewed)
    return Reading(
        format=format,
        findings=findings,
        understood=(are_findings or any((f.line or 0) > 1 for f in findings)) if findings else is_empty,
        usage=usage,
        model=model,
        not_reviewed=tuple(dict.fromkeys(filter(None, paths))),
    )


def _read_words(text: str, locator: Locator) -> Reading:
    reading = read_free_text(text, locator)
    if not reading.findings and (commands := github_commands(text)):
        if errors := [command for command in commands if command["severity"] == "error"]:
            return failed("github", excerpt(as_text(errors[0]["message"])))
        if not says_clean(text):  # warnings with no file may as well be about the run
            findings = _read_json([Document(commands, standalone=True)], locator).findings
            return reading.model_copy(update={"findings": findings})
    return reading


def _read_silence(log: str, locator: Locator) -> Reading:
    """With nothing on stdout, only stderr can tell a clean run from a crash."""
    if is_quiet_log(log, locator):
        return Reading(format="prose", silent=True)
    reading = _read_text(log, locator, None)
    if reading.findings and reading.understood:
        failure = "the reviewer printed its findings on stderr only; run it as sh -c 'COMMAND 2>&1'"
        return Reading(format=reading.format, failure=failure)
    is_clean = reading.understood and not reading.failure
    return Reading(format=reading.format, failure=reading.failure, understood=is_clean, silent=is_clean)


def _is_pinned(command: dict[str, object]) -> bool:
    return command.get("line") in (None, "0", "1") and not command.keys() & {"col", "endLine"}
