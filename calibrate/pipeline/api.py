"""`calibrate.run`."""

from pathlib import Path

from calibrate.checkout.workspace import Reviewer, Verifier
from calibrate.pipeline.run import Run
from calibrate.schema.report import Report
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from calibrate.system.signals import interruptible
from judges.verdict import Judge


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
    with interruptible():
        return Run.prepare(options or Options(), Path(repo), Listener(), reviewer, judge, verifier).measure()
