"""A plant, as the judge is told of it."""

from collections.abc import Sequence

from calibrate.schema.finding import Finding
from calibrate.schema.review import PlacedPlant
from calibrate.scoring.locate import nearest_hunk
from judges import listing
from judges.verdict import Defect
from mutants.plant import Edit

# Characters for all other hunks together. The prompt cuts a long description, which would lose the last ones whole.
_ROOM_FOR_OTHERS = 2400
_BETWEEN_HUNKS = "\n...\n"


def defect_of(plant: PlacedPlant, finding: Finding | None = None) -> Defect:
    """A bug of several hunks is shown by the one that the finding is about. The others follow its description."""
    hunks = list(zip(plant.edits, plant.places, strict=False))
    edit, place = hunks.pop(nearest_hunk(finding, plant))
    context = plant.context
    if any(other.file != edit.file for other, _ in hunks):
        context = _listing_of(edit, context)
    description = plant.defect + _other_hunks([other for other, _ in hunks])
    code, has_fix = (edit.original, edit.mutated), not plant.is_imported
    return Defect(edit.file, place.start, *code, description, context, plant.example, has_fix)


def _listing_of(edit: Edit, context: str) -> str:
    """Listings name no file, so another file's lines of the same number would pass for this one's."""
    first = edit.mutated.partition("\n")[0]

    def shows(part: str) -> bool:
        code = listing.numbered_lines(part).get(edit.line)
        return code is not None and (not first or code.strip()[:100] == first.strip()[:100])

    return _BETWEEN_HUNKS.join(filter(shows, context.split(_BETWEEN_HUNKS))) or context


def _other_hunks(edits: Sequence[Edit]) -> str:
    if not edits:
        return ""
    room = _ROOM_FOR_OTHERS // (2 * len(edits))

    def signed(sign: str, code: str) -> str:
        text = "".join(f"\n{sign}{line}" for line in listing.lines_of(code))
        return text if len(text) <= room else f"{text[:room]}…"

    shown = (f"{e.file}, line {e.line}:{signed('-', e.mutated)}{signed('+', e.original)}" for e in edits)
    return "\n\n".join(
        ["", "The fix of this same defect also changed these places (- faulty, + correct).", *shown]
    )
