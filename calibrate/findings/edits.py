"""Turns the edits that a tool suggests into the lines that they would leave."""

import re
from itertools import pairwise
from typing import NamedTuple

from calibrate.findings.escapes import plain
from calibrate.findings.files import FileIndex
from calibrate.findings.values import as_count, as_list, as_text, dig

Position = tuple[int, int]
"""A line and a column, both from 0."""

_MAX_EDITS = 100
_SUGGESTION = re.compile(r"^[ \t]*+(`{3,9}+)suggestion\b.*+\n((?:(?![ \t]*+```).*+\n)*+)[ \t]*+\1", re.M)


class _Edit(NamedTuple):
    start: Position
    end: Position
    text: str


def suggestion_block(text: str) -> str | None:
    """The code of a GitHub suggestion, when the text offers exactly one."""
    offered = {match[2].rstrip() for match in _SUGGESTION.finditer(text)} if "```sugg" in text else set()
    return offered.pop() or None if len(offered) == 1 else None


def suggested_code(record: dict[str, object], file: str | None, tree: FileIndex) -> str | None:
    """None where the record offers a choice, since any one pick would be a guess of ours."""
    suggestions = as_list(record.get("suggestions"))
    if len(suggestions) == 1 and isinstance(suggestions[0], str):
        return as_text(suggestions) or None
    lines = tree.lines(file) if file and (suggestions or record.get("fix")) else ()
    if not file or not lines:
        return None
    edits: list[_Edit | None]
    if parts := as_list(dig(record, "fix.edits")):
        edits = [_ruff_edit(part, lines) for part in parts]
    elif by_offset := dig(record, "fix") or (len(suggestions) == 1 and dig(suggestions, "0.fix")):
        edits = [_eslint_edit(by_offset, tree.text(file))]
    else:
        # rdjson lists the parts of one fix and rival fixes alike; rivals overlap.
        edits = [_rdjson_edit(part, lines) for part in suggestions]
    usable = sorted(filter(None, edits))
    return _apply(usable, lines) if len(usable) == len(edits) <= _MAX_EDITS else None


def _position(line: object, column: object, lines: tuple[str, ...], *, is_end: bool) -> Position | None:
    """From numbers that count from 1. With no column, the line is meant whole."""
    row, offset = as_count(line), as_count(column)
    if not row or row > len(lines):
        return None
    width = len(lines[row - 1])
    if not offset:
        return row - 1, width if is_end else 0
    return (row - 1, offset - 1) if offset <= width + 1 else None


def _edit(start: Position | None, end: Position | None, text: object) -> _Edit | None:
    return (
        _Edit(start, end, plain(text)) if start and end and start <= end and isinstance(text, str) else None
    )


def _ruff_edit(part: object, lines: tuple[str, ...]) -> _Edit | None:
    start, end = dig(part, "location"), dig(part, "end_location") or dig(part, "endlocation")
    return _edit(
        _position(dig(start, "row"), dig(start, "column"), lines, is_end=False),
        _position(dig(end, "row"), dig(end, "column"), lines, is_end=True),
        dig(part, "content") or "",
    )


def _rdjson_edit(part: object, lines: tuple[str, ...]) -> _Edit | None:
    start = dig(part, "range.start")
    end = dig(part, "range.end") or start
    first = _position(dig(start, "line"), dig(start, "column"), lines, is_end=False)
    last = _position(dig(end, "line"), dig(end, "column"), lines, is_end=True)
    # The format counts bytes and ruff counts characters, so a column is certain only after ASCII.
    if any(at and dig(start, "column") and not lines[at[0]][: at[1]].isascii() for at in (first, last)):
        return None
    return _edit(first, last, dig(part, "text") or "")


def _eslint_edit(fix: object, source: str) -> _Edit | None:
    """Its offsets count UTF-16 units from the start of the file."""
    units = source.encode("utf-16-le")

    def position(value: object) -> Position | None:
        offset = as_count(value)
        if offset is None or offset * 2 > len(units):
            return None
        before = units[: offset * 2].decode("utf-16-le", "replace")
        return before.count("\n"), len(before.rpartition("\n")[2])

    return _edit(position(dig(fix, "range.0")), position(dig(fix, "range.-1")), dig(fix, "text"))


def _apply(edits: list[_Edit], lines: tuple[str, ...]) -> str | None:
    """Only the lines that the edits touch."""
    if not edits or edits[-1].end[0] >= len(lines):
        return None
    if any(one.end > other.start or one.start == other.start for one, other in pairwise(edits)):
        return None
    result, previous = "", None
    for edit, following in zip(edits, [*edits[1:], None], strict=True):
        row, column = edit.start
        result += lines[row][previous[1] if previous and previous[0] == row else 0 : column] + edit.text
        previous = row, column = edit.end
        is_whole_lines = column == 0 and edit.end != (0, 0) and (not result or result.endswith("\n"))
        if not (following and following.start[0] == row) and not is_whole_lines:
            result += lines[row][column:] + "\n"
    return result.rstrip() or None
