"""`rescore`: a new report from an old one, with no reviewer."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.git.change import Changes
from calibrate.judging.controls import check_scorer
from calibrate.judging.stage import JudgingStage
from calibrate.pipeline.batch import review_keys
from calibrate.pipeline.evidence import read_again
from calibrate.pipeline.readers import setting_fields
from calibrate.records.documents import load_versioned, part_of
from calibrate.records.report import Report, Setting
from calibrate.records.review import Review
from calibrate.reviewers.reading import OutputReader
from calibrate.scoring.assemble import build_report, reviews_of
from calibrate.settings.options import FilterOptions, GateOptions, JudgeOptions
from calibrate.store.runs import StoredRun, new_run_id
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from judges.providers import PROVIDERS


def gates_of(report: Report) -> dict[str, Any]:
    return {name: getattr(report, name) for name in GateOptions.model_fields}


def scoring_of(report: Report) -> dict[str, Any]:
    """Options that score as this run did. A command or address from a file is never taken up."""
    judge = report.judge
    options = {
        **gates_of(report),
        "min_severity": report.min_severity,
        "top": report.top,
        "scorer": report.scorer,
        "format": report.format,
        "unreadable": report.unreadable or "fail",
    }
    if judge.name == "offline":
        return {**options, "judge": "offline"}
    by_name = judge.name in PROVIDERS and not judge.base_url
    return {**options, "judge": f"{judge.name}:{judge.model}"} if by_name else options


def require_named_judge(options: JudgeOptions) -> None:
    """Falling back on whatever key is set would send code to a provider that nobody chose."""
    if options.scorer == "judge" and not (options.judge or options.judge_cmd or options.judge_base_url):
        raise CalibrationError(
            "no-judge", "Name the judge to use, with --judge, --judge-cmd or --judge-base-url."
        )


def evidence(source: Path | StoredRun) -> tuple[dict[str, Any], Setting, list[Review]]:
    """The run's scoring options, setting and reviews. A stored run needs no report: its judge may be what failed."""
    if isinstance(source, StoredRun) and not source.report_path.exists():
        plan, reviews = source.plan(), source.reviews()
        if len(reviews) == len(review_keys(plan.suite, plan.setting)):
            scoring = {
                *GateOptions.model_fields,
                *FilterOptions.model_fields,
                "scorer",
                "format",
                "unreadable",
            }
            scoring |= set() if "judge_base_url" in plan.options else {"judge", "tier"}
            return (
                {name: value for name, value in plan.options.items() if name in scoring},
                plan.setting,
                reviews,
            )
    report = source.report() if isinstance(source, StoredRun) else load_versioned(Report, source, "report")
    require_reviewed(report.run_id, report)
    return scoring_of(report), part_of(report, Setting), reviews_of(report)


def require_reviewed(name: str, report: Report) -> None:
    if any(gate.metric == "independence" for gate in report.gates):
        raise CalibrationError(
            "mismatch", f"{name} made no review, as --strict refused its judge. Run it with another."
        )


def reread_reviews(
    setting: Setting,
    reviews: Sequence[Review],
    run: StoredRun,
    changes: Changes,
    reader: OutputReader,
    jobs: int,
    listener: Listener,
) -> tuple[Setting, list[Review]]:
    """`--reread`: the run's reviews, made anew from their stored output."""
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
        return read_again(review, kept, changes[review.commit], reader) if kept else review

    with listener.progress("Reading", len(reviews)) as advance:
        return setting.model_copy(update=setting_fields(reader)), parallel(again, reviews, jobs, advance)


def rescore(
    setting: Setting, reviews: Sequence[Review], stage: JudgingStage, gates: GateOptions, cwd: Path
) -> Report:
    started = time.monotonic()
    controls = check_scorer([review.plants for review in reviews])
    stage.require_trust(cwd)
    judged, judging = stage.judge_all(reviews, controls)
    again = setting.model_copy(update={"run_id": new_run_id(), "made_from": (setting.run_id,)})
    seconds = time.monotonic() - started
    return build_report(again, judging, judged, gates, warnings=stage.listener.warnings, seconds=seconds)
