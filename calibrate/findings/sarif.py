"""Flattens a SARIF log into plain records, which the field tables then read."""

import re
from urllib.parse import unquote

from calibrate.findings.escapes import excerpt
from calibrate.findings.limits import UnusableReview, check_count
from calibrate.findings.values import as_count, as_dict, as_list, as_text, dig

_MAX_BASES = 8
_MAX_TEMPLATE_CHARS = 4000
_PLACEHOLDER = re.compile(r"\{([0-9]{1,3})\}|(\{\{|\}\})")


def is_sarif(document: dict[str, object]) -> bool:
    return dig(document, "runs.0.tool") is not None or ("runs" in document and "version" in document)


def sarif_records(document: dict[str, object]) -> list[object]:
    records: list[object] = []
    for run in as_list(document["runs"]) or [None]:
        failed = [i for i in as_list(dig(run, "invocations")) if dig(i, "executionSuccessful") is False]
        if failed or not isinstance(dig(run, "results"), list):
            reason = as_text(dig(failed, "0.toolExecutionNotifications.0.message.text")) or "no reason given"
            raise UnusableReview(f"the SARIF log records a run that failed: {excerpt(reason)}")
        rules = {as_text(dig(rule, "id")): rule for rule in as_list(dig(run, "tool.driver.rules"))}
        for result in filter(_is_live, as_list(dig(run, "results"))):
            rule_id = as_text(dig(result, "ruleId"))
            rule = rules.get(rule_id) or _at(dig(run, "tool.driver.rules"), dig(result, "ruleIndex"))
            location = dig(result, "locations.0.physicalLocation")
            path = _path(dig(location, "artifactLocation"), run)
            records.append(
                {
                    "file": path,
                    "fix": _fix(as_list(dig(result, "fixes")), path, run),
                    "end_column": dig(location, "region.endColumn"),
                    "line": dig(location, "region.startLine") or 0,
                    "end_line": dig(location, "region.endLine"),
                    "message": _message(dig(result, "message"), rule, run),
                    "severity": dig(result, "level") or dig(rule, "defaultConfiguration.level") or "warning",
                    "rule": rule_id or dig(rule, "id"),
                }
            )
            check_count(len(records))
    return records


def _fix(fixes: list[object], path: str, run: object) -> object:
    """In ruff's shape. Several fixes are alternatives, so none of them is the fix."""
    changes = as_list(dig(fixes, "0.artifactChanges")) if len(fixes) == 1 else []
    edits = []
    for change in (c for c in changes if _path(dig(c, "artifactLocation"), run) == path):
        for replacement in as_list(dig(change, "replacements")):
            region = as_dict(dig(replacement, "deletedRegion"))
            row = region.get("startLine")
            edits.append(
                {
                    "content": dig(replacement, "insertedContent.text"),
                    "location": {"row": row, "column": region.get("startColumn")},
                    "end_location": {"row": region.get("endLine", row), "column": region.get("endColumn")},
                }
            )
    return {"edits": edits, "message": dig(fixes, "0.description.text")} if edits else None


def _at(items: object, index: object) -> object:
    position = as_count(index)
    return as_list(items)[position] if position is not None and position < len(as_list(items)) else None


def _is_live(result: object) -> bool:
    states = (dig(s, "status") or dig(s, "state") for s in as_list(dig(result, "suppressions")))
    return (
        dig(result, "kind") not in ("pass", "notApplicable", "informational")
        and dig(result, "baselineState") != "absent"
        and not any(state in (None, "accepted") for state in states)
    )


def _path(artifact: object, run: object) -> str:
    if dig(artifact, "uri") is None:
        artifact = dig(_at(dig(run, "artifacts"), dig(artifact, "index")), "location")
    uri = ""
    for _ in range(_MAX_BASES):  # bases may chain, even in a circle
        part = dig(artifact, "uri")
        uri = as_text(part[:_MAX_TEMPLATE_CHARS] if isinstance(part, str) else None) + uri
        if uri.startswith(("file:", "/")):
            break
        artifact = as_dict(dig(run, "originalUriBaseIds")).get(as_text(dig(artifact, "uriBaseId")))
    return uri if uri.startswith("file:") else unquote(uri)


def _message(message: object, rule: object, run: object) -> str:
    name = as_text(dig(message, "id"))
    tables = (dig(rule, "messageStrings"), dig(run, "tool.driver.globalMessageStrings"))
    shared = (dig(as_dict(table).get(name), "text") for table in tables)
    template = as_text(dig(message, "text") or dig(message, "markdown")) or next(
        (text[:_MAX_TEMPLATE_CHARS] for text in shared if isinstance(text, str)), ""
    )
    arguments = dig(message, "arguments")
    if not arguments and not name:
        return template
    return _PLACEHOLDER.sub(
        lambda match: match[2][0] if match[2] else as_text(_at(arguments, match[1])),
        template,
        count=20,
    )
