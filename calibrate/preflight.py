"""Checks that cost nothing, made before the first review."""

import re

from calibrate.context import Context
from calibrate.errors import CalibrationError
from calibrate.judging.setup import ConfiguredJudge
from calibrate.listener import Listener
from calibrate.options import Options
from calibrate.scoring.gates import Gate
from calibrate.suite import Suite
from calibrate.workplace.inplace import require_clean
from calibrate.workplace.prepare import Preparation
from judges.providers import family


def check_workplace(context: Context) -> None:
    options = context.options
    Preparation.of(context.repo, options)
    if not options.in_place:
        if context.repo.dirty_files():
            context.listener.note("Your uncommitted changes are not part of this run, and are left alone.")
        return
    if options.uncommitted or options.hide_tests:
        raise CalibrationError(
            "usage", "--uncommitted and --hide-tests shape a blind checkout. Drop them, or --in-place."
        )
    if options.many_reviews:
        raise CalibrationError("usage", "--in-place is for one review of one commit. Drop it to run several.")
    require_clean(context.repo)
    context.listener.warn(
        "In place, the diff shows each plant beside its correct line, which flatters the reviewer."
    )


def reviewer_family(options: Options) -> str | None:
    """As stated, or else as a `--model` in the reviewer's command shows."""
    named = re.search(r"--model[= ]+(\S+)", options.review_cmd or "")
    return family(options.review_provider or (named[1] if named else ""))


def independence_gate(context: Context, judge: ConfiguredJudge) -> list[Gate]:
    """A failed gate when --strict forbids the pairing; no review is then paid for."""
    reviewer = reviewer_family(context.options)
    if reviewer is None or reviewer != judge.family:
        return []
    context.listener.warn(
        f"The reviewer and the judge are the same model family ({reviewer}), and models favour their own. "
        "Choose a judge from another provider."
    )
    return (
        [Gate(name="independent judge", metric="independence", result="fail")]
        if context.options.strict
        else []
    )


def warn_of_kinship(suite: Suite, reviewer: str | None, listener: Listener) -> None:
    if reviewer and reviewer == family(suite.planter or ""):
        listener.warn(
            f"The planter and the reviewer are the same model family ({reviewer}), so they may share blind spots, "
            "and recall on these plants may be too high. Plan with another provider's model."
        )
