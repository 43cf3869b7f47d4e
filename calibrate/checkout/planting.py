"""Puts a case's plants into its files, and notes where each ends up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.schema.review import Place, PlacedPlant
from calibrate.schema.suite import Case
from mutants.apply import Applied, Drift, apply_edits, lies_within
from mutants.fixes.inline import blanked
from mutants.plant import Edit, Plant
from mutants.text import decode

CONTEXT_LINES = 15
MAX_FUNCTION_CONTEXT = 80


@dataclass(frozen=True)
class Planting:
    files: Mapping[str, bytes]
    """The files that hold plants, as the reviewer gets them."""
    plants: tuple[PlacedPlant, ...]
    outside_change: frozenset[str] = frozenset()
    """Files to show as newly added, since a diff would show a plant beside its correct line."""
    base_files: Mapping[str, bytes | None] = field(default_factory=dict)
    """Files of the base, with the code to show as new taken out; None where that is all of it."""
    trimmed: Mapping[str, bytes] = field(default_factory=dict)
    """Files as the reviewer gets them, without the tests that were inside them."""
    is_past: bool = False
    """The commit is shown as it was, and today's files are from its future."""


def place_plants(change: Change, case: Case) -> Planting:
    return _found(change, case) if case.in_commit else _planted(change, case.plants)


def as_shown(change: Change, case: Case) -> Change:
    if case.added:
        return change.reshown(case.subject)
    titled = change if case.description is None else change.retitled(case.subject, case.description)
    return titled.on_itself() if case.shown else titled


def _found(change: Change, case: Case) -> Planting:
    """A past bug is in the commit already, so it is only checked and placed."""
    placed = []
    for plant in case.plants:
        places, contexts = [], []
        for edit in plant.edits:
            if edit.mutated:
                _apply(change, edit.file, [edit.model_copy(update={"original": edit.mutated})])
            end = edit.line + edit.mutated.count("\n")
            places.append(Place(file=edit.file, start=edit.line, end=end, function_lines=edit.function_lines))
            lines = decode(_apply(change, edit.file, []).data).lines
            contexts.append(numbered_context(lines, places[-1]))
        context = "\n...\n".join(dict.fromkeys(contexts))
        placed.append(
            PlacedPlant(**dict(plant), planted_line=plant.line, places=tuple(places), context=context)
        )
    # The files that were cut from a large change stand in the base as it left them, so the code still fits together.
    shown = [change.files[path] for path in case.shown if path in change.files]
    base_files: dict[str, bytes | None] = dict.fromkeys(each.path for each in shown)
    base_files |= {each.old_path: change.read_parent(each.path) for each in shown if each.old_path}
    trimmed = {}
    for path in {each.file for each in (*case.added, *case.hidden_lines)}:
        data = _apply(change, path, []).data
        if tests := [(each.first, each.last) for each in case.hidden_lines if each.file == path]:
            trimmed[path] = data = blanked(data, tests)
        spans = [range(each.first, each.last + 1) for each in case.added if each.file == path]
        raw = data.splitlines(keepends=True)
        rest = b"".join(line for n, line in enumerate(raw, 1) if not any(n in span for span in spans))
        base_files[path] = rest or None
    return Planting({}, tuple(placed), base_files=base_files, trimmed=trimmed, is_past=True)


def _planted(change: Change, plants: Sequence[Plant]) -> Planting:
    files, placed, outside = {}, {}, set()
    for path in dict.fromkeys(plant.file for plant in plants):
        here = [plant for plant in plants if plant.file == path]
        applied = _apply(change, path, here)
        files[path] = applied.data
        lines = decode(applied.data).lines
        added = change.added_lines(path)
        for plant, span in zip(here, applied.spans, strict=True):
            place = _place(plant, span, applied)
            placed[plant.id] = PlacedPlant(
                **dict(plant),
                planted_line=place.start,
                places=(place,),
                context=numbered_context(lines, place),
            )
            if not lies_within(plant, added):
                outside.add(path)
    return Planting(files, tuple(placed[plant.id] for plant in plants), frozenset(outside))


def _apply(change: Change, path: str, edits: Sequence[Edit]) -> Applied:
    try:
        if reason := change.unreadable_reason(path):
            raise Drift(reason)
        return apply_edits(path, change.read(path), edits)
    except Drift as error:
        raise CalibrationError(
            "bad-input",
            f"A plant does not fit {path} in commit {change.commit.id[:12]}: {error}. Plan it again.",
        ) from None


def _place(edit: Edit, span: tuple[int, int], applied: Applied) -> Place:
    function = None
    if edit.function_lines:
        first, last = edit.function_lines
        function = (applied.shift(first), applied.shift(last))
        # Where the function's own last line was removed, the line that is now there is not part of it.
        if not edit.mutated and edit.line + edit.original.count("\n") >= last:
            function = (function[0], max(function[0], span[0] - 1))
    return Place(file=edit.file, start=span[0], end=span[1], function_lines=function)


def numbered_context(lines: Sequence[str], place: Place) -> str:
    first, last = place.start - CONTEXT_LINES, place.end + CONTEXT_LINES
    if place.function_lines and place.function_lines[1] - place.function_lines[0] < MAX_FUNCTION_CONTEXT:
        first, last = min(first, place.function_lines[0]), max(last, place.function_lines[1])
    numbered = (f"{n:4} | {lines[n - 1][:300]}" for n in range(max(first, 1), min(last, len(lines)) + 1))
    return "\n".join(numbered).encode(errors="replace").decode()
