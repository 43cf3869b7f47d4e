"""Takes typed values out of JSON that may hold anything."""

import re
import unicodedata

from calibrate.findings.escapes import plain
from calibrate.schema.finding import Severity

Records = list[dict[str, object]]
"""Findings as plain JSON objects, whatever format they came in."""

_LARGEST = 10**12
_SEVERITY_WORDS: dict[Severity, str] = {
    "critical": "critical blocker blocking fatal p0",
    "high": "high major error important p1",
    "medium": "medium moderate warning warn p2",
    "low": "low minor convention refactor p3",
    "info": "info information informational note notice trivial nit nitpick hint",
}
_CONFIDENCE_WORDS = {"high": 0.9, "medium": 0.6, "low": 0.3}
_SEVERITIES = {word: level for level, words in _SEVERITY_WORDS.items() for word in words.split()}


def dig(value: object, path: str) -> object:
    """Follow a dotted path of keys and list indexes; None where it leads nowhere."""
    if isinstance(value, dict) and path.partition(".")[0] not in value:
        return None  # by far the commonest case
    for step in path.split("."):
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and value and step in ("0", "-1"):
            value = value[int(step)]
        else:
            return None
    return value


def as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def as_dict(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    """A string, or a list of them as lines. Indentation is kept, since it may be code."""
    if value is None:
        return ""
    parts = value if isinstance(value, list) else [value]
    text = plain("\n".join(part for part in parts if isinstance(part, str)))
    return text.rstrip().lstrip("\n")


def as_number(value: object) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]{1,20})?", value):
        return float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= _LARGEST else None


def as_count(value: object) -> int | None:
    number = as_number(value)
    return int(number) if number is not None and number.is_integer() else None


def as_severity(value: object) -> Severity | None:
    return _SEVERITIES.get(unicodedata.normalize("NFKC", as_text(value)).strip().rstrip(".").lower())


def as_confidence(value: object) -> float | None:
    """A share or a percentage. Values between could be either, or marks out of ten."""
    if isinstance(value, str) and value.lower() in _CONFIDENCE_WORDS:
        return _CONFIDENCE_WORDS[value.lower()]
    number = as_number(value.removesuffix("%") if isinstance(value, str) else value)
    if number is None or number <= 1:
        return number
    return number / 100 if 10 < number <= 100 else None
