"""Small worlds: compare a plant's old and new expression on made-up values. No user code is run."""

from mutants.plant import Exclusion, Plant
from mutants.worlds.change import Rewrite, find_change
from mutants.worlds.coverage import covered_reason
from mutants.worlds.idioms import harmless_reason
from mutants.worlds.model import MODELLED
from mutants.worlds.search import find_example

__all__ = ["MODELLED", "examine"]


def examine(data: bytes, plant: Plant) -> Plant | Exclusion:
    """The plant with an example, its exclusion as equivalent, or, when neither is shown, the plant as is."""
    if plant.proof == "witnessed":
        return plant
    try:
        change = find_change(data, plant)
        if change is None:
            return plant
        reason = harmless_reason(change)
        example = None
        if isinstance(change, Rewrite) and not reason:
            reason = covered_reason(change)
            example = None if reason else find_example(change)
    except RecursionError:
        return plant
    if reason:
        return Exclusion(file=plant.file, line=plant.line, kind="equivalent", reason=reason)
    return plant.model_copy(update={"proof": "differs", "example": example}) if example else plant
