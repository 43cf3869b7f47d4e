"""The places where a fix changed code that was already there."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from mutants.outline import Outline, Unit
from mutants.plant import Edit

_TOKEN = re.compile(r"\w+|[<>=!+\-*/]=|//|\S")


@dataclass(frozen=True)
class Hunk:
    """`edit.mutated` is the buggy text, at `edit.line` of the file before the fix; `edit.original` is the fix."""

    edit: Edit
    unit: Unit
    buggy: tuple[str, ...]
    """The tokens of the code alone; likewise `fixed`."""
    fixed: tuple[str, ...]
    blamed: tuple[int, ...]
    """The lines that tell who wrote the bug: its own, or for missing code, its whole function's."""


def tokens(code: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(code.replace("'", '"')))


def hunks_of(path: str, before: Outline, after: Outline) -> list[Hunk]:
    old_code, new_code = before.code(), after.code()
    old_lines, new_lines = list(old_code), list(new_code)
    matcher = SequenceMatcher(None, list(old_code.values()), list(new_code.values()), autojunk=False)
    hunks = []
    for tag, i, j, k, m in matcher.get_opcodes():
        old, new = old_lines[i:j], new_lines[k:m]
        buggy, fixed = (
            tokens(" ".join(code[n] for n in lines)) for code, lines in ((old_code, old), (new_code, new))
        )
        if tag == "equal" or (buggy == fixed and len(old) != len(new)):
            continue
        # Missing code has no line of its own: it is placed after the line before it, or else on the next.
        nearby = old or [
            n
            for n in (*old_lines[max(i - 1, 0) : i], *old_lines[i : i + 1])
            if _same_unit(before, n, after, new[0])
        ]
        unit = next(filter(None, map(before.unit_at, nearby)), None)
        if unit is None:
            continue  # A new helper, which was no part of the bug.
        old = [n for n in old if unit.first <= n <= unit.last]
        edit = Edit(
            file=path,
            line=old[0] if old else min(nearby[0] + 1, unit.last),
            original=after.text(new[0], new[-1]) if new else "",
            mutated=before.text(old[0], old[-1]) if old else "",
            function_lines=None if old else (unit.first, unit.last),
        )
        blamed = old or [n for n in old_lines if unit.first <= n <= unit.last]
        hunks.append(Hunk(edit, unit, buggy, fixed, tuple(blamed)))
    return hunks


def _same_unit(before: Outline, old_line: int, after: Outline, new_line: int) -> bool:
    old, new = before.unit_at(old_line), after.unit_at(new_line)
    return old is not None and new is not None and old.name == new.name


def faulty_fragments(hunk: Hunk) -> list[tuple[str, ...]]:
    """The tokens that the fix changed, each run with a neighbour on either side."""
    changes = SequenceMatcher(None, hunk.buggy, hunk.fixed, autojunk=False).get_opcodes()
    return [hunk.buggy[max(i - 1, 0) : j + 1] for tag, i, j, _, _ in changes if tag != "equal" and hunk.buggy]
