"""A run: change, suite, reviews, verdicts, score, gate, report."""

import time
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from calibrate.batch import Batch, review_keys
from calibrate.context import Context
from calibrate.errors import CalibrationError
from calibrate.judging.controls import MAX_PLANTS, check_scorer
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.listener import Listener
from calibrate.options import Options
from calibrate.placing import place_plants
from calibrate.planning.frozen import require_commits
from calibrate.planning.plan import plan
from calibrate.preflight import check_workplace, independence_gate, reviewer_family, warn_of_kinship
from calibrate.report import Control, JudgeFacts, Report, Setting, Shard
from calibrate.reporting import build_report
from calibrate.resume import resumed_options, storable
from calibrate.reviewer import CommandReviewer, FunctionReviewer
from calibrate.reviewing import Reviewing
from calibrate.scoring.gates import Gate
from calibrate.scoring.paired import smallest_drop
from calibrate.scoring.rates import group_key
from calibrate.store import RunPlan, new_run_id
from calibrate.suite import Suite
from calibrate.text import redact_command
from calibrate.triage.decisions import Decision, decisions_path, read_decisions, triaged
from calibrate.workplace.site import Reviewer, Verifier
from judges.providers import family
from judges.verdict import Judge
from mutants.record import Record


class Forecast(Record):
    """What `--dry-run` prints."""

    reviews: int
    plants: int
    commits: int
    judge: JudgeFacts
    judge_calls: int
    """If one finding locates each plant; the controls are included."""
    smallest_drop: float | None
    """The drop in recall that `compare` would show four times in five; null when none would."""


@dataclass(frozen=True)
class Run:
    """A run whose set-up has been checked, and on which nothing has been spent."""

    context: Context
    plan: RunPlan
    reviewing: Reviewing
    judging: JudgingStage
    controls: list[Control]
    refusals: list[Gate]
    decisions: list[Decision]
    started: float

    @classmethod
    def prepare(
        cls,
        options: Options,
        cwd: Path,
        listener: Listener,
        reviewer: Reviewer | None = None,
        own_judge: Judge | None = None,
        verifier: Verifier | None = None,
    ) -> "Run":
        started = time.monotonic()
        context = Context.open(cwd, options, listener)
        context.recover()
        stored = context.store.run(options.resume).plan() if options.resume else None
        if stored:
            options = resumed_options(stored, options)
            context = replace(context, options=options)
            listener.warnings.extend(stored.warnings)
        call = FunctionReviewer(reviewer, options) if reviewer else CommandReviewer.of(context.repo, options)
        check_workplace(context)
        for doubt in call.doubts() if isinstance(call, CommandReviewer) else ():
            listener.warn(doubt)
        decisions = read_decisions(decisions_path(context.repo, options.decisions))
        judge = configure_judge(options, context.repo.cwd, context.store, own_judge)
        refusals = independence_gate(context, judge)

        suite = Suite(seed=options.seed, cases=()) if refusals else stored.suite if stored else plan(context)
        require_commits(context, suite)
        if options.copy_paths and any(case.from_history for case in suite.cases):
            listener.warn(
                "--copy brings today's files beside past bugs. An installed copy of the project holds the fixes."
            )
        if suite.dropped and not options.suite:
            listener.note(suite.describe_dropped())
        warn_of_kinship(suite, reviewer_family(options), listener)
        controls = check_scorer(
            [place_plants(context.change(case.commit), case).plants for case in suite.cases]
        )
        setting = stored.setting if stored and not refusals else _setting(options, suite, reviewer is None)
        run_plan = RunPlan(
            setting=setting, options=storable(options), warnings=tuple(listener.warnings), suite=suite
        )
        judging = JudgingStage(judge, options, context.store, listener)
        return cls(
            context,
            run_plan,
            Reviewing(context, suite, call, verifier),
            judging,
            controls,
            refusals,
            decisions,
            started,
        )

    def forecast(self) -> Forecast:
        """Also builds the first checkout, which tries `--copy` and `--setup-cmd`."""
        suite, facts = self.plan.suite, self.judging.judge.facts
        keys = review_keys(suite, self.plan.setting)
        if isinstance(self.reviewing.reviewer, CommandReviewer):
            self.reviewing.reviewer.require_script()
        if keys and not self.context.options.in_place:
            self.reviewing.rehearse(keys[0])
        pairs = sum(len(suite.cases[key.case].plants) for key in keys if not key.baseline)
        group = group_key(case.commit for case in suite.cases)
        sizes = Counter(
            group(case.commit, index) for index, case in enumerate(suite.cases) for _ in case.plants
        )
        return Forecast(
            reviews=len(keys),
            plants=len(suite.plants),
            commits=len({case.commit for case in suite.cases}),
            judge=facts,
            judge_calls=0 if facts.name in ("offline", "location") else pairs + 2 * min(pairs, MAX_PLANTS),
            smallest_drop=smallest_drop(list(sizes.values())),
        )

    def measure(self) -> Report:
        options, listener, setting = self.context.options, self.context.listener, self.plan.setting
        keys = review_keys(self.plan.suite, setting)
        if keys:
            self.judging.require_trust(self.context.repo.cwd)
        stored = self.context.store.new_run(setting.run_id)
        with stored.held():
            stored.save_plan(self.plan)
            if len(keys) > 1:
                listener.note(f"Run {stored.id}. If it stops, go on with --resume {stored.id}")
            try:
                reviews = Batch(self.reviewing, stored).review(keys)
                for model in {review.model for review in reviews if review.model}:
                    warn_of_kinship(self.plan.suite, family(model), listener)
                judged, judging = self.judging.judge_all(reviews, self.controls)
                report = build_report(
                    setting,
                    judging,
                    judged,
                    options,
                    warnings=listener.warnings,
                    seconds=time.monotonic() - self.started,
                    other_gates=self.refusals,
                )
            except CalibrationError as error:
                if all(review.error for review in stored.reviews()):
                    raise
                kept = f"Finished reviews are stored: --resume {stored.id} pays for none of them again."
                raise CalibrationError(error.code, f"{error.message}\n{kept}") from None
            report = triaged(report, self.decisions)
            stored.save_report(report)
        return report


def _setting(options: Options, suite: Suite, by_command: bool) -> Setting:
    whole_files = any(case.scope == "file" for case in suite.cases)
    index, _, count = (options.shard or "").partition("/")
    return Setting(
        run_id=new_run_id(),
        started_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        tool_version=version("review-calibration"),
        commit=None if options.suite else options.commits or options.commit,
        suite=suite.fingerprint,
        seed=suite.seed,
        scope="file" if whole_files else "diff",
        scope_widened=whole_files and options.scope == "diff" and not options.suite,
        review_cmd=redact_command(options.review_cmd) if options.review_cmd and by_command else None,
        workplace="in-place" if options.in_place else "uncommitted" if options.uncommitted else "blind",
        tests_visible=not options.hide_tests,
        repeats=options.repeats,
        baseline=options.baseline,
        shard=Shard(index=int(index), count=int(count)) if options.shard else None,
        exclusions=suite.exclusions,
        skipped=suite.skipped,
    )
