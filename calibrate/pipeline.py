"""A run: change, suite, reviews, verdicts, score, gate, report."""

import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from calibrate.context import Context
from calibrate.errors import CalibrationError
from calibrate.judging.controls import check_scorer
from calibrate.judging.setup import ConfiguredJudge, configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.listener import Listener
from calibrate.options import Options
from calibrate.placing import place_plants
from calibrate.planning.plan import plan
from calibrate.report import Report, Setting
from calibrate.reporting import build_report
from calibrate.results import Review
from calibrate.reviewer import CommandReviewer, FunctionReviewer, Reviewer
from calibrate.reviewing import Reviewing, Verifier
from calibrate.scoring.gates import Gate
from calibrate.store import new_run_id
from calibrate.suite import Suite
from calibrate.system.signals import interruptible
from calibrate.text import redact_command
from calibrate.workplace.inplace import require_clean
from calibrate.workplace.prepare import Preparation
from judges.providers import family
from judges.verdict import Judge


def calibrate(
    options: Options,
    cwd: Path,
    listener: Listener,
    reviewer: Reviewer | None = None,
    own_judge: Judge | None = None,
    verifier: Verifier | None = None,
) -> Report:
    started = time.monotonic()
    with interruptible():
        context = Context.open(cwd, options, listener)
        context.recover()
        call = FunctionReviewer(reviewer, options) if reviewer else CommandReviewer.of(context.repo, options)
        _check_workplace(context)
        judge = configure_judge(options, context.repo.cwd, context.store, own_judge)
        stage = JudgingStage(judge, options, context.store, listener)
        refusals = _independence_gate(context, judge)

        suite = Suite(seed=options.seed, cases=()) if refusals else plan(context)
        setting = _setting(options, suite, None if reviewer else options.review_cmd)
        placed = [place_plants(context.change(case.commit), case.plants).plants for case in suite.cases]
        controls = check_scorer(placed)
        if suite.cases:
            stage.require_trust(context.repo.cwd)
        reviews = _review_all(Reviewing(context, call, verifier), suite)
        judged, judging = stage.judge_all(reviews, controls)

        seconds = time.monotonic() - started
        report = build_report(
            setting,
            judging,
            judged,
            options,
            warnings=listener.warnings,
            seconds=seconds,
            other_gates=refusals,
        )
        context.store.save_report(report)
        return report


def _check_workplace(context: Context) -> None:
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
    require_clean(context.repo)
    context.listener.warn(
        "In place, the diff shows each plant beside its correct line, which flatters the reviewer."
    )


def _independence_gate(context: Context, judge: ConfiguredJudge) -> list[Gate]:
    """A failed gate when --strict forbids the pairing; no review is then paid for."""
    reviewer = family(context.options.review_provider or "")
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


def _review_all(reviewing: Reviewing, suite: Suite) -> list[Review]:
    listener, reviews = reviewing.context.listener, []
    with listener.progress("Reviewing", len(suite.cases)) as advance:
        for index, case in enumerate(suite.cases):
            review = reviewing.review(index, case)
            if review.error:
                raise CalibrationError("reviewer-failed", review.error)
            for warning in review.warnings:
                listener.warn(warning)
            reviews.append(review)
            advance(len(reviews))
    return reviews


def _setting(options: Options, suite: Suite, command: str | None) -> Setting:
    whole_files = any(case.scope == "file" for case in suite.cases)
    return Setting(
        run_id=new_run_id(),
        started_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        tool_version=version("review-calibration"),
        commit=options.commit,
        suite=suite.fingerprint,
        seed=suite.seed,
        scope="file" if whole_files else "diff",
        scope_widened=whole_files and options.scope == "diff",
        review_cmd=redact_command(command) if command else None,
        workplace="in-place" if options.in_place else "uncommitted" if options.uncommitted else "blind",
        tests_visible=not options.hide_tests,
        exclusions=suite.exclusions,
        skipped=suite.skipped,
    )
