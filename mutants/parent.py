"""A plant that undoes the commit's own change would vanish from the diff under review."""

from difflib import SequenceMatcher
from functools import lru_cache

from mutants.apply import apply_edits, mutated_lines
from mutants.candidate import SourceFile
from mutants.plant import Edit
from mutants.text import common_ends, decode


def shows_in_diff(file: SourceFile, edit: Edit) -> bool:
    """Whether the planted lines differ from the parent's, in more than spacing."""
    if file.parent is None:
        return True
    parent = _parent_lines(file.parent)
    new_lines = [_bare(line) for line in mutated_lines(edit)]
    if new_lines and _has_new_line(new_lines, parent):
        return True
    planted = _bare_lines(apply_edits(file.path, file.data, [edit]).data)
    start, end = edit.line - 1, edit.line - 1 + len(new_lines)
    head, tail = common_ends(parent, planted)
    parent, planted = parent[head : len(parent) - tail], planted[head : len(planted) - tail]
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, parent, planted).get_opcodes():
        if tag == "equal":
            continue
        if not new_lines:
            # A removal shows as the gap between changed lines, or as the parent's lines deleted.
            changed = parent[old_start:old_end] + planted[new_start:new_end]
            if new_start + head <= start <= new_end + head and any(changed):
                return True
        elif new_start + head < end and start < new_end + head:
            # Another diff tool may pair the lines up differently, so none nearby may be the same.
            return _has_new_line(new_lines, parent[max(0, old_start - 3) : old_end + 3])
    return False


def _has_new_line(lines: list[str], others: list[str]) -> bool:
    return any(line and line not in others for line in lines)


def _bare_lines(data: bytes) -> list[str]:
    return [_bare(line) for line in decode(data).lines]


# Every plant of a file asks for the same parent.
_parent_lines = lru_cache(maxsize=16)(_bare_lines)


def _bare(line: str) -> str:
    return "".join(line.split())
