"""Finds a public set's comments in the code of their pull request, and makes plants of the accepted ones."""

from calibrate.datasets.records import Comment, LabelledPull
from calibrate.git.change import Change, hunk_headers, hunks
from calibrate.schema.review import Place
from calibrate.scoring.locate import gap
from calibrate.system.text import clip
from mutants.plant import NEAR_LINES, Exclusion, Plant, plant_id
from mutants.text import decode


def place_of(comment: Comment, change: Change) -> Place | str:
    """Its lines at the head, or why it has none."""
    path = comment.path
    if comment.in_base and path not in change.entries:
        path = next((each.path for each in change.files.values() if each.old_path == path), path)
    if reason := change.unreadable_reason(path):
        return f"its path is {reason}"
    if comment.lines is None:
        return "it names no line"
    first, last = comment.lines
    size = len(decode(change.read(path)).lines)
    if comment.in_base:
        first, last = (min(_at_head(line, change, path), size) for line in (first, last))
    if not 0 < first <= size:
        return "its lines are past the end of the file"
    return Place(file=path, start=first, end=min(last, size))


def plants_of(pull: LabelledPull, change: Change) -> tuple[list[Plant], list[Exclusion]]:
    """Each accepted comment is in one of the two."""
    plants: dict[str, Plant] = {}
    unplaced = []
    for comment in (each for each in pull.comments if each.accepted):
        found = place_of(comment, change)
        if isinstance(found, Place):
            plant = _plant(comment, found, change)
            if plants.setdefault(plant.id, plant) is plant:
                continue
            found = "it repeats another, word for word"
        file = f"{pull.pull_request} {clip(comment.path, 200)}"
        unplaced.append(Exclusion(file=file, line=(comment.lines or [0])[0], kind="invalid", reason=found))
    return list(plants.values()), unplaced


def _plant(comment: Comment, place: Place, change: Change) -> Plant:
    code = "\n".join(decode(change.read(place.file)).lines[place.start - 1 : place.end])
    is_new = _is_changed(place, change) if comment.introduced is None else comment.introduced
    return Plant(
        id=plant_id(place.file, place.start, change.commit.id, comment.text),
        source="imported",
        file=place.file,
        line=place.start,
        original=code,
        mutated=code,
        category=comment.category,
        operator="imported",
        defect=comment.text,
        severity=comment.severity,
        severity_reason=comment.severity_reason,
        proof="classified",
        evidence=f"The set accepts this comment, which comes from {clip(comment.author, 100)}.",
        optional_as="remark" if not comment.is_defect else None if is_new else "old-code",
    )


def _is_changed(place: Place, change: Change) -> bool:
    """Whether a diff shows any of its lines, if only as context."""
    changed = change.files.get(place.file)
    if changed is None or changed.old_blob is None:
        return changed is not None
    spans = hunks(change.repo.git, changed.old_blob, change.entries[place.file].blob, change.read(place.file))
    return any(gap((place.start, place.end), (span.start, span.stop - 1)) <= NEAR_LINES for span in spans)


def _at_head(line: int, change: Change, path: str) -> int:
    """Where a line of the base stands now; for one that was removed, the line in its place."""
    changed = change.files.get(path)
    if changed is None or changed.old_blob is None:
        return line
    shift = 0
    for old, removed, new, added in hunk_headers(
        change.repo.git, changed.old_blob, change.entries[path].blob
    ):
        old, new = old + (removed == 0), new + (added == 0)  # An empty side names the line before it.
        if line < old:
            break
        if line < old + removed:
            return new + min(line - old, max(added - 1, 0))
        shift += added - removed
    return line + shift
