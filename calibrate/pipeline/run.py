"""A run: change, suite, reviews, verdicts, score, gate, report."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from calibrate.analysis.held_out import with_held_out
from calibrate.checkout.planting import place_plants
from calibrate.checkout.today import identity_with
from calibrate.checkout.workspace import Reviewer, Verifier
from calibrate.errors import CalibrationError
from calibrate.git.change import Changes
from calibrate.git.clones import Clones
from calibrate.judging.assessor import configure_assessor
from calibrate.judging.controls import check_scorer
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.models.budget import Budget
from calibrate.models.providers import family
from calibrate.pipeline.against import Against
from calibrate.pipeline.batch import Batch, review_keys
from calibrate.pipeline.context import Context
from calibrate.pipeline.forecast import forecast
from calibrate.pipeline.grading import Grader
from calibrate.pipeline.preflight import (
    check_workplace,
    independence_gate,
    require_gated_categories,
    reviewer_family,
    warn_if_assessor_shares_family,
    warn_if_judge_needs_fixes,
    warn_if_no_baseline,
    warn_if_planter_shares_family,
)
from calibrate.pipeline.readers import configure_reader, setting_fields
from calibrate.pipeline.resume import resumed_options, resumed_setting, stored_options
from calibrate.pipeline.review import ReviewStage
from calibrate.planning.plan import plan
from calibrate.planning.saved_suite import require_commits, require_pull_requests
from calibrate.reviewers import reviewer_for
from calibrate.reviewers.adapter import ReviewerAdapter, ReviewerSetup
from calibrate.schema.comparison import Comparison
from calibrate.schema.forecast import Forecast
from calibrate.schema.gate import Gate
from calibrate.schema.judging import Control
from calibrate.schema.report import Report
from calibrate.schema.review import Review, ReviewKey
from calibrate.schema.run_info import RunInfo, Shard, StoppedEarly
from calibrate.schema.stored import RunPlan
from calibrate.schema.suite import Suite
from calibrate.scoring.checked import require_baseline
from calibrate.scoring.report import build_report, require_counted
from calibrate.settings.options import Options
from calibrate.store.decisions import decider, decisions_path, read_decisions
from calibrate.store.runs import StoredRun, new_run_id
from calibrate.store.splits import known_splits
from calibrate.system.listener import Listener
from judges.verdict import Judge


@dataclass(frozen=True)
class Run:
    """A run whose set-up has been checked, and on which nothing has been spent."""

    context: Context
    plan: RunPlan
    reviewing: ReviewStage
    grader: Grader
    controls: list[Control]
    refusals: list[Gate]
    started: float
    against: Against | None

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
        options = context.options
        context.recover()
        stored = context.store.run(options.resume).plan() if options.resume else None
        if stored:
            options = resumed_options(stored, options, cwd)
            changes = Changes(context.folder, Clones.of(cwd, options.repos))
            context = replace(
                context, options=options, changes=changes, budget=Budget(options.max_cost, listener)
            )
            listener.warnings.extend(stored.warnings)
        if against := Against.of(options, cwd):
            options = options.model_copy(update={"against": against.name})
        adapter = reviewer_for(ReviewerSetup(context.folder, options, context.store, listener, reviewer))
        preparation = context.preparation
        if adapter.is_remote:  # A bot has --bot-files, and nothing else of today's may be pushed.
            preparation = replace(preparation, today={})
        check_workplace(preparation, options, listener)
        for doubt in adapter.setup_warnings(options.in_place):
            listener.warn(doubt)
        decisions = read_decisions(decisions_path(context.folder, options.decisions))
        judge = configure_judge(options, context.models, own_judge)
        reader = configure_reader(options, context.models, judge.model, options.review_cmd)
        assessor = configure_assessor(options, context.models, judge.model)
        warn_if_assessor_shares_family(assessor, reviewer_family(options), listener)
        require_baseline(options.precision_basis, options.baseline)
        refusals = independence_gate(options, judge, listener)

        suite = (
            Suite(seed=options.seed, cases=()) if refusals else stored.suite if stored else _planned(context)
        )
        if suite.cases and not suite.benchmark:
            require_commits(context.changes.repo, suite)
        elif stored:
            require_pull_requests(context.changes, suite.cases, listener)
        if suite.dropped and not options.suite:
            listener.note(suite.describe_dropped())
        warn_if_planter_shares_family(suite, reviewer_family(options), listener)
        warn_if_judge_needs_fixes(suite, judge, listener)
        warn_if_no_baseline(suite, options, listener)
        cases = [
            Review(
                case=index,
                commit=case.commit,
                pull_request=case.pull_request,
                plants=place_plants(context.changes.of(case), case).plants,
            )
            for index, case in enumerate(suite.cases)
        ]
        controls = check_scorer([each.plants for each in cases])
        setting = _setting(context, suite, adapter, identity_with(preparation.today, adapter.identity()))
        if stored and not refusals:
            earlier = context.store.new_run(stored.setting.run_id).reviews()
            setting = resumed_setting(stored.setting, setting, earlier)
        setting = setting.model_copy(update=setting_fields(reader))
        run_plan = RunPlan(
            setting=setting, warnings=tuple(listener.warnings), suite=suite, **stored_options(options)
        )
        if against and suite.cases:
            against.require_comparable(run_plan, options, judge.info)
        reviewing = ReviewStage(
            run_plan,
            context.changes,
            options,
            preparation,
            context.store.leases,
            _answer_files(context),
            adapter,
            reader,
            listener,
            context.budget,
            verifier,
        )
        judging = JudgingStage(judge, options, options, context.store, listener)
        return cls(
            context,
            run_plan,
            reviewing,
            Grader(judging, assessor, decider(decisions), context.changes, cases),
            controls,
            refusals,
            started,
            against if suite.cases else None,
        )

    def forecast(self) -> Forecast:
        return forecast(self.context, self.reviewing, self.grader, self.started)

    def measure(self) -> Report:
        listener, setting = self.context.listener, self.plan.setting
        keys = review_keys(self.plan.suite, setting)
        if keys:
            self.grader.judging.require_trust(self.context.folder.cwd)
        stored = self.context.store.new_run(setting.run_id)
        with stored.held(), self.context.budget.covering(stored):
            stored.save_plan(self.plan)
            listener.event("run-started", runId=stored.id, reviews=len(keys))
            if len(keys) > 1 or self.reviewing.reviewer.is_remote:
                listener.note(f"Run {stored.id}. If it stops, go on with --resume {stored.id}")
            try:
                report, comparison = self._in_stages(stored, keys)
            except CalibrationError as error:
                raise CalibrationError(
                    error.code, "\n".join([error.message, *_what_is_kept(stored)])
                ) from None
            finally:
                if left := self.reviewing.reviewer.resume_hint(stored.id):
                    listener.note(left)
            stored.save_report(report)
        if self.against:
            report = report.model_copy(update={"comparison": comparison or self.against.in_the_end(report)})
        listener.event("run-finished", runId=stored.id, verdict=(report.comparison or report).verdict)
        return report

    def _in_stages(self, stored: StoredRun, keys: Sequence[ReviewKey]) -> tuple[Report, Comparison | None]:
        """The report, and the comparison that stopped the run early, if one did."""
        listener, against = self.context.listener, self.against
        batch = Batch(self.reviewing, stored, self.context.options, listener)
        # Whoever resumes a run that has a report wants the rest of it.
        stages = (
            against.stages(self.plan, keys) if against and not stored.report_path.exists() else [(keys, None)]
        )
        reviews: list[Review] = []
        for some, look in stages:
            reviews += batch.review(some)
            if against and look and any(review.plants and not review.error for review in reviews):
                warned = len(listener.warnings)
                part = self._report(reviews, StoppedEarly(reviews=len(reviews), of=len(keys)))
                sure = against.so_far(look, part)
                listener.event(
                    "look", reviews=len(reviews), of=len(keys), verdict=sure.verdict if sure else None
                )
                if sure:
                    return part, sure
                del listener.warnings[warned:]  # They were about a part, and the whole gets its own.
        return self._report(reviews), None

    def _report(self, reviews: Sequence[Review], stopped: StoppedEarly | None = None) -> Report:
        listener = self.context.listener
        for model in {review.model for review in reviews if review.model}:
            warn_if_planter_shares_family(self.plan.suite, family(model), listener)
            warn_if_assessor_shares_family(self.grader.assessor, family(model), listener)
        facts = {"review_warnings": tuple(listener.warnings), "stopped_early": stopped}
        in_order = sorted(reviews, key=lambda review: (review.baseline, review.repeat, review.case))
        judged, judging = self.grader.grade(in_order, self.controls, self.plan.suite.plants)
        report = build_report(
            self.plan.setting.model_copy(update=facts),
            judging,
            judged,
            self.context.options,
            warnings=listener.warnings,
            seconds=time.monotonic() - self.started,
            other_gates=self.refusals,
        )
        return with_held_out(report, known_splits(self.context.store))


def _what_is_kept(run: StoredRun) -> Iterator[str]:
    reviews = run.reviews()
    if not all(review.error or review.output == "silent" for review in reviews):
        yield f"Finished reviews are stored: --resume {run.id} pays for none of them again."
    if any(review.error and review.output == "unreadable" for review in reviews):
        yield (
            f"The output is stored: `runs show {run.id} --output` prints it, and `run --resume {run.id}` "
            "with such options reads it again before it pays for a review."
        )


def _planned(context: Context) -> Suite:
    suite, options = plan(context.plan_job), context.options
    counted = [plant for plant in suite.plants if plant.counts(options.min_bug_severity)]
    if options.allow_empty and not counted:
        return suite.model_copy(update={"cases": ()})
    require_counted(suite.plants, options.min_bug_severity)
    require_gated_categories(options, counted, context.listener)
    return suite


def _answer_files(context: Context) -> list[str]:
    options, repo = context.options, context.folder
    paths = (options.plants_file, options.suite, decisions_path(repo, options.decisions))
    return [name for path in paths if path and (name := repo.relative(path))]


def _setting(context: Context, suite: Suite, reviewer: ReviewerAdapter, identity: str | None) -> RunInfo:
    options = context.options
    whole_files = any(case.scope == "file" for case in suite.cases)
    index, _, count = (options.shard or "").partition("/")
    return RunInfo(
        run_id=new_run_id(),
        started_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        tool_version=version("review-calibration"),
        commit=None if options.suite else options.commits or options.commit,
        suite=suite.fingerprint,
        part=suite.part,
        seed=suite.seed,
        scope="file" if whole_files else "diff",
        scope_widened=whole_files and options.scope == "diff" and not options.suite,
        repository=suite.benchmark.name if suite.benchmark else context.folder.root.name,
        benchmarks=(suite.benchmark,) if suite.benchmark else (),
        review_cmd=reviewer.command,
        label=options.label,
        reviewer_id=identity,
        workplace="in-place" if options.in_place else "uncommitted" if options.uncommitted else "blind",
        tests_visible=not options.hide_tests,
        repeats=options.repeats,
        baseline=options.baseline,
        shard=Shard(index=int(index), count=int(count)) if options.shard else None,
        exclusions=suite.exclusions,
        skipped=suite.skipped,
    )
