"""Authored plants. Every problem in the file is reported at once."""

import posixpath
from itertools import combinations
from pathlib import Path

from pydantic import ValidationError

from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.schema.authored import AuthoredPlant
from calibrate.schema.documents import problem_list, problems_of, read_json
from mutants.apply import Drift, overlap
from mutants.authored import check_plant, make_plant
from mutants.plant import Plant, Witness

LIMIT_MB = 16


def read_plants_file(path: Path, change: Change) -> list[Plant]:
    entries = read_json(path, "plants file", LIMIT_MB)
    if not isinstance(entries, list):
        hint = (
            " This looks like a suite: pass it with --suite."
            if isinstance(entries, dict) and "cases" in entries
            else ""
        )
        raise CalibrationError(
            "bad-input",
            f"The plants file {path} must be a JSON array of {{file, line, original, mutated}}.{hint}",
        )
    plants: dict[int, Plant] = {}
    problems = []
    for number, entry in enumerate(entries, 1):
        try:
            plants[number] = plant_from(AuthoredPlant.model_validate(entry), change)
        except ValidationError as error:
            problems += [f"plant {number}: {problem}" for problem in problems_of(error)]
        except Drift as error:
            place = f"{entry['file']}:{entry['line']}: "
            problems.append(f"plant {number}: {place}{str(error).removeprefix(place)}")
    for file in dict.fromkeys(plant.file for plant in plants.values()):
        here = [(number, plant) for number, plant in plants.items() if plant.file == file]
        problems += [
            f"plants {first} and {second} overlap at {file}:{max(a.line, b.line)}; keep one, or join them"
            for (first, a), (second, b) in combinations(here, 2)
            if overlap(a, b)
        ]
    if problems:
        raise problem_list(f"The plants file {path} does not fit commit {change.commit.id[:12]}:", problems)
    return list(plants.values())


def plant_from(entry: AuthoredPlant, change: Change, operator: str = "authored") -> Plant:
    """Raises `Drift` when the entry does not fit the commit, or breaks its file's syntax."""
    path = posixpath.normpath(entry.file)
    if path not in change.entries:
        path = posixpath.normpath(entry.file.replace("\\", "/"))
    if path.startswith(("/", "../")):
        raise Drift("the path leaves the repository; give it from the repository's top")
    for folder in Path(path).parents:
        if folder.as_posix() in change.entries:
            raise Drift(f"{folder} is {change.unreadable_reason(folder.as_posix())}")
    if reason := change.unreadable_reason(path):
        raise Drift(f"the path is {reason}")
    plant = make_plant(
        path,
        change.read(path),
        line=entry.line,
        original=entry.original,
        mutated=entry.mutated,
        category=entry.category or "custom",
        defect=entry.defect or None,
        witness=Witness(**dict(entry.witness)) if entry.witness else None,
        operator=operator,
    )
    # Every witness fails on such a plant, and a compiler finds it without a reviewer.
    if (problem := check_plant(change.read(path), plant)) and problem.kind == "invalid":
        raise Drift(f"{problem.reason}. Mend `mutated`, with its indentation")
    return plant
