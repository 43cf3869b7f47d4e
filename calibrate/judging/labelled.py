"""Reads labelled pairs: a plant, a finding, and whether the finding identifies it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, StrictBool, ValidationError

from calibrate.checkout.planting import numbered_context
from calibrate.errors import CalibrationError
from calibrate.schema.documents import parse_json, problem_list, problems_of, read_text
from calibrate.schema.review import Place
from judges.verdict import Claim, Defect
from mutants.apply import Drift, apply_edits
from mutants.plant import Edit
from mutants.text import decode
from mutants.wording import describe_edit


class _Plant(Edit):
    defect: str | None = None


class _Finding(BaseModel):
    text: str
    line: int | None = None
    fix: str | None = None


class _Row(BaseModel):
    plant: _Plant
    finding: _Finding
    match: StrictBool
    voice: str | None = None


@dataclass(frozen=True)
class Labelled:
    number: int
    """Its line in the file."""
    defect: Defect
    claim: Claim
    match: bool
    voice: str | None


def read_pairs(path: Path) -> list[Labelled]:
    pairs, problems, text = [], [], read_text(path, "pairs file", 64)
    if text.lstrip().startswith("["):
        raise CalibrationError(
            "bad-input", f"{path} is a JSON array. Write one JSON object a line, as `jq -c '.[]'` does."
        )
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = _Row.model_validate(parse_json(line, f"Line {number} of {path}"))
        except ValidationError as error:
            problems += [f"line {number}: {problem}" for problem in problems_of(error)]
            continue
        plant, finding = row.plant, row.finding
        description = plant.defect or describe_edit(plant.original, plant.mutated)
        defect = Defect(
            plant.file, plant.line, plant.original, plant.mutated, description, _context(path, plant)
        )
        pairs.append(
            Labelled(number, defect, Claim(finding.text, finding.fix, finding.line), row.match, row.voice)
        )
    if problems:
        raise problem_list(f"Each line of {path} must be {{plant, finding, match}}:", problems[:20])
    if not pairs:
        raise CalibrationError("bad-input", f"{path} holds no pairs. Write one JSON object a line.")
    return pairs


def _context(path: Path, plant: Edit) -> str:
    """The planted code, where a `source` folder beside the file holds it."""
    folder = (path.parent / "source").resolve()
    with suppress(OSError, ValueError, Drift):
        source = (folder / plant.file).resolve()
        if source.is_relative_to(folder):
            applied = apply_edits(plant.file, source.read_bytes(), [plant])
            [(start, end)] = applied.spans
            return numbered_context(decode(applied.data).lines, Place(file=plant.file, start=start, end=end))
    return ""
