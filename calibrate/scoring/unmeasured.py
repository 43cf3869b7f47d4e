"""Gates in the face of what could not be measured."""

from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.findings.formats import is_linter
from calibrate.schema.gate import Gate
from calibrate.schema.judging import Judging
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo
from calibrate.scoring.gates import evaluate, overall
from calibrate.settings.options import GateOptions
from calibrate.system.text import count

NO_PRECISION_BOUND = (
    "A failed review may have held any number of false findings, so precision has no lower bound."
)
IF_A_LINTER = "If it is a linter that prints nothing when it finds nothing, say so with --format linter."


def require_output(setting: RunInfo, reviews: Sequence[Review]) -> None:
    """Silence alone cannot tell a reviewer that found nothing from one that never ran."""
    runs = {f" of {run.name}": [r for r in reviews if run.holds(r.case)] for run in setting.pooled}
    for name, own in (runs or {"": list(reviews)}).items():
        if {r.output for r in own if r.error is None} == {"silent"} and not is_linter(setting.format):
            raise CalibrationError(
                "reviewer-failed",
                f"The reviewer printed nothing in any finished review{name}, so nothing shows that it ran. "
                f"Check its command, and start a new run. {IF_A_LINTER}",
            )


def gates_at_both_extremes(
    reviews: Sequence[Review], options: GateOptions, judging: Judging, cap: int | None
) -> list[Gate]:
    """The gates, provided that no unjudged pair or failed review can change their result."""

    def gates(unknown: bool | None) -> list[Gate]:
        return evaluate(reviews, options, judging, unknown, cap)

    verdicts = [verdict for review in reviews for finding in review.findings for verdict in finding.verdicts]
    unanswered = [verdict for verdict in verdicts if verdict.match is None]
    failed = [review for review in reviews if review.error is not None]
    skipped = any(review.bot_skipped(plant) for review in reviews for plant in review.plants)
    if not (unanswered or failed or skipped):
        return gates(None)
    best_case, worst_case = gates(True), gates(False)
    open_result = overall(best_case) != overall(worst_case)
    if failed and (open_result or len(failed) == len(reviews)):
        by_precision = any(
            yes.metric == "precision" and yes.result != no.result
            for yes, no in zip(best_case, worst_case, strict=True)
        )
        why = f"{NO_PRECISION_BOUND} " if by_precision else ""
        raise CalibrationError(
            "reviewer-failed",
            f"{len(failed)} of {count(len(reviews), 'review')} failed, and the result depends on them. {why}"
            f"The first, of {failed[0].commit[:12]}: {failed[0].error}",
        )
    if unanswered and (open_result or len(unanswered) == len(verdicts)):
        raise CalibrationError(
            "unjudged",
            f"The judge did not answer {len(unanswered)} of {count(len(verdicts), 'pair')}, and the result depends "
            f"on them. First cause: {unanswered[0].reason}\nFix the judge, or raise --judge-timeout.",
        )
    return [_joined(*each) for each in zip(gates(None), best_case, worst_case, strict=True)]


def _joined(seen: Gate, yes: Gate, no: Gate) -> Gate:
    ends = [*(no.range or ()), *(yes.range or ())]
    result = yes.result if yes.result == no.result else "inconclusive"
    span = (min(ends), max(ends)) if ends else None
    return seen.model_copy(update={"range": span, "result": result, "bugs_needed": no.bugs_needed})
