"""Flattens a SARIF log into plain records, which the field tables then read."""

import re
from urllib.parse import unquote

from calibrate.findings.escapes import excerpt
from calibrate.findings.files import FileIndex
from calibrate.findings.limits import UnusableReview, check_count
from calibrate.findings.values import as_count, as_dict, as_list, as_text, dig

_MAX_BASES = 8
_MAX_TEMPLATE_CHARS = 4000
_PLACEHOLDER = re.compile(r"\{([0-9]{1,3})\}|(\{\{|\}\})")


def is_sarif(document: dict[str, object]) -> bool:
    return dig(document, "runs.0.tool") is not None or ("runs" in document and "version" in document)


def sarif_records(document: dict[str, object], tree: FileIndex) -> list[object]:
    records: list[object] = []
    for run in as_list(document["runs"]) or [None]:
        failed = [i for i in as_list(dig(run, "invocations")) if dig(i, "executionSuccessful") is False]
        if failed or not isinstance(dig(run, "results"), list):
            reason = as_text(dig(failed, "0.toolExecutionNotifications.0.message.text")) or "no reason given"
            raise UnusableReview(f"the SARIF log records a run that failed: {excerpt(reason)}")
        notices = (
            notice
            for invocation in as_list(dig(run, "invocations"))
            for key in ("toolExecutionNotifications", "toolConfigurationNotifications")
            for notice in as_list(dig(invocation, key))
        )
        for notice in () if dig(run, "results") else notices:
            reason = as_text(dig(notice, "message.text"))
            if dig(notice, "level") not in ("note", "none"):
                raise UnusableReview(
                    f"the SARIF log holds no results, and a warning or error: {excerpt(reason)}"
                )
        extensions = dig(run, "tool.extensions")
        components = (*as_list(extensions), dig(run, "tool.driver"))
        rules = {as_text(dig(r, "id")): r for part in components for r in as_list(dig(part, "rules"))}
        rules.pop("", None)
        for result in filter(_is_live, as_list(dig(run, "results"))):
            rule_id = as_text(dig(result, "ruleId") or dig(result, "rule.id"))
            owner = _at(extensions, dig(result, "rule.toolComponent.index")) or dig(run, "tool.driver")
            index = as_dict(result).get("ruleIndex", dig(result, "rule.index"))
            rule = rules.get(rule_id) or _at(dig(owner, "rules"), index)
            location = dig(result, "locations.0.physicalLocation")
            path = _path(dig(location, "artifactLocation"), run)
            line, end = _lines(dig(location, "region"), path, tree)
            records.append(
                {
                    "file": path,
                    "fix": _fix(as_list(dig(result, "fixes")), path, run),
                    "end_column": dig(location, "region.endColumn"),
                    "line": line or 0,
                    "end_line": end,
                    "message": _message(dig(result, "message"), rule, run),
                    "severity": dig(result, "level") or dig(rule, "defaultConfiguration.level") or "warning",
                    "rule": rule_id or dig(rule, "id"),
                }
            )
            check_count(len(records))
    return records


def _lines(region: object, path: str, tree: FileIndex) -> tuple[object, object]:
    """A region gives lines, or only an offset in characters."""
    offset = as_count(dig(region, "charOffset"))
    if dig(region, "startLine") or offset is None or not (file := tree.resolve(path)):
        return dig(region, "startLine"), dig(region, "endLine")
    text, last = tree.text(file), offset + max((as_count(dig(region, "charLength")) or 0) - 1, 0)
    if offset >= len(text):
        return None, None
    return text.count("\n", 0, offset) + 1, text.count("\n", 0, last) + 1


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
