"""`rescore`: a new report from an old one, with no reviewer."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibrate.analysis.comparable import require_finished
from calibrate.errors import CalibrationError
from calibrate.git.change import Changes
from calibrate.git.clones import Clones, Missing, Wanted
from calibrate.git.repository import Folder, Repository
from calibrate.judging.assessment import CONTROL_PLANTS, open_findings
from calibrate.judging.assessor import Assessor
from calibrate.judging.controls import check_scorer, control_calls
from calibrate.models.providers import PROVIDERS
from calibrate.models.providers.families import family
from calibrate.pipeline.batch import review_keys
from calibrate.pipeline.grading import Grader
from calibrate.pipeline.preflight import warn_if_assessor_shares_family
from calibrate.pipeline.raw_output import read_again
from calibrate.pipeline.readers import setting_fields
from calibrate.reviewers.reading import OutputReader
from calibrate.schema.forecast import Forecast
from calibrate.schema.judging import AssessorInfo, ModelInfo
from calibrate.schema.loader import load_versioned
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo
from calibrate.scoring.checked import require_baseline
from calibrate.scoring.report import build_report, decided, reviews_of
from calibrate.settings.options import DEFAULT_MAX_NOISE, FilterOptions, GateOptions, Options
from calibrate.store.runs import Store, StoredRun, new_run_id
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel


def gates_of(report: Report) -> dict[str, Any]:
    return {name: getattr(report, name) for name in GateOptions.model_fields} | {
        "max_noise": DEFAULT_MAX_NOISE if report.max_noise is None else report.max_noise,
        "precision_basis": report.precision_basis if report.precision_basis_given else None,
    }


def scoring_of(report: Report) -> dict[str, Any]:
    """Options that score as this run did. A command or address from a file is never taken up."""
    judge = report.judge
    options = {
        **gates_of(report),
        "min_severity": report.min_severity,
        "top": report.top,
        "scorer": report.scorer,
        "format": report.format,
        "unreadable": report.unreadable,
    }
    if judge.name == "offline":
        return {**options, "judge": "offline"}
    by_name = judge.name in PROVIDERS and not judge.base_url
    return (
        {**options, "judge": f"{judge.name}:{judge.model}", "judge_effort": judge.effort}
        if by_name
        else options
    )


def require_named_judge(options: Options) -> None:
    """Falling back on whatever key is set would send code to a provider that nobody chose."""
    if options.scorer == "judge" and not options.names_a_judge:
        raise CalibrationError(
            "no-judge", "Name the judge to use, with --model, --judge, --judge-cmd or --judge-base-url."
        )


@dataclass(frozen=True)
class Evidence:
    scoring: dict[str, Any]
    """Options that score as the run did."""
    setting: RunInfo
    reviews: list[Review]
    assessed: AssessorInfo | None = None
    judge: ModelInfo | None = None


def evidence(source: Path | StoredRun) -> Evidence:
    """A stored run needs no report: its judge may be what failed."""
    if isinstance(source, StoredRun) and not source.report_path.exists():
        plan, reviews = source.plan(), source.reviews()
        if len(reviews) == len(review_keys(plan.suite, plan.setting)):
            scoring = {
                *GateOptions.model_fields,
                *FilterOptions.model_fields,
                "scorer",
                "unreadable",
            }
            has_address = plan.options.keys() & {"judge_base_url", "model_base_url"}
            scoring |= set() if has_address else {"model", "judge", "judge_effort", "tier"}
            return Evidence(
                {name: value for name, value in plan.options.items() if name in scoring}
                | {"format": plan.setting.format},
                plan.setting.model_copy(update={"review_warnings": plan.warnings}),
                reviews,
            )
    report = source.report() if isinstance(source, StoredRun) else load_versioned(Report, source, "report")
    require_finished(report)
    require_reviewed(report.run_id, report)
    if report.pooled:
        raise CalibrationError(
            "mismatch",
            "A pooled report holds the commits of several repositories. Rescore each of its runs "
            f"({', '.join(report.made_from)}) in its own, and pool them again. For other gates, give it to `pool`.",
        )
    return Evidence(
        scoring_of(report), part_of(report, RunInfo), reviews_of(report), report.assessor, report.judge
    )


def require_reviewed(name: str, report: Report) -> None:
    if any(gate.metric == "independence" for gate in report.gates):
        raise CalibrationError(
            "mismatch", f"{name} made no review, as --strict refused its judge. Run it with another."
        )


def can_reassess(earlier: Evidence, assessor: Assessor, changes: Changes | None) -> bool:
    """Unasked, an assessor needs the run's commits, and must not replace another one's work."""
    trusted = earlier.assessed if earlier.assessed and earlier.assessed.trusted else None
    if changes is None or (trusted and not trusted.model.is_same(assessor.info)):
        return False
    if wanted := {Wanted(each.pull_request, each.commit) for each in earlier.reviews if each.pull_request}:
        return not any(isinstance(changes.clones.look_up(each), Missing) for each in wanted)
    return all(map(changes.repo.resolve, {review.commit for review in earlier.reviews}))


def changes_for(earlier: Evidence, cwd: Path, repos: Path | None, store: Store | None) -> Changes | None:
    """Where a run's code is; None outside the repository that it needs. `--repos` is as it was, unless given."""
    if not any(review.pull_request for review in earlier.reviews):
        repo = Repository.around(cwd)
        return Changes(repo) if repo else None
    for run_id in (earlier.setting.run_id, *earlier.setting.made_from):
        with suppress(CalibrationError):  # A report from elsewhere has no plan here.
            stored = store.run(run_id).plan().options.get("repos") if store else None
            repos = repos or (Path(stored) if stored else None)
    return Changes(Folder.of(cwd), Clones.of(cwd, repos))


def reread_reviews(
    earlier: Evidence,
    run: StoredRun,
    changes: Changes,
    reader: OutputReader,
    jobs: int,
    listener: Listener,
) -> Evidence:
    """`--reread`: the run's reviews, made anew from their stored output."""
    setting, reviews = earlier.setting, earlier.reviews
    # A review whose checkout could not be set up printed nothing.
    if not run.output_paths() or any(
        not review.error and not run.has_output(review.key) for review in reviews
    ):
        raise CalibrationError(
            "bad-input",
            f"The output of run {setting.run_id} is not in this store: it was pruned, made elsewhere, or made by a "
            "release that kept none. Name the --store that has it, or drop --reread.",
        )

    def again(review: Review) -> Review:
        kept = run.output(review.key)
        return read_again(review, kept, changes.of(review), reader) if kept else review

    with listener.progress("Reading", len(reviews)) as advance:
        read = parallel(again, reviews, jobs, advance)
    of_reading = {each for review in reviews for each in review.warnings}
    kept = [w for w in setting.review_warnings if w not in of_reading and not w.startswith("A review of ")]
    setting = setting.model_copy(update={**setting_fields(reader), "review_warnings": tuple(kept)})
    return Evidence(earlier.scoring, setting, read, judge=earlier.judge)


def forecast(earlier: Evidence, grader: Grader) -> Forecast:
    """Goes by the verdicts that the run has; a new judge or a later fix may leave fewer findings to assess."""
    reviews, judge = earlier.reviews, grader.judging.judge
    reviews = [decided(review, grader.decide) if grader.decide else review for review in reviews]
    pairs = sum(len(f.verdicts) + len(f.rejected_afar) for review in reviews for f in review.findings)
    plants = len({plant.id for review in reviews for plant in review.plants})
    waiting = grader.assessor.sample_size(len(open_findings(reviews)), len(reviews)) if grader.assessor else 0
    return Forecast(
        reviews=0,
        plants=plants,
        commits=len({review.commit for review in reviews}),
        judge=judge.info,
        judge_calls=pairs + control_calls(plants) if pairs and judge.reads_findings else 0,
        assessor_calls=(waiting and waiting + 2 * min(plants, CONTROL_PLANTS)) if grader.assessor else None,
        smallest_drop=None,
    )


def rescore(earlier: Evidence, grader: Grader, gates: GateOptions, cwd: Path) -> Report:
    started, reviews, listener = time.monotonic(), earlier.reviews, grader.judging.listener
    require_baseline(gates.precision_basis, earlier.setting.baseline)
    controls = check_scorer([review.plants for review in reviews])
    grader.judging.require_trust(cwd)
    for model in {review.model for review in reviews if review.model}:
        warn_if_assessor_shares_family(grader.assessor, family(model), listener)
    known = [plant for review in reviews for plant in review.plants]
    judged, judging = grader.grade(reviews, controls, known, earlier.assessed)
    again = earlier.setting.model_copy(
        update={"run_id": new_run_id(), "made_from": (earlier.setting.run_id,)}
    )
    # What the run said of its judge or assessor does not hold for others.
    is_alike = earlier.judge is not None and earlier.judge.is_same(judging.judge) and not grader.assessor
    kept = [each for each in again.review_warnings if is_alike or not re.search("judge|assessor", each)]
    warnings = [*kept, *listener.warnings]
    return build_report(again, judging, judged, gates, warnings=warnings, seconds=time.monotonic() - started)
