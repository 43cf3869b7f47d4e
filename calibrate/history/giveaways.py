"""What, in the code that a reviewer is shown, tells of a past bug."""

import re
from collections.abc import Iterator, Sequence

from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from mutants.plant import NEAR_LINES, Edit

_WARNS = re.compile(r"\b(TODO|FIXME|XXX|BUG|HACK)\b")
_EXPECTS_FAILURE = re.compile(
    r"xfail|expectedFailure|[.@](skip|failing|fails|todo|fixme|Skip|Disabled|Ignore)|\bx(it|test)\b|\[ignore|\bpending\b"
)


def has_warning_comment(versions: FileVersions, commit: str, edits: Sequence[Edit]) -> bool:
    def comments(edit: Edit) -> Iterator[str]:
        outline = versions.outline(commit, edit.file)
        units = (
            (each for each in outline.units if (each.first, each.last) == edit.function_lines)
            if outline
            else ()
        )
        if outline and (unit := next(iter(units), None)):
            first, last, code = unit.first, unit.last, outline.code(unit)
            near = range(
                max(edit.line - NEAR_LINES, first), min(edit.line + edit.mutated.count("\n"), last) + 1
            )
            yield from (outline.lines[n - 1].removeprefix(code.get(n, "")) for n in near)

    return any(_WARNS.search(comment) for edit in edits for comment in comments(edit))


def tests_expecting_it(versions: FileVersions, fix: Fix, commit: str) -> Iterator[str]:
    """The fix's test files that, at this commit, hold a mark of a known failure which the fix took away."""

    def lines(at: str, path: str) -> list[str]:
        return (versions.read(at, path) or b"").decode(errors="replace").splitlines()

    for path in fix.tests:
        before, after = lines(fix.parent, path), lines(fix.commit, path)
        gone = {
            line
            for line in before
            if _EXPECTS_FAILURE.search(line) and before.count(line) > after.count(line)
        }
        if gone and not gone.isdisjoint(lines(commit, path)):
            yield path
