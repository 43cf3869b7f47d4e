"""Finds the JSON documents among log lines and prose, in one pass."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_OPENING = re.compile(r'\{\s*+(?:["}]|\Z)|\[\s*+(?:["{\]]|\Z)')
_UP_TO_BRACKET = re.compile(rf"(?:[\s,:]++|{_STRING}|-?\d[\d.eE+-]*+|true|false|null|NaN|-?Infinity)*+")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_REST_IS_BLANK = re.compile(r"[ \t]*+(?:\n|```|\Z)")
_MAX_DIGITS = 18
_MAX_INDENT = 80


@dataclass(frozen=True, slots=True)
class Document:
    value: object
    standalone: bool
    """It has its lines to itself, which `[]` in a sentence does not."""
    start: int = 0
    stop: int = 0


@dataclass(frozen=True, slots=True)
class Fragment:
    """Starts like JSON and does not parse."""

    start: int
    text: str
    starts_line: bool
    ends_output: bool


def scan(text: str) -> Iterator[Document | Fragment]:
    if text.lstrip().startswith(("[", "{")):
        try:
            yield Document(_load(text), standalone=True, stop=len(text))
            return
        except ValueError:
            pass
        except RecursionError:
            yield Fragment(0, text, starts_line=True, ends_output=True)
            return
    # Each search resumes where the last stopped; trying a decoder at every bracket would be quadratic.
    end, last_line = 0, text.rstrip().rfind("\n")
    while opening := _OPENING.search(text, end):
        start = opening.start()
        end, closed = _extent(text, start)
        before = text[max(0, start - _MAX_INDENT) : start].rpartition("\n")[2]
        starts_line = before.strip() in ("", "```", "```json")
        source = text[start:end]
        if closed and (value := _load_leniently(source)) is not None:
            yield Document(value, starts_line and bool(_REST_IS_BLANK.match(text, end)), start, end)
        else:
            yield Fragment(start, source, starts_line, ends_output=not closed and end > last_line)


def _extent(text: str, position: int) -> tuple[int, bool]:
    """Where the JSON tokens stop, and whether every bracket was closed by then."""
    depth = 0
    while position < len(text) and text[position] in "[]{}":
        depth += 1 if text[position] in "[{" else -1
        position += 1
        if depth == 0:
            return position, True
        if tokens := _UP_TO_BRACKET.match(text, position):
            position = tokens.end()
    return position, False


def _load(source: str) -> object:
    return json.loads(source, strict=False, parse_int=_integer)


def _integer(digits: str) -> int | float:
    """Converting a huge integer takes quadratic time."""
    return int(digits) if len(digits) <= _MAX_DIGITS else float(digits)


def _load_leniently(source: str) -> object:
    """Models leave trailing commas."""
    try:
        try:
            return _load(source)
        except ValueError:
            return _load(_TRAILING_COMMA.sub(lambda match: match[1] or "", source))
    except (ValueError, RecursionError):
        return None
