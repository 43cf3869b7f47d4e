"""review-calibration: plant known bugs in a commit, and measure what a code reviewer catches.

The names in `__all__`, here and in `calibrate.operators`, are the public API. Every other module, and the
packages `mutants` and `judges`, are internal.
"""

from pathlib import Path

from calibrate.checkout.workplace import Checkout, Reviewer, Verifier
from calibrate.errors import CalibrationError
from calibrate.records.finding import Finding
from calibrate.records.report import Report
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from calibrate.system.signals import interruptible
from judges.verdict import Claim, Defect, Judge, Unjudged, Verdict

__all__ = [
    "CalibrationError",
    "Checkout",
    "Claim",
    "Defect",
    "Finding",
    "Judge",
    "Options",
    "Report",
    "Reviewer",
    "Unjudged",
    "Verdict",
    "Verifier",
    "run",
]


def run(
    options: Options | None = None,
    *,
    repo: str | Path = ".",
    reviewer: Reviewer | None = None,
    judge: Judge | None = None,
    verifier: Verifier | None = None,
) -> Report:
    """Plant, review, judge and gate, as `review-calibration run` does when started in `repo`.

    A failed gate is a report; "could not measure" is a `CalibrationError`. Nothing is printed, and no
    config file is read. `reviewer` and `judge` take the place of those that the options name.
    """
    from calibrate.pipeline.run import Run  # Every command imports this module, and not all of them run.

    with interruptible():
        return Run.prepare(options or Options(), Path(repo), Listener(), reviewer, judge, verifier).measure()
