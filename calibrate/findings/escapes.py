"""Removes what was meant for a terminal."""

import re

_ESCAPE = re.compile(
    r"\x1b\[[0-?]*+[ -/]*+[@-~]"  # colours and cursor moves
    r"|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # hyperlinks and window titles
    r"|\x1b[ -/]*+[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def plain(text: str) -> str:
    """Text with no escapes or control characters, which can always be encoded."""
    return _SURROGATE.sub("\ufffd", _ESCAPE.sub("", text))


def excerpt(text: str, limit: int = 300) -> str:
    """The start of a text, on one line, for a message."""
    line = " ".join(plain(text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
