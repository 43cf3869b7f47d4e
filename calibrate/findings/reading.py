"""Runs the layers in order: escapes, envelope, structured shapes, prose."""

import re
from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.findings import fields
from calibrate.findings.envelopes import ENVELOPES, error_in, is_log_record
from calibrate.findings.escapes import excerpt, plain
from calibrate.findings.files import FileIndex
from calibrate.findings.formats import ALIASES, FORMATS, NEVER_PROSE, SILENT_WHEN_CLEAN, fits, name_of
from calibrate.findings.json_scan import Document, Fragment, scan
from calibrate.findings.limits import MAX_OUTPUT_BYTES, UnusableReview
from calibrate.findings.locations import Locator
from calibrate.findings.markup import MARKUP, github_commands
from calibrate.findings.prose import read_prose
from calibrate.findings.sarif import is_sarif, sarif_records
from calibrate.findings.shapes import ShapeReader
from calibrate.findings.signals import is_clean, reported_error, says_clean
from calibrate.findings.values import as_count, as_dict, as_list, as_number, as_text, dig
from calibrate.records.finding import Reading, Usage
from calibrate.system.text import decode_text

_REVIEW_KEY = re.compile(
    rf'"(?:(?:{"|".join(fields.FILE)}|type|verdict|result|response)":"|(?:{"|".join(fields.LISTS)}|runs)":\[)'
)
PROSE_RULES = "rules-2"
"""Names these rules in reports. Raise it when they come to read prose differently."""
_CLEAN_VERDICTS = ("approve", "approved", "pass", "lgtm", "clean", "patch is correct")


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
    if not plain(text).strip() and (not format or format in SILENT_WHEN_CLEAN):
        return Reading(format=format or "prose", silent=True)
    try:
        reading = _read_text(text, Locator(tree), format)
    except UnusableReview as error:
        return Reading(format=format or "unknown", failure=str(error))
    if not format or reading.understood:
        return reading
    failure = (
        f"the output holds no review in the format {format}; drop --format to have it detected. "
        f"It starts: {excerpt(text, 120) or '(nothing)'}"
    )
    return reading.model_copy(update={"failure": failure})


def _read_text(text: str, locator: Locator, format: str | None, *, unwrap: bool = True) -> Reading:
    text = plain(text)
    if format == "prose":
        return _read_words(text, locator)
    for name, read_records in MARKUP.items():
        if format in (None, name) and (records := read_records(text, locator.tree)) is not None:
            flattened = _read_json([Document(records, standalone=True)], locator)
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
    if format:
        return _read_forced(text, documents, locator, format)
    structured = _read_json(documents, locator)
    if structured.understood and len(pieces) == 1 and text.strip()[0] + text.strip()[-1] in ("[]", "{}"):
        return structured
    if any(finding.file for finding in structured.findings):
        return structured
    # What JSON there is may be a log record or quoted code, beside a review in prose.
    words = _read_words(_without_json_lines(text), locator)
    declares_none = any(isinstance(d.value, dict) and d.standalone for d in documents)
    has_more = any(finding.line for finding in words.findings) or not structured.understood
    if words.findings and has_more and not (structured.understood and declares_none and "```" not in text):
        return words
    return structured if structured.understood and not (words.failure and not declares_none) else words


def _read_forced(text: str, documents: Sequence[Document], locator: Locator, format: str) -> Reading:
    fitting = [d for d in documents if fits(d.value, format) or error_in(as_dict(d.value))]
    reading = _read_json(fitting, locator)
    is_json = any(d.standalone and not is_log_record(as_dict(d.value)) for d in documents)
    is_text = format not in NEVER_PROSE or (format == "github" and bool(github_commands(text)))
    if not reading.understood and is_text and (not is_json or "```" in text):
        reading = _read_words(text, locator)
    return reading.model_copy(update={"format": format})


def _without_json_lines(text: str) -> str:
    return re.sub(r'(?m)^\[?\{".*[}\]]$', "", text) if "```" not in text else text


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
            reading = _failed(name, inside.error)
        elif isinstance(inside.body, list | dict):
            reading = _read_json([Document(inside.body, standalone=True)], locator)
        else:
            reading = _read_text(as_text(inside.body), locator, None, unwrap=False)
        model = inside.model and excerpt(inside.model)
        return reading.model_copy(update={"format": name, "usage": inside.usage, "model": model})
    return None


def _read_json(documents: Sequence[Document], locator: Locator) -> Reading:
    reader, usage = ShapeReader(locator), Usage()
    format, model = "json", None
    stray_error, approved, seen = None, False, set()
    for document in documents:
        value, record = document.value, as_dict(document.value)
        if is_log_record(record):
            if as_text(record.get("level")).lower() in ("error", "fatal"):
                stray_error = excerpt(as_text(record.get("msg") or record.get("message")))
            continue
        if is_sarif(record):
            value = {"findings": sarif_records(record)}
        error = error_in(record)
        if error and any(isinstance(record.get(key), list) for key in fields.LISTS):
            return _failed("json", error)
        stray_error = error or stray_error
        before = len(reader.findings)
        if not error:
            reader.read(value, listed=document.standalone and isinstance(value, list))
        if found := tuple(reader.findings[before:]):
            # A tool may print its whole review twice: once in a log, once as the answer.
            if found in seen and not record.keys() & {"line", "location", "message"}:
                del reader.findings[before:]
            seen.add(found)
        verdict = as_text(record.get("verdict") or record.get("overall_correctness"))
        approved |= verdict.lower() in _CLEAN_VERDICTS
        approved |= record.keys() <= {"source", "severity"} and fits(record, "rdjson")
        if spent := _usage(record):
            usage, model = spent, excerpt(as_text(record.get("model"))) or None
        format = name_of(document.value) if format == "json" and found else format
    is_empty = (reader.has_empty_list or approved) and not reader.has_unread_entries
    if stray_error and not reader.findings:
        return _failed("json", stray_error)
    findings = tuple(reader.findings)
    return Reading(
        format=format, findings=findings, understood=bool(findings) or is_empty, usage=usage, model=model
    )


def _usage(record: dict[str, object]) -> Usage | None:
    tokens = as_dict(record.get("usage"))
    costs = (as_number(dig(record, path)) for path in fields.COST)
    cost = next((cost for cost in costs if cost is not None), None)
    if not tokens and cost is None:
        return None

    def first(*names: str) -> int | None:
        return as_count(next((tokens[name] for name in names if name in tokens), None))

    return Usage(
        cost_usd=cost,
        input_tokens=first("prompt_tokens", "input_tokens", "inputTokens"),
        output_tokens=first("completion_tokens", "output_tokens", "outputTokens"),
    )


def _read_words(text: str, locator: Locator) -> Reading:
    reading = _read_by_rules(text, locator)
    is_listing = bool(reading.findings) and re.search(r"(?m):\d+:\d+|^ +\d+(?::\d+ |┆)", text)
    if reading.format != "prose" or not text.strip() or is_clean(text) or is_listing:
        return reading
    return reading.model_copy(update={"prose": text, "reader": PROSE_RULES})


def _read_by_rules(text: str, locator: Locator) -> Reading:
    findings = tuple(read_prose(text, locator))
    if not findings and (commands := github_commands(text)):
        if errors := [command for command in commands if command["severity"] == "error"]:
            return _failed("github", excerpt(as_text(errors[0]["message"])))
        if not says_clean(text):
            return _read_json([Document(commands, standalone=True)], locator)
    if not any(finding.line for finding in findings):
        # What a finding says about errors is not an error of the run.
        listed = (f for f in findings if f.file or f.text.lstrip()[:1] in tuple("-*+•#123456789"))
        said = {line for finding in listed for line in finding.text.split("\n")}
        rest = "\n".join(line for line in text.split("\n") if line not in said) if said else text
        if error := reported_error(rest):
            return _failed("prose", error)
    return Reading(format="prose", findings=findings, understood=bool(findings) or says_clean(text))


def _failed(format: str, error: str) -> Reading:
    return Reading(format=format, failure=f"the reviewer reported an error: {error}")
