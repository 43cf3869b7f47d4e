"""What runs of different suites have in common: the bugs that both showed alike. Pure."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Set

from calibrate.errors import CalibrationError
from calibrate.schema.report import PlantResult, Report
from calibrate.scoring.report import redecided


def plants_by_case(report: Report) -> dict[int, dict[str, PlantResult]]:
    found: dict[int, dict[str, PlantResult]] = {review.case: {} for review in report.reviews}
    for plant in report.plants:
        found[report.reviews[plant.review].case][plant.id] = plant
    return found


def changes_shown(report: Report) -> dict[int, str]:
    """By case, a digest of the change that the reviewer saw. A past bug adds nothing to it: the commit holds that."""
    plants = plants_by_case(report)

    def digest(case: int, *facts: object) -> str:
        edits = sorted((p.file, p.line, p.mutated) for p in plants[case].values() if not p.in_commit)
        return hashlib.sha256(repr([facts, edits]).encode()).hexdigest()[:12]

    return {
        each.case: digest(each.case, each.commit, each.view in ("snapshot", "function"), each.diff_lines)
        for each in report.reviews
    }


def on_shared_bugs(old: Report, new: Report) -> tuple[Report, Report]:
    """Both runs, cut down to the reviews that showed the same. A bug that only one has there is optional."""
    before, after, waiting = plants_by_case(old), plants_by_case(new), defaultdict(list)
    for case, shown in changes_shown(old).items():
        waiting[shown].append(case)
    twins: dict[int, int] = {}
    counted: dict[int, dict[str, PlantResult]] = {}
    for case, shown in changes_shown(new).items():
        own = after[case]
        twin = max(waiting[shown], key=lambda each: len(before[each].keys() & own.keys()), default=None)
        if twin is None or not (before[twin].keys() & own.keys() or not (own or before[twin])):
            continue
        waiting[shown].remove(twin)
        twins[twin] = case
        both = (name for name in own if name in before[twin])
        counted[case] = {
            name: own[name] for name in both if not (own[name].optional or before[twin][name].optional)
        }
    if not any(counted.values()):
        raise CalibrationError(
            "mismatch",
            "These runs cannot be compared: their suites differ, and show no bug alike. "
            + (
                "Pool the same suites for each reviewer."
                if old.pooled or new.pooled
                else "Freeze one with `plan --out suite.json`, and give it to each run with --suite. "
                "`plan --extend` adds to a suite, and keeps its runs comparable."
            ),
        )
    return _narrowed(old, twins, counted), _narrowed(new, {case: case for case in counted}, counted)


def on_cases(report: Report, cases: Set[int]) -> Report:
    counted = {
        case: {name: p for name, p in own.items() if not p.optional}
        for case, own in plants_by_case(report).items()
    }
    return _narrowed(report, {case: case for case in cases}, counted)


def _narrowed(
    report: Report, numbers: Mapping[int, int], counted: Mapping[int, Mapping[str, PlantResult]]
) -> Report:
    """`numbers` gives each case that stays its number in the newer run, whose categories hold."""
    kept = [(index, review) for index, review in enumerate(report.reviews) if review.case in numbers]
    places = {index: place for place, (index, _) in enumerate(kept)}

    def relabelled(plant: PlantResult) -> PlantResult:
        newer = counted[numbers[report.reviews[plant.review].case]].get(plant.id)
        labels = {"category": newer.category, "severity": newer.severity} if newer else {"optional": True}
        return plant.model_copy(update={"review": places[plant.review], **labels})

    evidence = {
        "reviews": tuple(review.model_copy(update={"case": numbers[review.case]}) for _, review in kept),
        "plants": tuple(relabelled(plant) for plant in report.plants if plant.review in places),
        "findings": tuple(
            each.model_copy(update={"review": places[each.review]})
            for each in report.findings
            if each.review in places
        ),
    }
    return redecided(report.model_copy(update=evidence), None)
