"""The code that an assessor gets with a finding: what stands around it, and the definitions that it names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from calibrate.schema.finding import Finding
from calibrate.system.redaction import redact
from judges.assessor import Excerpt
from judges.verdict import Claim
from mutants.languages import outline_of
from mutants.outline import Outline, Unit, Unreadable
from mutants.text import decode

WHOLE_FILE_LINES, NEARBY_LINES, HEAD_LINES = 400, 60, 40
LONGEST_DEFINITION, DEFINITION_LINES = 150, 500
MOST_NAMES, MOST_FILES, MOST_NAMESAKES = 40, 12, 3

_NAME = re.compile(r"[A-Za-z_]\w{2,}")
_CODE_NAME = re.compile(r"`([^`\n]{1,200})`|\b(\w+(?:_\w+|[a-z][A-Z]\w*|(?=\()))")


@dataclass(frozen=True)
class ReviewedCode:
    """A checkout as its reviewer saw it."""

    read: Callable[[str], bytes | None]
    files_with: Callable[[Sequence[str]], Iterable[str]]
    """The source files that hold any of these words."""


def excerpt_of(finding: Finding, seen: ReviewedCode) -> Excerpt | None:
    """None when the finding leads to no code at all."""
    data = seen.read(finding.file) if finding.file else None
    lines = decode(data).lines if data is not None else []
    outline = _outline(finding.file, data) if finding.file and data is not None else None
    line = min(finding.line or 0, len(lines))
    own = next((unit for unit in outline.units if unit.first <= line <= unit.last), None) if outline else None
    shown = _around(lines, line, own)
    quoted = (
        name
        for match in _CODE_NAME.finditer(finding.text[:4000])
        for name in _NAME.findall(match[1] or match[2])
    )
    # What its function calls and reads decides most findings, whether or not they name it.
    used = _NAME.findall(" ".join(outline.code(own).values())) if outline and own else []
    called = sorted(outline.calls(own)) if outline and own else []
    owner = [own.name.rpartition(".")[0].rpartition(".")[2]] if own and "." in own.name else []
    names = [*dict.fromkeys([*quoted, *owner, *called, *(name for name in used if name.isupper())])][
        :MOST_NAMES
    ]
    definitions = "\n\n".join(_definitions(names, finding.file, shown, seen))
    if not shown and not definitions:
        return None
    place = f"{finding.file}, line {finding.line}" if finding.line else finding.file or "(none given)"
    return Excerpt(Claim(finding.text, finding.fix, finding.line), place, _listing(lines, shown), definitions)


def _around(lines: Sequence[str], line: int, own: Unit | None) -> set[int]:
    if len(lines) <= WHOLE_FILE_LINES or not line:
        return set(range(1, min(len(lines), WHOLE_FILE_LINES) + 1))
    first, last = line - NEARBY_LINES, line + NEARBY_LINES
    if own and own.size <= WHOLE_FILE_LINES:
        first, last = min(first, own.first), max(last, own.last)
    return {*range(1, HEAD_LINES + 1), *range(max(first, 1), min(last, len(lines)) + 1)}


def _definitions(
    names: Sequence[str], home: str | None, shown: set[int], seen: ReviewedCode
) -> Iterator[str]:
    paths = [*dict.fromkeys([*filter(None, [home]), *(seen.files_with(names) if names else ())])][:MOST_FILES]
    outlines = {
        path: outline for path in paths if (data := seen.read(path)) and (outline := _outline(path, data))
    }
    room, taken = DEFINITION_LINES, set()
    for name in names:
        found = [
            (path, unit)
            for path, each in outlines.items()
            for unit in each.units
            if each.call_name(unit) == name
        ]
        for path, unit in found[:MOST_NAMESAKES]:
            numbers = range(unit.first, min(unit.last, unit.first + LONGEST_DEFINITION) + 1)
            if (
                len(numbers) <= room
                and (path, unit) not in taken
                and not (path == home and shown.issuperset(numbers))
            ):
                room -= len(numbers)
                taken.add((path, unit))
                yield f"=== {path}: {unit.name}\n{_listing(outlines[path].lines, set(numbers), marks_gaps=False)}"


@lru_cache(maxsize=32)
def _outline(path: str, data: bytes) -> Outline | None:
    with suppress(Unreadable):
        return outline_of(path, data)
    return None


def _listing(lines: Sequence[str], shown: set[int], *, marks_gaps: bool = True) -> str:
    rows = []
    for number in sorted(shown):
        rows += ["..."] if marks_gaps and number > 1 and number - 1 not in shown else []
        rows.append(f"{number:4} | {lines[number - 1][:300]}")
    return redact("\n".join([*rows, *(["..."] if marks_gaps and shown and len(lines) not in shown else [])]))
