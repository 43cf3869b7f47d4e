"""Reads JSON documents as one review: its findings, its cost, and whether the run finished."""

from collections.abc import Sequence

from calibrate.findings.escapes import excerpt
from calibrate.findings.formats import TABLE, name_of
from calibrate.findings.formats import json_fields as fields
from calibrate.findings.formats.envelope import error_in, failed, usage_in
from calibrate.findings.formats.json_findings import FindingCollector, shows_finished_run
from calibrate.findings.formats.markdown import has_message
from calibrate.findings.formats.sarif import is_sarif, sarif_records
from calibrate.findings.json_scan import Document
from calibrate.findings.locations import Locator
from calibrate.findings.logs import is_log_record, is_warning_record
from calibrate.findings.values import as_dict, as_list, as_text, dig
from calibrate.schema.finding import Reading, Usage


def read_json(documents: Sequence[Document], locator: Locator) -> Reading:
    reader, usage = FindingCollector(locator), Usage()
    format, model = "json", None
    stray_error, approved, seen = None, False, set()
    is_finished_run, not_reviewed = True, list[object]()
    for document in documents:
        value, record = document.value, as_dict(document.value)
        if is_log_record(record):
            message = as_text(record.get("msg") or record.get("message"))
            if as_text(record.get("level")).lower() in ("error", "fatal"):
                stray_error = excerpt(message) or "no reason given"
            is_finished_run &= not is_warning_record(record)
            continue
        if is_sarif(record):
            value = {"findings": sarif_records(record, locator.tree)}
        if spent := usage_in(record):
            usage, model = spent, excerpt(as_text(record.get("model"))) or None
        error = error_in(record)
        if error and any(isinstance(record.get(key), list) for key in fields.LISTS):
            return failed("json", error).model_copy(update={"usage": usage})  # It was paid for all the same.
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
        approved |= verdict.lower() in fields.CLEAN_VERDICTS
        approved |= record.keys() <= {"source", "severity"} and TABLE["rdjson"].fits(record)
        if not reader.findings:
            is_finished_run &= shows_finished_run(value)
        for key in ("files_not_reviewed", "files_skipped"):
            not_reviewed += as_list(dig(record, f"coverage.{key}"))
        format = name_of(document.value) if format == "json" and found else format
    if stray_error:
        return failed("json", stray_error)
    if not reader.add_general_comments():
        return Reading(format=format, understood=False, usage=usage, model=model)
    findings = tuple(reader.findings)
    is_empty = (reader.has_empty_list or approved) and not reader.has_unread_entries and is_finished_run
    # With no path, a list of errors looks like a list of findings, unless it is named as one.
    is_named = any(
        as_dict(document.value).keys() & {"findings", "review", "comments"} for document in documents
    )
    has_path = any(f.file or "(reported at " in f.text for f in findings)
    are_findings = (has_path or is_named or any(f.severity for f in findings)) and any(
        has_message(f, locator) for f in findings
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
