"""Checkstyle XML."""

import html
import re

from calibrate.findings.files import FileIndex
from calibrate.findings.limits import UnusableReview, check_count
from calibrate.findings.values import Records

# Patterns, not an XML parser: log lines may surround the report, and no entity is ever expanded.
_TAG = re.compile(r"""<(file|error)\s((?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)>""")
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")


def records(text: str, tree: FileIndex) -> Records | None:
    if "<checkstyle" not in text:
        return None
    root = re.search(r"^(?:<\?xml[^<>]*+>)?[ \t]*+<checkstyle\b[^<>]*+>", text, re.M)
    if not root:
        return None
    if not root[0].endswith("/>") and "</checkstyle>" not in text:
        raise UnusableReview("the checkstyle XML in the output is cut off")
    found: Records = []
    file = None
    for tag in _TAG.finditer(text):
        values = {name: html.unescape(one or other) for name, one, other in _ATTRIBUTE.findall(tag[2])}
        if tag[1] == "file":
            file = values.get("name")
        else:
            found.append({**values, "file": file, "rule": values.get("source")})
            check_count(len(found))
    return found
