"""PR-Agent's Markdown."""

import re

from calibrate.findings.files import FileIndex
from calibrate.findings.limits import check_count
from calibrate.findings.values import Records


def records(text: str, tree: FileIndex) -> Records | None:
    """Its Markdown gives no file or line, unless a hosted run has added links, which prose can read."""
    section = text.partition("# ⚡ Recommended focus areas for review\n")[2].partition("\n### ")[0]
    if "PR Reviewer Guide" not in text or "](" in section:
        return None
    pieces = re.split(r"(?m)^\*\*([^*\n]++)\*\*$", section)
    check_count(len(pieces) // 2)
    entries = zip(pieces[1::2], pieces[2::2], strict=True)
    return [{"title": title, "body": body} for title, body in entries] or None
