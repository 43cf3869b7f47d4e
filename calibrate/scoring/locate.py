"""Whether a finding points at a plant."""

from calibrate.schema.finding import Finding
from calibrate.schema.review import Place, PlacedPlant
from mutants.plant import NEAR_LINES

# A longer range says little about any one line, so it counts by its first.
MAX_RANGE = 30


def lines_of(finding: Finding) -> tuple[int, int] | None:
    """None for a finding about a whole file, or about no file."""
    if finding.file is None or not finding.line or finding.line < 0:
        return None
    end = finding.end_line or finding.line
    return finding.line, end if 0 <= end - finding.line < MAX_RANGE else finding.line


def gap(first: tuple[int, int], second: tuple[int, int]) -> int:
    return max(0, first[0] - second[1], second[0] - first[1])


def distance(finding: Finding, plant: PlacedPlant) -> int | None:
    """Lines between the finding and the plant; None when it does not locate the plant."""
    lines = lines_of(finding)
    if lines is None:
        return None
    near = (place for place in plant.places if place.file == finding.file and reaches(lines, place))
    return min((gap(lines, (place.start, place.end)) for place in near), default=None)


def nearest_hunk(finding: Finding | None, plant: PlacedPlant) -> int:
    """The hunk of the finding's own function comes before a nearer one in the next function."""
    if finding is None or (lines := lines_of(finding)) is None:
        return 0

    def remoteness(place: Place) -> tuple[int, ...]:
        apart = gap(lines, (place.start, place.end))
        elsewhere = apart and place.function_lines and gap(lines, place.function_lines)
        return place.file != finding.file, not reaches(lines, place), bool(elsewhere), apart

    return plant.places.index(min(plant.places, key=remoteness))


def reaches(lines: tuple[int, int], place: Place) -> bool:
    if gap(lines, (place.start, place.end)) <= NEAR_LINES:
        return True
    return place.function_lines is not None and gap(lines, place.function_lines) == 0
