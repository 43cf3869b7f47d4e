"""Plants that a person wrote, in any language."""

from mutants.apply import Drift, apply_edits, last_line
from mutants.languages import language_of
from mutants.plant import Edit, Exclusion, Plant, Problem, Witness, plant_id
from mutants.text import split_lines
from mutants.wording import describe_edit


def make_plant(
    path: str,
    data: bytes,
    *,
    line: int,
    original: str,
    mutated: str,
    category: str = "custom",
    defect: str | None = None,
    witness: Witness | None = None,
    operator: str = "authored",
) -> Plant:
    """A plant for this edit of `data`. Raises `Drift` when the edit does not fit."""
    if line < 1:
        raise Drift(f"{path}:{line}: lines are numbered from 1.")
    for text in (path, original, mutated, category, defect or ""):
        if any("\ud800" <= character <= "\udfff" for character in text):
            raise Drift(f"{path!r}, line {line}: {text!r} is not valid Unicode. Remove the lone surrogate.")
    original, mutated = ("\n".join(split_lines(text)) for text in (original, mutated))
    edit = Edit(file=path, line=line, original=original, mutated=mutated)
    apply_edits(path, data, [edit])
    function, function_lines = _find_function(data, edit) or (None, None)
    return Plant(
        id=plant_id(path, line, original, mutated),
        file=path,
        line=line,
        original=original,
        mutated=mutated,
        source="authored",
        category=category,
        operator=operator,
        defect=defect or describe_edit(original, mutated),
        function=function,
        function_lines=function_lines if removes_code(original, mutated) else None,
        witness=witness,
    )


def check_plant(data: bytes, plant: Plant) -> Exclusion | None:
    """Why the plant is no bug, as far as can be told without running anything."""
    planted = apply_edits(plant.file, data, [plant]).data
    problem: Problem | None = ("equivalent", "it leaves the file as it was")
    if planted != data:
        problem = language_of(plant.file).problem(plant.file, data, planted)
    if problem is None:
        return None
    return Exclusion(file=plant.file, line=plant.line, kind=problem[0], reason=problem[1])


def removes_code(original: str, mutated: str) -> bool:
    """Whether lines of code are gone and none is new, so that no line is left to point at."""
    old, new = _code_lines(original), _code_lines(mutated)
    remaining = iter(old)
    return len(new) < len(old) and all(line in remaining for line in new)


def _code_lines(text: str) -> list[str]:
    lines = (line.strip() for line in split_lines(text))
    return [line for line in lines if line.partition("#")[0].strip() not in ("", "pass", "...")]


def _find_function(data: bytes, edit: Edit) -> tuple[str, tuple[int, int]] | None:
    filled = [edit.line + i for i, line in enumerate(split_lines(edit.original)) if line.strip()]
    first, last = (filled[0], filled[-1]) if filled else (edit.line, last_line(edit))
    return language_of(edit.file).enclosing_function(edit.file, data, first, last)
