"""Whether two runs can be compared, on what evidence, and with what doubts. Pure."""

from collections.abc import Sequence

from calibrate.errors import CalibrationError, ErrorCode
from calibrate.records.report import Report
from calibrate.records.review import Review
from calibrate.scoring.assemble import reviews_of
from calibrate.system.text import clip

_MOST_IN_AN_ERROR = 3


def failing_closed(reviews: Sequence[Review], unreadable: str | None) -> list[Review]:
    """Unreadable output is a failed review, unless the user chose to score it. The first release never asked."""
    failure = {"error": "its output could not be read", "findings": ()}
    return [
        review.model_copy(update=failure)
        if review.output == "unreadable" and not review.error and unreadable != "miss"
        else review
        for review in reviews
    ]


def evidence_of(report: Report) -> list[Review]:
    """Its planted reviews."""
    return failing_closed([review for review in reviews_of(report) if not review.baseline], report.unreadable)


def paired_evidence(old: Report, new: Report) -> list[list[Review]]:
    """Both sides must fall into the same groups, though only one may have recorded its views."""
    views = {review.case: review.view for review in (*old.reviews, *new.reviews) if review.view}
    return [
        [review.model_copy(update={"view": views.get(review.case)}) for review in evidence_of(report)]
        for report in (old, new)
    ]


def require_reviews(old: Report, new: Report) -> None:
    """Silence alone cannot tell a reviewer that found nothing from one that never ran."""
    for name, report in (("old", old), ("new", new)):
        if report.reviews and all(r.error is not None or r.output != "read" for r in report.reviews):
            raise undecided(
                "reviewer-failed",
                f"Every review of the {name} run was silent, unreadable or failed, so nothing shows that its "
                "reviewer ran. Check its command, and run it again.",
                old,
                new,
            )


def undecided(code: ErrorCode, message: str, old: Report, new: Report) -> CalibrationError:
    """With the runs' first warnings, which often hold the cause."""
    warnings = (f"\n  - {clip(each, 400)}" for each in carried_warnings(old, new, _MOST_IN_AN_ERROR))
    return CalibrationError(code, message + "".join(warnings))


def carried_warnings(old: Report, new: Report, most_each: int | None = None) -> list[str]:
    runs = (("Old", old), ("New", new))
    return [f"{name} run: {warning}" for name, report in runs for warning in report.warnings[:most_each]]


def reading_warnings(old: Report, new: Report) -> list[str]:
    before, after = (sorted({r.reader for r in report.reviews if r.reader}) for report in (old, new))
    if not before or not after or before == after:
        return []
    return [
        f"The runs' prose was read differently (old: {', '.join(before)}; new: {', '.join(after)}), which can "
        "look like a change of skill. Read both alike with `rescore --reread`; a run that kept no output must "
        "be run again."
    ]


def locating_warnings(old: Report, new: Report) -> list[str]:
    if old.second_look == new.second_look or not any(plant.in_commit for plant in new.plants):
        return []
    return [
        f"Only the {'old' if old.second_look else 'new'} run got credit for past bugs that it reported outside their "
        "fix's functions, which favours it by a few points. Put the other through `rescore`."
    ]
