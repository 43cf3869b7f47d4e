"""`--hide-tests`, for the tests inside source files."""

from collections.abc import Mapping, Sequence

from calibrate.checkout.planting import Planting
from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.git.snapshot import Layout
from calibrate.schema.review import Place
from mutants.eligibility import is_test
from mutants.fixes.inline import blanked, inline_test_lines
from mutants.languages import has_inline_tests
from mutants.outline import Unreadable


def without_inline_tests(change: Change, planting: Planting) -> Layout:
    """The files that lose some, on each side of the change. A test that holds a plant stays."""
    commit, places = change.commit, [place for plant in planting.plants for place in plant.places]
    head = _trimmed(change, commit.id, {**planting.files, **planting.trimmed}, places)
    base = _trimmed(change, commit.parent, planting.base_files, []) if commit.parent else {}
    return Layout({**planting.trimmed, **head}, base)


def _trimmed(
    change: Change, commit: str, given: Mapping[str, bytes | None], places: Sequence[Place]
) -> dict[str, bytes]:
    paths = [*change.entries, *filter(None, (each.old_path for each in change.files.values()))]
    if not any(map(has_inline_tests, paths)):
        return {}
    matches = change.repo.git.names("grep", "--no-color", "-lzIE", "test|bench", commit, "--", check=False)
    names = (name.partition(":")[2] for name in matches)
    found = {}
    for path in (name for name in names if has_inline_tests(name) and not is_test(name)):
        data = given[path] if path in given else change.repo.read(f"{commit}:{path}")
        try:
            spans = inline_test_lines(path, data) if data else []
        except Unreadable as error:
            raise CalibrationError(
                "usage", f"--hide-tests cannot find the tests inside {path}: {error}"
            ) from None
        held = [place.start for place in places if place.file == path]
        if data and (spans := [(a, b) for a, b in spans if not any(a <= line <= b for line in held)]):
            found[path] = blanked(data, spans)
    return found
