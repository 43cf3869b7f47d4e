"""Holds an edit that a model proposed to the rules of a generated plant. Its code is never run here."""

import re

from mutants.apply import Drift, last_line
from mutants.authored import check_plant, make_plant
from mutants.candidate import SourceFile
from mutants.fixes.dialect import comments_in
from mutants.language import Language
from mutants.languages import language_of, outline_of
from mutants.outline import Outline, Unit
from mutants.parent import shows_in_diff
from mutants.plant import Exclusion, Plant
from mutants.text import common_ends, decode, split_lines

MOST_LINES = 20
_REMARK = re.compile(r'(?:^|\s)#.*|""".*')


def proposed_plant(
    source: SourceFile,
    line: int,
    original: str,
    mutated: str,
    category: str,
    defect: str,
    *,
    must_behave_otherwise: bool = True,
) -> Plant | Exclusion:
    lines = decode(source.data).lines
    old, new = split_lines(original), split_lines(mutated) if mutated else []
    # Models miscount lines, so the text decides where it stands in only one place.
    starts = [n + 1 for n in range(len(lines)) if lines[n : n + len(old)] == old]
    line = starts[0] if len(starts) == 1 else max(line, 1)
    head, tail = common_ends(old, new)
    if head + tail < len(old):  # Lines that were only quoted as context would widen the place.
        line, old, new = line + head, old[head : len(old) - tail], new[head : len(new) - tail]
    try:
        plant = make_plant(
            source.path,
            source.data,
            line=line,
            original="\n".join(old),
            mutated="\n".join(new),
            category=category,
            operator="model",
        )
        reason = _fault(source, plant)
    except Drift as error:
        reason = str(error)
    if reason:
        return Exclusion(
            file=source.path, line=line, kind="invalid", reason=f"the model's plant is unfit: {reason}"
        )
    # The edit is stated as a fact first, so that a wrong story about it cannot mislead the judge.
    described = plant.model_copy(update={"source": "model", "defect": f"{plant.defect} {defect}".strip()})
    problem = check_plant(source.data, plant)
    is_allowed = problem and problem.kind == "equivalent" and not must_behave_otherwise and old != new
    return described if is_allowed or not problem else problem


def _fault(source: SourceFile, plant: Plant) -> str | None:
    language = language_of(source.path)
    if reason := language.unchecked_reason(source.path, source.data):
        return f"{reason}, so it cannot be checked"
    if not source.touches(plant.line, last_line(plant)):
        return "it falls outside the changed lines"
    if max(plant.original.count("\n"), plant.mutated.count("\n")) >= MOST_LINES:
        return f"it changes more than {MOST_LINES} lines"
    if language.skip_mark and language.skip_mark.search(plant.original):
        return "the line is marked to be skipped"
    if language.wheels and (reason := _misplaced(outline_of(source.path, source.data), plant)):
        return reason
    if _remarks(plant.mutated, language) - _remarks(plant.original, language):
        return "it adds a comment, which could give it away"
    if not shows_in_diff(source, plant):
        return "it restores the parent's code, so the diff would not show it"
    return language.giveaway(source.data, plant)


def _misplaced(outline: Outline, plant: Plant) -> str | None:
    def is_touched(unit: Unit) -> bool:
        return unit.first <= last_line(plant) and plant.line <= unit.last

    if any(map(is_touched, outline.test_blocks)):
        return "it changes a test"
    is_readable = all(map(outline.is_readable, filter(is_touched, outline.units)))
    return None if is_readable else "tree-sitter cannot read the code around it, so it cannot be checked"


def _remarks(code: str, language: Language) -> set[str]:
    return comments_in(code, language) if language.comment else set(_REMARK.findall(code))
