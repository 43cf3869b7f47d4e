"""Splice edits into a file's bytes. Works for any language."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from mutants.plant import Edit
from mutants.text import SourceText, common_ends, decode, split_lines

_SHOWN_CHARACTERS = 300


class Drift(ValueError):
    """An edit does not fit the file."""


@dataclass(frozen=True)
class Applied:
    """A planted file, and where its lines went."""

    data: bytes
    edits: tuple[Edit, ...]
    line_count: int

    def shift(self, line: int) -> int:
        """Where a line of the commit stands in the planted file."""
        return max(1, min(shift_line(line, self.edits), self.line_count))

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Per edit, its first and last line in the planted file; for a removal, the line now standing there."""
        starts = ((self.shift(edit.line), len(mutated_lines(edit))) for edit in self.edits)
        return [(start, max(start, min(self.line_count, start + count - 1))) for start, count in starts]


def last_line(edit: Edit) -> int:
    """The last line that the edit replaces, in the commit."""
    return edit.line + len(split_lines(edit.original)) - 1


def mutated_lines(edit: Edit) -> list[str]:
    return split_lines(edit.mutated) if edit.mutated else []


def lies_within(edit: Edit, lines: Set[int]) -> bool:
    """Whether every line that the edit really changes is among `lines`; it may carry others along as context."""
    old = split_lines(edit.original)
    changes = SequenceMatcher(None, old, mutated_lines(edit), autojunk=False).get_opcodes()
    changed = {
        edit.line + n for tag, i, j, _, _ in changes if tag != "equal" for n in range(i, j) if old[n].strip()
    }
    return changed <= lines if changed else not lines.isdisjoint(range(edit.line, last_line(edit) + 1))


def overlap(a: Edit, b: Edit) -> bool:
    """Whether the two replace a common line."""
    return a.file == b.file and a.line <= last_line(b) and b.line <= last_line(a)


def apply_edits(path: str, data: bytes, edits: Sequence[Edit]) -> Applied:
    """Replace each edit's lines and keep every other byte. Raises `Drift` when one does not fit."""
    source = decode(data)
    planted: list[bytes] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.line):
        if edit.line <= done:
            raise Drift(f"{path}:{edit.line}: two plants change this line. Keep one of them.")
        _require_original(path, source, edit)
        _extend(planted, source.raw[done : edit.line - 1])
        _extend(planted, _replacement(path, source, edit))
        done = last_line(edit)
    _extend(planted, source.raw[done:])
    return Applied(source.bom + b"".join(planted), tuple(edits), len(planted))


def shift_line(line: int, edits: Sequence[Edit]) -> int:
    """Where a line of the commit stands once these edits of its file are made."""
    moved = line
    for edit in edits:
        new_count, last = len(mutated_lines(edit)), last_line(edit)
        if line > last:
            moved += new_count - (last - edit.line + 1)
        elif line >= edit.line:
            moved -= max(0, line - edit.line - max(new_count - 1, 0))
    return moved


def unshift_line(line: int, edits: Sequence[Edit]) -> int | None:
    """Where a line of the planted file stands in the commit; None for a line that an edit wrote."""
    for edit in sorted(edits, key=lambda edit: edit.line):
        written = len(mutated_lines(edit))
        if line < edit.line:
            break
        if line < edit.line + written:
            return None
        line += last_line(edit) - edit.line + 1 - written
    return line


def _extend(planted: list[bytes], lines: list[bytes]) -> None:
    for line in lines:
        # A lone CR followed by a blank LF line would read as one CRLF, and a line would be lost.
        fuses = line == b"\n" and bool(planted) and planted[-1].endswith(b"\r")
        if line:
            planted.append(b"\r\n" if fuses else line)


def _require_original(path: str, source: SourceText, edit: Edit) -> None:
    expected = split_lines(edit.original)
    found = source.lines[edit.line - 1 : last_line(edit)]
    if len(found) == len(expected) and all(
        line == held or _quoted_encoding(source, index, line)
        for index, (line, held) in enumerate(zip(expected, found, strict=True), edit.line - 1)
    ):
        return
    starts = [
        index + 1
        for index, line in enumerate(source.lines)
        if line == expected[0] and source.lines[index : index + len(expected)] == expected
    ]
    if starts:
        advice = f"That text is at line {min(starts, key=lambda start: abs(start - edit.line))}."
    else:
        advice = "`original` must be whole lines, with their indentation."
    shown = _show(found) if found else f"the end of the file, which has {len(source.lines)} lines"
    raise Drift(f"{path}:{edit.line}: expected {_show(expected)} but found {shown}. {advice}")


def _show(lines: list[str]) -> str:
    text = "\n".join(lines)
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…")


def _line_end(raw: bytes) -> bytes:
    return raw[len(raw.rstrip(b"\r\n")) :]


def _replacement(path: str, source: SourceText, edit: Edit) -> list[bytes]:
    """The new lines, each with the encoding and line end of the line that it stands in for."""
    old, new = split_lines(edit.original), mutated_lines(edit)
    first, last = edit.line - 1, last_line(edit) - 1
    _, tail = common_ends(old, new)
    usual_end = _line_end(source.raw[max(last - 1, 0)]) or b"\n"
    ends_unterminated = not _line_end(source.raw[last])
    lines = []
    for offset, line in enumerate(new):
        from_end = len(new) - 1 - offset
        model = last - from_end if from_end < tail else min(first + offset, last)
        body = _encoded(source, model, old[model - first], line)
        if body is None:
            raise Drift(
                f"{path}:{edit.line}: {_show([line])} cannot be written in the file's encoding, "
                f"{source.encoding}. Use only characters that it has."
            )
        unterminated = ends_unterminated and from_end == 0
        lines.append(body if unterminated else body + (_line_end(source.raw[model]) or usual_end))
    return lines


def _quoted_encoding(source: SourceText, index: int, quoted: str) -> str | None:
    """The encoding in which a plant's `original` is exactly this line's bytes. Its `mutated` is written in it.

    A stored plant does not name it. It is the file's own, except that stray bytes are quoted as Latin-1, and
    that the first release heeded a coding line only in Python and read every other file as UTF-8.
    """
    body = source.raw[index].rstrip(b"\r\n")
    for name in (source.encoding, "utf-8", "latin-1"):
        with suppress(UnicodeError):
            if body.decode(name, "surrogateescape") == quoted:
                return name
    return None


def _encoded(source: SourceText, index: int, old: str, new: str) -> bytes | None:
    if new == old:
        return source.raw[index].rstrip(b"\r\n")
    with suppress(UnicodeError):
        if encoding := _quoted_encoding(source, index, old):
            return new.encode(encoding)
    return None
