"""Small helpers for text that came from users, reviewers or models."""

import json
import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|CUSTOM_HEADERS", re.IGNORECASE)
_SECRET_SHAPE = re.compile(
    r"\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})"
    r"|(?<=Bearer )[\w.~+/=-]{16,}"
    r"|(?<=://)[^\s/:@]+:[^\s/@]+(?=@)|(?<=https://)[^\s/:@]{12,}(?=@)"
)
_SECRET_ARGUMENT = re.compile(
    r"""((?:--[\w-]*(?:key|token|secret|password)[= ]+|\b\w*(?:key|token|secret|password)=|"""
    r"""(?:api-key|authorization):\s*(?:bearer |basic |token )?)['"]?)(?!\$)[^\s'"]+""",
    re.IGNORECASE,
)
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*)(?=::)|(?<=##)(?=\[|vso\[)", re.MULTILINE)
HIDDEN = "[redacted]"


def redact(text: str) -> str:
    """Remove the environment's keys, and anything shaped like a well-known one."""
    for name in os.environ:
        if _SECRET_NAME.search(name):
            value = os.environ[name]
            # Short values and plain words are settings (`TOKENIZERS_PARALLELISM=false`), not keys.
            if len(value) >= 8 and not (value.isalpha() and len(value) < 16) and not value.startswith("/"):
                text = text.replace(value, HIDDEN)
    return _SECRET_SHAPE.sub(HIDDEN, text)


def redact_command(line: str) -> str:
    return _SECRET_ARGUMENT.sub(rf"\1{HIDDEN}", redact(line))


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
    return "n/a" if seconds is None else f"{seconds:,.{1 if seconds < 100 else 0}f} s"


def decode_text(data: bytes, *, errors: str = "strict") -> str:
    """UTF-8, -16 or -32, as editors and shells write them, with every line ended by LF."""
    return data.decode(json.detect_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")
