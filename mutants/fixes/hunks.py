"""The places where a fix changed code that was already there."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product, zip_longest

from mutants.languages import language_of
from mutants.outline import Outline, Unit
from mutants.plant import Edit
from mutants.text import common_ends

_TOKEN = re.compile(r"\w+|[<>=!+\-*/]=|//|\S")
# Formatters add and remove these.
_LAYOUT = {"(", ")", ",", "\\", ";"}
_CLOSER = re.compile(r"\s*([{})\]]|end\b)")

Tokens = tuple[str, ...]
_Change = tuple[int, int, int, int]


@dataclass(frozen=True)
class Hunk:
    """`edit.mutated` is the buggy text, at `edit.line` of the file before the fix; `edit.original` is the fix."""

    edit: Edit
    unit: Unit
    buggy: Tokens
    """The tokens of the code alone; likewise `fixed`, and `above` and `below` for the next line on either side."""
    fixed: Tokens
    above: Tokens
    below: Tokens
    fingerprint: str
    """Of its unit's code."""
    digest: str
    """Of its unit's text."""


def tokens(code: str) -> Tokens:
    return tuple(_TOKEN.findall(code.replace("'", '"')))


def significant(found: Tokens) -> Tokens:
    return tuple(token for token in found if token not in _LAYOUT)


def digest_of(outline: Outline, unit: Unit) -> str:
    return hashlib.sha256(outline.text(unit.first, unit.last).encode()).hexdigest()[:16]


def changed_units(
    before: Outline, after: Outline, *, tests: bool = False
) -> Iterator[tuple[Unit | None, Unit | None]]:
    """Pairs of the same name whose code differs. None stands where one was added or removed.

    With `tests`, these are the tests inside a source file, in place of its code.
    """
    head, tail = common_ends(before.lines, after.lines)
    old, new = (
        {
            unit: side.text(unit.first, unit.last)
            for unit in (side.tests if tests else side.units)
            if unit.last >= head and unit.first <= len(side.lines) - tail + 1
        }
        for side in (before, after)
    )
    kept = {(unit.name, text) for unit, text in old.items()} & {
        (unit.name, text) for unit, text in new.items()
    }
    added = [unit for unit, text in new.items() if (unit.name, text) not in kept]
    gone = [unit for unit, text in old.items() if (unit.name, text) not in kept]
    twins: dict[Unit, Unit] = {}
    # Overloads share a name, so those that kept their parameters are paired first.
    for is_strict, unit in product((True, False), gone):
        named = (each for each in added if each.name == unit.name and unit not in twins)
        alike = (each for each in named if not is_strict or after.signature(each) == before.signature(unit))
        if found := next(alike, None):
            added.remove(found)
            twins[unit] = found
    for unit in gone:
        twin = twins.get(unit)
        if twin is None or before.fingerprint(unit) != after.fingerprint(twin):
            yield unit, twin
    yield from ((None, unit) for unit in added)


def hunks_of(path: str, before: Outline, after: Outline) -> list[Hunk]:
    """A new helper was no part of the bug, and neither was what the fix only formatted."""
    return [
        hunk
        for old, new in changed_units(before, after)
        if old
        for hunk in _hunks(path, before, old, after, new)
    ]


def _hunks(path: str, before: Outline, unit: Unit, after: Outline, fixed_unit: Unit | None) -> list[Hunk]:
    old_code, new_code = before.code(unit), after.code(fixed_unit) if fixed_unit else {}
    old_lines, new_lines = list(old_code), list(new_code)

    def tokens_of(code: dict[int, str], lines: list[int]) -> Tokens:
        return tokens(" ".join(code[number] for number in lines))

    fingerprint, digest = before.fingerprint(unit), digest_of(before, unit)
    hunks: list[Hunk] = []
    reflowed: list[Hunk] = []
    matcher = SequenceMatcher(None, list(old_code.values()), list(new_code.values()), autojunk=False)
    changes = [each[1:] for each in matcher.get_opcodes() if each[0] != "equal" and old_lines]
    if language_of(path).comment:
        changes = _aligned(changes, list(old_code.values()), list(new_code.values()))
    for i, j, k, m in changes:
        old, new = old_lines[i:j], new_lines[k:m]
        edit = Edit(
            file=path,
            # Missing code has no line of its own: it is placed after the line before it.
            line=old[0] if old else min(old_lines[i - 1] + 1, unit.last) if i else unit.first,
            original=after.text(new[0], new[-1]) if new else "",
            mutated=before.text(old[0], old[-1]) if old else "",
            function_lines=(unit.first, unit.last),
        )
        hunk = Hunk(
            edit,
            unit,
            tokens_of(old_code, old),
            tokens_of(new_code, new),
            tokens_of(old_code, old_lines[max(i - 1, 0) : i]),
            tokens_of(old_code, old_lines[j : j + 1]),
            fingerprint,
            digest,
        )
        is_layout = significant(hunk.buggy) == significant(hunk.fixed) and _indent(edit.mutated) == _indent(
            edit.original
        )
        (reflowed if is_layout else hunks).append(hunk)
    return hunks or reflowed  # The code differs, so with no other change a bracket or comma was the fix.


def _aligned(changes: list[_Change], old: list[str], new: list[str]) -> list[_Change]:
    """Blocks all end alike, so one that came or went may be matched out of step. It is slid to start at its head."""
    aligned: list[_Change] = []
    for (i, j, k, m), following in zip_longest(changes, changes[1:]):
        lines, start, stop = (new, k, m) if i == j else (old, i, j)
        up = down = 0
        if i == j or k == m:
            room_above = i - (aligned[-1][1] if aligned else 0)
            room_below = (following[0] if following else len(old)) - j
            while up < room_above and lines[start - up - 1] == lines[stop - up - 1]:
                up += 1
            while down < room_below and lines[start + down] == lines[stop + down]:
                down += 1
        ranks = {
            by: (bool(_CLOSER.match(lines[start + by])), _indent(lines[start + by]), abs(by))
            for by in (range(-up, down + 1) if up or down else ())
        }
        by = min(ranks, key=ranks.__getitem__, default=0)
        aligned.append((i + by, j + by, k + by, m + by))
    return aligned


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
