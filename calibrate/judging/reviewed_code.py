"""A review's checkout, made again from its commit."""

from collections.abc import Sequence
from contextlib import suppress

from calibrate.git.change import Change
from calibrate.judging.excerpt import ReviewedCode
from calibrate.schema.review import PlacedPlant, Review
from mutants.apply import apply_edits, mutated_lines
from mutants.eligibility import path_skip_reason
from mutants.fixes.inline import blanked, inline_test_lines
from mutants.languages import has_inline_tests, has_outline
from mutants.outline import Unreadable
from mutants.plant import Edit
from mutants.text import decode


def reviewed_code(change: Change, review: Review, *, without: PlacedPlant | None = None) -> ReviewedCode:
    """`without` names a plant to take out: a planted one is left away, and a past bug is given its fix."""

    def read(path: str) -> bytes | None:
        if change.unreadable_reason(path):
            return None
        data = apply_edits(
            path, change.read(path), [each for each in review.edits_in(path) if each != without]
        ).data
        fix = [edit for edit in without.edits if edit.file == path] if without and without.in_commit else []
        data = _fixed(data, fix) if fix else data
        with suppress(Unreadable):
            return blanked(data, inline_test_lines(path, data)) if has_inline_tests(path) else data
        return data

    def files_with(words: Sequence[str]) -> list[str]:
        """Tests are left out: they may tell of the bugs, and the reviewer may not have had them."""
        patterns = [part for word in words for part in ("-e", word)]
        _, out, _ = change.repo.git.attempt("grep", "--no-color", "-czwIF", *patterns, change.commit.id, "--")
        rows = (
            row.partition(":")[2].split("\0")
            for row in out.decode(errors="replace").split("\n")
            if "\0" in row
        )
        counts = {
            path: int(number) for path, number in rows if has_outline(path) and not path_skip_reason(path)
        }
        return sorted(counts, key=lambda path: (-counts[path], path))

    return ReviewedCode(read, files_with)


def _fixed(data: bytes, edits: Sequence[Edit]) -> bytes:
    source = decode(data)
    lines = list(source.lines)
    for edit in sorted(edits, key=lambda edit: -edit.line):
        lines[edit.line - 1 : edit.line - 1 + len(mutated_lines(edit))] = (
            edit.original.split("\n") if edit.original else []
        )
    return "\n".join([*lines, ""]).encode(source.encoding, "replace")
