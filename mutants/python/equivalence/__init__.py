"""Find equivalent mutants, by comparing the old and the new expression on made-up values. No user code is run."""

from mutants.plant import Exclusion, Plant
from mutants.python.equivalence.difference import Rewrite, find_difference
from mutants.python.equivalence.exhaustive import equivalence_reason
from mutants.python.equivalence.idioms import harmless_reason
from mutants.python.equivalence.search import find_example


def examine(data: bytes, plant: Plant) -> Plant | Exclusion:
    """The plant with an example, its exclusion as equivalent, or, when neither is shown, the plant as is."""
    if plant.proof == "witnessed":
        return plant
    try:
        difference = find_difference(data, plant)
        if difference is None:
            return plant
        reason = harmless_reason(difference)
        example = None
        if isinstance(difference, Rewrite) and not reason:
            reason = equivalence_reason(difference)
            example = None if reason else find_example(difference)
    except RecursionError:
        return plant
    if reason:
        return Exclusion(file=plant.file, line=plant.line, kind="equivalent", reason=reason)
    return plant.model_copy(update={"proof": "differs", "example": example}) if example else plant
