"""A plant as every format shows it: its diff, its notes, and the findings near it."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from calibrate.schema.report import FindingResult, PlantResult, Report
from calibrate.schema.review import PairVerdict
from mutants.plant import Edit, Plant


def notes_on(plant: Plant, left_out: bool = False) -> Iterator[str]:
    if left_out:
        yield "The reviewer said that it left this file out."
    if plant.hinted:
        yield "A comment beside it warns of a problem."
    if plant.fix_in_diff:
        yield "Its correct text is among the removed lines of the diff."


def was_left_out(report: Report, plant: PlantResult) -> bool:
    return plant.status != "caught" and plant.file in report.reviews[plant.review].not_reviewed


def with_status(report: Report, status: str) -> list[tuple[PlantResult, bool]]:
    """Each bug that counts, once however often it was reviewed, and whether any review left its file out."""
    results = [
        plant for plant in report.plants if plant.status == status and not (plant.optional or plant.held_out)
    ]
    left_out = {(plant.commit, plant.id) for plant in results if was_left_out(report, plant)}
    return [(plant, key in left_out) for key, plant in {(p.commit, p.id): p for p in results}.items()]


def misses_by_category(report: Report) -> dict[str, list[tuple[PlantResult, bool]]]:
    """The category with the gravest misses first, and in each the gravest miss."""
    groups = defaultdict(list)
    for plant, left_out in sorted(with_status(report, "missed"), key=lambda each: each[0].severity != "high"):
        groups[plant.category].append((plant, left_out))

    def weight(category: str) -> tuple[int, int]:
        return sum(plant.severity == "high" for plant, _ in groups[category]), len(groups[category])

    return {category: groups[category] for category in sorted(groups, key=weight, reverse=True)}


Told = TypeVar("Told", bound=Plant)


def told(plants: Sequence[Told]) -> list[Told]:
    """Whoever tunes the reviewer reads these pages and logs, so no format quotes a held-out bug."""
    return [plant for plant in plants if not plant.held_out]


def told_findings(report: Report) -> Sequence[FindingResult]:
    """Any finding that is about no known bug may describe a held-out one."""
    return () if any(plant.held_out for plant in report.plants) else report.findings


def short_id(plant: Plant) -> str:
    """Enough for `triage bug`."""
    return f"id {plant.id[:8]}"


def tags_of(plant: Plant) -> str:
    return ", ".join(filter(None, [plant.severity, plant.category, plant.proof, short_id(plant)]))


def diff_legend(plants: Iterable[Plant]) -> str:
    """Nothing was planted for a past bug: the code had it, and its correct form was written later."""
    past = {plant.in_commit for plant in plants if not plant.is_imported}
    if not past:
        return "the lines that the comment is on"
    if True not in past:
        return "- correct, + planted"
    return "- correct or the later fix, + the bug" if False in past else "- the later fix, + the bug"


def diff_lines(edit: Edit) -> Iterator[tuple[str, str]]:
    """A plant as (sign, line) pairs, from the correct code to the planted. Lines that only moved are context."""
    if edit.original == edit.mutated:  # A public benchmark's bug, which has no fix.
        yield from ((" ", line) for line in edit.mutated.split("\n"))
        return
    old, new = (text.split("\n") if text else [] for text in (edit.original, edit.mutated))
    bare = [[line.strip() for line in lines] for lines in (old, new)]
    keys = bare if bare[0] != bare[1] else [old, new]
    for tag, i, j, k, m in difflib.SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        if tag == "equal":
            gap = old[i].removesuffix(old[i].lstrip()) + "…"
            yield from ((" ", line) for line in (old[i:j] if j - i <= 3 else [old[i], gap, old[j - 1]]))
        else:
            yield from (("-", line) for line in old[i:j])
            yield from (("+", line) for line in new[k:m])


def short_diff(edit: Edit, most: int) -> list[tuple[str, str]]:
    """About `most` lines. Each sign keeps its share, or a long fix would crowd out the bug."""
    rows = list(diff_lines(edit))
    if len(rows) <= most:
        return rows
    kept: list[tuple[str, str]] = []
    changed = [row for row in rows if row[0] != " "]
    if not changed:
        return [*rows[:most], (" ", "…")]
    signs = {sign for sign, _ in changed}
    for sign in sorted(signs, reverse=True):
        own, share = [row for row in changed if row[0] == sign], most // len(signs)
        kept += own if len(own) <= share else [*own[:share], (" ", "…")]
    return kept


class Nearby:
    """The findings that locate each plant, with the judge's verdict on the pair."""

    def __init__(self, report: Report) -> None:
        self._pairs: dict[tuple[int, str], list[tuple[FindingResult, PairVerdict]]] = defaultdict(list)
        for finding in report.findings:
            for verdict in finding.verdicts:
                self._pairs[finding.review, verdict.plant].append((finding, verdict))

    def __call__(self, plant: PlantResult) -> list[tuple[FindingResult, PairVerdict]]:
        return self._pairs.get((plant.review, plant.id), [])


def judge_answer(verdict: PairVerdict) -> str:
    return {True: "identifies it", False: "does not identify it", None: "no answer"}[verdict.match]
