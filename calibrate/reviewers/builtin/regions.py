"""Splits a diff into regions that cover it, with the line numbers that findings must use. Pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


@dataclass(frozen=True)
class DiffPart:
    text: str
    files: tuple[str, ...]
    changed_lines: int


def split(patches: dict[str, str], limit: int) -> list[DiffPart]:
    """`patches` holds each file's diff. A file that fits is never split, and no line is left out."""
    regions: list[DiffPart] = []
    for part in (part for path, patch in patches.items() for part in _parts(path, patch, limit)):
        if regions and len(regions[-1].text) + len(part.text) <= limit:
            last = regions.pop()
            files = tuple(dict.fromkeys(last.files + part.files))
            part = DiffPart(last.text + part.text, files, last.changed_lines + part.changed_lines)
        regions.append(part)
    return regions


def _parts(path: str, patch: str, limit: int) -> Iterator[DiffPart]:
    title = f"=== {path}\n"
    room = max(limit - len(title), 100)
    rows: list[str] = []
    size = changed = 0
    for row, is_change in _numbered(patch):
        for start in range(0, len(row), room - 1):
            piece = row[start : start + room - 1] + "\n"
            if size + len(piece) > room:
                yield DiffPart(title + "".join(rows), (path,), changed)
                rows, size, changed = [], 0, 0
            rows.append(piece)
            size, changed = size + len(piece), changed + (is_change and start == 0)
    if rows:
        yield DiffPart(title + "".join(rows), (path,), changed)


def _numbered(patch: str) -> Iterator[tuple[str, bool]]:
    number = None
    for row in patch.split("\n"):
        if hunk := _HUNK.match(row):
            number = int(hunk[1])
            yield "...", False
        elif number is not None and row[:1] == "-":
            yield f"{'':>5} {row}", True
        elif number is not None and row[:1] in ("+", " "):
            yield f"{number:>5} {row}", row[0] == "+"
            number += 1
