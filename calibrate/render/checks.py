"""Any result as a list of named checks, which is all that JUnit and annotations need."""

from dataclasses import dataclass
from typing import Literal

from calibrate.render import rank, summary
from calibrate.render.figures import change
from calibrate.schema.comparison import Comparison
from calibrate.schema.failure import Failure
from calibrate.schema.ranking import RankedReviewer, Ranking
from calibrate.schema.report import Report
from calibrate.system.text import amount

Result = Report | Comparison | Ranking | Failure
State = Literal["pass", "fail", "inconclusive", "error", "skipped"]
_STATES: dict[str, State] = {"no-worse": "pass", "regressed": "fail", "inconclusive": "inconclusive"}


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    message: str


def checks_of(result: Result) -> list[Check]:
    if isinstance(result, Failure):
        return [Check("measurement", "error", f"Could not measure ({result.code}): {result.message}")]
    if isinstance(result, Report):
        gates = [Check(gate.name, gate.result, summary.gate_sentence(gate)) for gate in result.gates]
        return gates or [Check("recall", "skipped", summary.headline(result))]
    if isinstance(result, Ranking):  # It gates nothing.
        return [Check("ranking", "pass", result.summary), *(_rank_check(row) for row in result.reviewers)]
    checks = [Check("comparison", _STATES[result.verdict], result.summary)]
    if result.noise_verdict:
        # Open noise blocks only through the verdict above.
        state = "skipped" if result.noise_verdict == "inconclusive" else _STATES[result.noise_verdict]
        checks.append(
            Check("noise", state, f"noise is {result.noise_verdict}: {amount(result.noise_delta)} a review")
        )
    for name, each in result.per_category.items():
        # An inconclusive category blocks nothing.
        state = "skipped" if each.verdict == "inconclusive" else _STATES[each.verdict]
        moved = change(each.recall_delta, each.recall_delta_interval)
        checks.append(Check(f"{name} recall", state, f"{name} recall is {each.verdict}: {moved}"))
    return checks


def _rank_check(row: RankedReviewer) -> Check:
    said = "; ".join(f"{name.lower()} {figure}" for name, figure in rank.figures(row).items())
    return Check(row.label, "pass", f"{row.label} has rank {row.rank}: {said}")
