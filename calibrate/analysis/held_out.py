"""Which plants must be kept from whoever tunes a reviewer. Pure."""

from collections.abc import Callable, Sequence

from calibrate.analysis.overlap import bug_of, enclosing_ties, own_ties
from calibrate.schema.report import Report
from calibrate.schema.suite import SplitPart
from calibrate.schema.tuning import StoredSplit
from mutants.plant import Plant


def latest_part(splits: Sequence[StoredSplit]) -> Callable[[str, Plant], SplitPart | None]:
    """Where the latest split that bears on a plant of some commit puts it.

    A plant that no split has seen is held out if it shares a commit, bug or function with a held-out part.
    """
    latest_first = sorted(splits, key=lambda split: split.made_at, reverse=True)
    sets = [(set(split.tuning), set(split.held_back)) for split in latest_first]

    def part(commit: str, plant: Plant) -> SplitPart | None:
        bug = bug_of(commit, plant)
        ties = {bug, *own_ties(commit, plant), *enclosing_ties(plant.file, plant.function)}
        for tuning, held_back in sets:
            if ties & held_back:
                return "holdout"
            if bug in tuning:
                return "tune"
        return None

    return part


def held_out_in(report: Report, splits: Sequence[StoredSplit]) -> set[tuple[str, str]]:
    """Each by its commit and id. A run of the whole suite holds them too, and only `splits` tell which they are."""
    part = latest_part(splits)
    return {
        (plant.commit, plant.id)
        for plant in report.plants
        if report.part == "holdout" or {None: plant.held_out, "holdout": True}.get(part(plant.commit, plant))
    }


def with_held_out(report: Report, splits: Sequence[StoredSplit]) -> Report:
    """Marked, so that it can be rendered or shared where the splits are not known."""
    held = held_out_in(report, splits)
    plants = (each.model_copy(update={"held_out": (each.commit, each.id) in held}) for each in report.plants)
    return report.model_copy(update={"plants": tuple(plants)})
