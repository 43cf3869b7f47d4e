"""`QUOTE:`, `SEVERITY:` and `NOTE:` lines."""

import re

from calibrate.findings.files import FileIndex
from calibrate.findings.limits import check_count
from calibrate.findings.quotes import QuoteFinder
from calibrate.findings.values import Records

_LABEL = re.compile(r"^[ \t*-]{0,9}(QUOTE|SEVERITY|NOTE)\**:(?:\*\*)?", re.M)


def records(text: str, tree: FileIndex) -> Records | None:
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
    found: Records = []
    for entry in entries:
        quote = entry.get("QUOTE", "")
        path, line, end = finder.find([quote]) or (None, None, None)
        found.append(
            {
                "file": path,
                "line": line,
                "end_line": end,
                "severity": entry.get("SEVERITY"),
                "message": entry.get("NOTE"),
                "quote": quote,
            }
        )
    return found
