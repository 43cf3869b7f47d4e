"""What this reviewer's earlier runs can tell a forecast."""

from contextlib import suppress
from dataclasses import dataclass, field

from calibrate.errors import CalibrationError
from calibrate.schema.report import Report
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo
from calibrate.scoring.report import reviews_of
from calibrate.store.runs import Store

# The latest tell most, since prices and the model behind a command change.
_ENOUGH_REVIEWS, _MOST_RUNS = 100, 200


@dataclass(frozen=True)
class Experience:
    reviews: list[Review] = field(default_factory=list)
    """Those of unfinished runs too."""
    reports: list[Report] = field(default_factory=list)
    """Those whose judge read the findings."""


def experience_of(setting: RunInfo, store: Store) -> Experience:
    """A function has no fingerprint, and is known by its label."""
    found, taken = Experience(), set[object]()
    for run in store.runs()[: -_MOST_RUNS - 1 : -1] if setting.reviewer_id or setting.label else ():
        if len(found.reviews) >= _ENOUGH_REVIEWS and found.reports:
            break
        with suppress(CalibrationError):  # A damaged run tells nothing.
            report = run.report() if run.report_path.exists() else None
            earlier = report or run.plan().setting
            is_same = earlier.reviewer_id == setting.reviewer_id and (
                setting.reviewer_id or earlier.label == setting.label
            )
            if not is_same or earlier.pooled:
                continue
            # `rescore` and `merge` hold the same reviews again.
            reviews = {
                (r.commit, r.key, r.seconds): r for r in (reviews_of(report) if report else run.reviews())
            }
            found.reviews.extend(review for key, review in reviews.items() if key not in taken)
            taken |= reviews.keys()
            if report and report.second_look and not any(run.id in each.made_from for each in found.reports):
                found.reports.append(report)
    return found
