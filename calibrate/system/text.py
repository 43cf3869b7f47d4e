"""Small helpers for text that came from users, reviewers or models."""

import json
import re

from calibrate.system.redaction import redact

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*)(?=::)|(?<=##)(?=\[|vso\[)", re.MULTILINE)


def visible(text: str) -> str:
    """Spell out control characters, so that none acts on a terminal, page or XML parser."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable(text: str) -> str:
    """Safe for a terminal, and for a CI runner that reads commands out of the log."""
    return _RUNNER_COMMAND.sub(lambda found: (found[1] or "") + "\\", visible(text))


def clip(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 20].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def tail(output: bytes, lines: int = 12) -> str:
    """The end of a command's output, set off for a message."""
    kept = [line for line in redact(output.decode(errors="replace")).split("\n") if line.strip()][-lines:]
    return "\n".join(f"  | {line.rstrip()[-300:]}" for line in kept)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(value: float | None) -> str:
    if value is None:
        return "n/a"
    # Rounding must not turn "nearly all" into "all", or "a few" into "none".
    return f"{value:.1%}" if 0 < value < 0.01 or 0.99 < value < 1 else f"{value:.0%}"


def amount(ends: tuple[float, float] | None) -> str:
    """A range of counts a review, or one number where its ends read the same."""
    spelled = (f"{end:.2g}" if 0 < abs(end) < 0.1 else f"{end:,.1f}".removesuffix(".0") for end in ends or ())
    return " to ".join(dict.fromkeys(spelled)) or "n/a"


def dollars(value: float | None) -> str:
    return "n/a" if value is None else f"${value:.2g}" if 0.0001 <= value < 0.1 else f"${value:,.2f}"


def duration(seconds: float | None) -> str:
    return "n/a" if seconds is None else f"{seconds:.1f} s" if seconds < 60 else f"{seconds / 60:,.1f} min"


def decode_text(data: bytes, *, errors: str = "strict") -> str:
    """UTF-8, -16 or -32, as editors and shells write them, with every line ended by LF."""
    return data.decode(json.detect_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")
