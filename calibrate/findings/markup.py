"""Small readers for the text formats that have a fixed grammar. Each flattens its format into records."""

import html
import re
from collections.abc import Callable

from calibrate.findings.files import FileIndex
from calibrate.findings.limits import UnusableReview, check_count
from calibrate.findings.quotes import QuoteFinder

Records = list[dict[str, object]]

_COMMAND = re.compile(r"^[ \t]*+::(error|warning|notice)(?: |(?=::))((?:[^:\n]|:(?!:))*+)::(.*)", re.M)
_COMMAND_ESCAPE = re.compile("%(0A|0D|3A|2C|25)")
# Patterns, not an XML parser: log lines may surround the report, and no entity is ever expanded.
_TAG = re.compile(r"""<(file|error)\s((?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)>""")
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_LABEL = re.compile(r"^[ \t*-]{0,9}(QUOTE|SEVERITY|NOTE)\**:(?:\*\*)?", re.M)


def github_commands(text: str) -> Records:
    def decoded(value: str) -> str:
        return _COMMAND_ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)

    records: Records = []
    for command in _COMMAND.finditer(text) if "::" in text else ():
        pairs = (pair.partition("=") for pair in command[2].split(","))
        properties = {name.strip(): decoded(value) for name, _, value in pairs}
        # A notice with no file reports progress.
        if "file" in properties or command[1] != "notice":
            records.append({**properties, "severity": command[1], "message": decoded(command[3])})
            check_count(len(records))
    return records


def _placed_commands(text: str, tree: FileIndex) -> Records | None:
    """Commands that name no file may be a log beside a review in another format."""
    records = github_commands(text)
    return records if any("file" in record for record in records) else None


def _checkstyle(text: str, tree: FileIndex) -> Records | None:
    if "<checkstyle" not in text:
        return None
    root = re.search(r"^(?:<\?xml[^<>]*+>)?[ \t]*+<checkstyle\b[^<>]*+>", text, re.M)
    if not root:
        return None
    if not root[0].endswith("/>") and "</checkstyle>" not in text:
        raise UnusableReview("the checkstyle XML in the output is cut off")
    records: Records = []
    file = None
    for tag in _TAG.finditer(text):
        values = {name: html.unescape(one or other) for name, one, other in _ATTRIBUTE.findall(tag[2])}
        if tag[1] == "file":
            file = values.get("name")
        else:
            records.append({**values, "file": file, "rule": values.get("source")})
            check_count(len(records))
    return records


def _quotes(text: str, tree: FileIndex) -> Records | None:
    if "QUOTE" not in text:
        return None
    pieces = _LABEL.split(text)
    entries: list[dict[str, str]] = []
    for label, value in zip(pieces[1::2], pieces[2::2], strict=True):
        if not entries or label in entries[-1]:
            entries.append({})
            check_count(len(entries) if "QUOTE" in pieces[1:7:2] else 0)
        entries[-1][label] = value.strip()
    if not any("QUOTE" in entry for entry in entries):
        return None
    finder = QuoteFinder(tree)
    records: Records = []
    for entry in entries:
        quote = entry.get("QUOTE", "")
        path, line, end = finder.find([quote]) or (None, None, None)
        records.append(
            {
                "file": path,
                "line": line,
                "end_line": end,
                "severity": entry.get("SEVERITY"),
                "message": entry.get("NOTE"),
                "quote": quote,
            }
        )
    return records


def _pr_agent(text: str, tree: FileIndex) -> Records | None:
    """Its Markdown gives no file or line, unless a hosted run has added links, which prose can read."""
    section = text.partition("# ⚡ Recommended focus areas for review\n")[2].partition("\n### ")[0]
    if "PR Reviewer Guide" not in text or "](" in section:
        return None
    pieces = re.split(r"(?m)^\*\*([^*\n]++)\*\*$", section)
    check_count(len(pieces) // 2)
    entries = zip(pieces[1::2], pieces[2::2], strict=True)
    return [{"title": title, "body": body} for title, body in entries] or None


MARKUP: dict[str, Callable[[str, FileIndex], Records | None]] = {
    "github": _placed_commands,
    "checkstyle": _checkstyle,
    "quote": _quotes,
    "pr-agent": _pr_agent,
}
