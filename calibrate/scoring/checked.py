"""The figures that follow from the evidence on findings that identify no plant. Pure."""

from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.schema.gate import Basis
from calibrate.schema.judging import AssessorInfo
from calibrate.schema.scores import CheckedPrecision, Noise
from calibrate.scoring.rates import precision
from calibrate.scoring.score import Scored


def unchecked_in(scored: Sequence[Scored], category: str | None = None) -> int:
    return sum(
        not each.review.findings[index].is_checked and category in (None, own)
        for each in scored
        for index, own in each.unmatched.items()
    )


def checked_figures(scored: Sequence[Scored], category: str | None, was_assessed: bool) -> CheckedPrecision:
    """With no assessor, the checked findings are those that turned out true, so they tell nothing of the others."""
    low, seen, high = (precision(scored, category, "assessed", each) for each in (False, None, True))
    if low.value is None or high.value is None:
        return CheckedPrecision()
    figures = CheckedPrecision(precision_range=(low.value, high.value))
    if seen.value is None or not (was_assessed or not unchecked_in(scored, category)):
        return figures
    ends = [end for rate in (low, high) for end in rate.interval() or ()]
    return figures.model_copy(
        update={"assessed_precision": seen.value, "assessed_precision_interval": (min(ends), max(ends))}
    )


def default_basis(*runs: Noise) -> Basis:
    """Checked precision where it was measured. Otherwise only a person's word makes a finding true."""
    if all(run.assessed_precision is not None for run in runs) and any(run.false_positives for run in runs):
        return "assessed"
    return "triaged" if any(run.triaged_precision != run.precision for run in runs) else "strict"


def require_baseline(basis: Basis | None, has_baseline: bool) -> None:
    if basis == "adjusted" and not has_baseline:
        raise CalibrationError(
            "usage", "--precision-basis adjusted needs a run that is made with --baseline."
        )


def distrust(assessor: AssessorInfo) -> str:
    return (
        f"The assessor failed its controls, so it gives no figure: of {assessor.plants} true statements of a "
        "defect, it "
        f"upheld {assessor.upheld} on the faulty code and refuted {assessor.refuted} on the correct code."
    )
