"""The callers and callees of the functions that a commit changes, found by name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from calibrate.git.change import Change
from calibrate.git.history import files_naming
from mutants.eligibility import path_skip_reason
from mutants.generate import SourceFile
from mutants.languages import language_of, outline_of
from mutants.outline import Unit, Unreadable

MOST_NAMES, MOST_FILES, LONGEST_FUNCTION = 60, 30, 120


def related_code(change: Change, sources: Sequence[SourceFile], limit: int) -> str:
    changed, called = set(), set()
    for source in sources:
        for unit, name, calls in _functions(source.path, source.data):
            if source.touches(unit.first, unit.last):
                changed.add(name)
                called |= calls
    if not (names := sorted(changed | called)[:MOST_NAMES]):
        return ""
    kinds = sorted({f"*{suffix}" for source in sources for suffix in language_of(source.path).suffixes})
    paths = files_naming(change.repo, change.commit.id, names, kinds)
    usable = [path for path in paths if not (path_skip_reason(path) or change.unreadable_reason(path))]
    shown = {source.path: source for source in sources}
    callers, callees = [], []
    for path in sorted(usable, key=lambda path: path not in shown)[:MOST_FILES]:
        lines = change.read(path).splitlines()
        for unit, name, calls in _functions(path, change.read(path)):
            if unit.last - unit.first > LONGEST_FUNCTION or (
                path in shown and shown[path].touches(unit.first, unit.last)
            ):
                continue
            text = f"=== {path}: {unit.name}\n" + b"\n".join(lines[unit.first - 1 : unit.last]).decode(
                errors="replace"
            )
            if calls & changed:
                callers.append(text)
            elif name in called:
                callees.append(text)
    return "\n\n".join([*_within(callers, limit // 2), *_within(callees, limit // 2)])


def _functions(path: str, data: bytes) -> Iterator[tuple[Unit, str, set[str]]]:
    """Each with the name that it is called by, and the names that it calls."""
    with suppress(Unreadable):
        outline = outline_of(path, data)
        for unit in outline.units:
            yield unit, outline.call_name(unit), outline.calls(unit)


def _within(texts: Sequence[str], room: int) -> Iterator[str]:
    for text in texts:
        if len(text) <= room:
            room -= len(text)
            yield text
