"""Finds a fix's faulty code in an earlier version of its file, and the code to show around it."""

from collections.abc import Iterator
from itertools import pairwise

from mutants.fixes.hunks import Hunk, Tokens, digest_of, significant, tokens
from mutants.outline import Outline, Span, Unit
from mutants.plant import Edit


def same_unit(hunk: Hunk, outline: Outline) -> Unit | None:
    """The hunk's function, where it is the same code in this version."""
    named = (unit for unit in outline.units if unit.name == hunk.unit.name)
    return next((unit for unit in named if outline.fingerprint(unit) == hunk.fingerprint), None)


def find_hunk(hunk: Hunk, outline: Outline, *, whole_function: bool) -> Edit | None:
    """The hunk's edit in this version's lines. Without `whole_function`, only its own lines must stand."""
    named = [unit for unit in outline.units if unit.name == hunk.unit.name]
    for unit in named:
        if digest_of(outline, unit) == hunk.digest:
            line = hunk.edit.line + unit.first - hunk.unit.first
            return hunk.edit.model_copy(update={"line": line, "function_lines": (unit.first, unit.last)})
    same = same_unit(hunk, outline)
    units = [same] if same else [] if whole_function else named
    # The lines around the fault tell it from its like, and may themselves have changed since.
    for above, below in ((hunk.above, hunk.below), (hunk.above, ()), ((), hunk.below), ((), ())):
        if found := [edit for unit in units for edit in _matches(hunk, above, below, outline, unit)]:
            return found[0] if len(found) == 1 else None
    return None


def _matches(hunk: Hunk, above: Tokens, below: Tokens, outline: Outline, unit: Unit) -> Iterator[Edit]:
    placed = [
        (token, line) for line, code in outline.code(unit).items() for token in significant(tokens(code))
    ]
    have, lines = tuple(token for token, _ in placed), [0, *(line for _, line in placed), 0]
    above, buggy, below = map(significant, (above, hunk.buggy, below))
    wanted = above + buggy + below
    for at in range(len(have) - len(wanted) + 1) if wanted else ():
        if have[at] != wanted[0] or have[at : at + len(wanted)] != wanted:
            continue
        start = at + len(above)
        before, first, last, after = (
            lines[n] for n in (start, start + 1, start + len(buggy), start + len(buggy) + 1)
        )
        # With nothing to bound it on one side, it must end where its line does: a longer line is other code.
        if buggy and ((not above and before == first) or (not below and after == last)):
            continue
        line = first if buggy or not above else min(before + 1, unit.last)
        mutated = outline.text(first, last) if buggy else ""
        yield hunk.edit.model_copy(
            update={"line": line, "mutated": mutated, "function_lines": (unit.first, unit.last)}
        )


def blocks_around(outline: Outline, line: int, run_lines: int) -> list[Span]:
    """From the widest to the narrowest: the file, the class, and a run of functions.

    Runs are cut from the top, wherever the bugs are, so a bug's place in its run tells nothing.
    """
    owner = next((each for each in outline.classes if each.first <= line <= each.last), None)
    first, last = outline.stretch_around(line)
    runs = [[first, last]]
    for above, unit in pairwise(each for each in outline.units if first <= each.first and each.last <= last):
        if (
            above.last - runs[-1][0] >= run_lines
            and last - unit.first >= run_lines // 2
            and above.last < unit.first
        ):
            runs[-1][1] = above.last
            runs.append([above.last + 1, last])
    run = next((start, end) for start, end in runs if start <= line <= end)
    end = len(outline.lines)
    for block in reversed(outline.test_blocks):  # They are not shown, so they take no room.
        end = end if outline.text(block.last + 1, end).strip() else block.first - 1
    return [(1, end), (owner.first, owner.last) if owner else (first, last), run]
