"""Applies what `triage bug` recorded to a suite."""

from collections.abc import Sequence

from calibrate.schema.decision import BugDecision
from calibrate.schema.suite import Dropped, Suite
from calibrate.system.listener import Listener
from calibrate.system.text import count
from mutants.plant import Plant


def obeying(suite: Suite, decisions: Sequence[BugDecision], listener: Listener) -> Suite:
    cases, dropped, changed = [], list(suite.dropped), 0
    for case in suite.cases:
        decided = [(plant, _decided(plant, decisions)) for plant in case.plants]
        changed += sum(new != plant for plant, new in decided)
        plants = tuple(new for _, new in decided if new)
        # A change whose only bug was dropped is not known to be healthy, so it goes too.
        cases += [case.model_copy(update={"plants": plants})] if plants or not case.plants else []
        gone = {
            plant.fixed_by or case.commit
            for plant, new in decided
            if not new and (plant.fixed_by or not plants)
        }
        dropped += [Dropped(commit=commit, reason="dropped by `triage bug`") for commit in sorted(gone)]
    if changed:
        listener.note(f"The decisions file drops or relabels {count(changed, 'bug')}.")
    return suite.model_copy(update={"cases": tuple(cases), "dropped": tuple(dropped)})


def _decided(plant: Plant, decisions: Sequence[BugDecision]) -> Plant | None:
    own = [each for each in decisions if each.is_on(plant)]
    if own and own[-1].drop:
        return None
    for each in own:
        reason = ": ".join(filter(None, [f"set by {each.by}", each.note]))
        labels = {
            "severity": each.severity,
            "severity_reason": each.severity and reason,
            "category": each.category,
        }
        plant = plant.model_copy(update={name: value for name, value in labels.items() if value})
    return plant
