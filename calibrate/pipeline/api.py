"""The commands that programs call. None prints anything or reads a config file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from calibrate.checkout.workspace import Reviewer, Verifier
from calibrate.errors import CalibrationError
from calibrate.pipeline.context import Context
from calibrate.pipeline.run import Run
from calibrate.pipeline.stored_runs import RunName, StoredRuns
from calibrate.planning.plan import plan as plan_suite
from calibrate.schema.comparison import Comparison
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.schema.suite import Suite
from calibrate.settings.options import Options
from calibrate.system.failures import as_error
from calibrate.system.listener import Event, EventListener, Listener
from calibrate.system.redaction import redact
from calibrate.system.signals import interruptible
from judges.verdict import Judge

OnProgress = Callable[[Event], object] | None


@contextmanager
def _command(on_progress: OnProgress) -> Iterator[Listener]:
    try:
        with interruptible():
            yield EventListener(on_progress) if on_progress else Listener()
    except (CalibrationError, OSError) as cause:
        error = as_error(cause)
        raise CalibrationError(error.code, redact(error.message)) from None


def plan(options: Options | None = None, *, repo: str | Path = ".", on_progress: OnProgress = None) -> Suite:
    """Choose and prove bugs, as `review-calibration plan` does when started in `repo`."""
    options = (options or Options()).model_copy(update={"suite": None})
    with _command(on_progress) as listener:
        return plan_suite(Context.open(Path(repo), options, listener).plan_job)


def run(
    options: Options | None = None,
    *,
    repo: str | Path = ".",
    reviewer: Reviewer | None = None,
    judge: Judge | None = None,
    verifier: Verifier | None = None,
    on_progress: OnProgress = None,
) -> Report:
    """Plant, review, judge and gate, as `review-calibration run` does when started in `repo`.

    A failed gate is a report; "could not measure" is a `CalibrationError`. `reviewer` and `judge` take the place of
    those that the options name.
    """
    with _command(on_progress) as listener:
        return Run.prepare(options or Options(), Path(repo), listener, reviewer, judge, verifier).measure()


def compare(
    old: RunName,
    new: RunName,
    options: Options | None = None,
    *,
    repo: str | Path = ".",
    precision: bool = False,
    on_progress: OnProgress = None,
) -> Comparison:
    """Say whether the new reviewer is worse or better. A run is a report, its file, or a stored run's id or label."""
    options = options or Options()
    with _command(on_progress) as listener:
        runs = StoredRuns(Path(repo), options, listener)
        return runs.compare(old, new, precision or options.precision_basis is not None)


def rank(
    runs: Sequence[RunName],
    options: Options | None = None,
    *,
    repo: str | Path = ".",
    on_progress: OnProgress = None,
) -> Ranking:
    """Rank reviewers on one suite, and recommend one."""
    with _command(on_progress) as listener:
        if not runs or isinstance(runs, str):
            raise CalibrationError("usage", "Give a list of the runs to rank.")
        return StoredRuns(Path(repo), options or Options(), listener).rank(runs)
