"""New reports from old ones, with no reviewer: `merge` and `rescore`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibrate.batch import review_keys
from calibrate.documents import load_versioned
from calibrate.errors import CalibrationError
from calibrate.judging.controls import check_scorer
from calibrate.judging.stage import JudgingStage
from calibrate.options import FilterOptions, GateOptions, Options
from calibrate.report import JudgeSpend, Judging, Report, Setting
from calibrate.reporting import build_report, part_of, reviews_of
from calibrate.results import Review
from calibrate.scoring.summary import cautions
from calibrate.store import StoredRun, new_run_id
from judges.providers import PROVIDERS

# What must be equal for two runs' scores to mean the same.
SCORING_FIELDS = ("scorer", "judge", "min_severity", "top")
_SHARD_FIELDS = (
    "suite",
    "review_cmd",
    "workplace",
    "tests_visible",
    "repeats",
    "baseline",
    *SCORING_FIELDS,
    *GateOptions.model_fields,
)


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
    }
    if judge.name == "offline":
        return {**options, "judge": "offline"}
    by_name = judge.name in PROVIDERS and not judge.base_url
    return {**options, "judge": f"{judge.name}:{judge.model}"} if by_name else options


def require_named_judge(options: Options) -> None:
    """Falling back on whatever key is set would send code to a provider that nobody chose."""
    if options.scorer == "judge" and not (options.judge or options.judge_cmd or options.judge_base_url):
        raise CalibrationError(
            "no-judge", "Name the judge to use, with --judge, --judge-cmd or --judge-base-url."
        )


def merge(named: Sequence[tuple[str, Report]], gates: GateOptions) -> Report:
    _require_whole(named)
    reports = sorted(
        (report for _, report in named), key=lambda report: report.shard.index if report.shard else 0
    )
    first = reports[0]
    echoes = [r.configured_judge_echo_recall for r in reports if r.configured_judge_echo_recall is not None]
    bounded = [r.configured_judge_bounded for r in reports if r.configured_judge_bounded is not None]
    judging = part_of(
        first,
        Judging,
        judge_usage=JudgeSpend(
            **{n: sum(getattr(r.judge_usage, n) for r in reports) for n in JudgeSpend.model_fields}
        ),
        configured_judge_bounded=all(bounded) if bounded else None,
        configured_judge_echo_recall=max(echoes, default=None),
        controls=[c for r in reports for c in r.controls if r is first or c.judge == "configured"],
    )
    setting = part_of(first, Setting, run_id=new_run_id(), shard=None, made_from=[r.run_id for r in reports])
    return build_report(
        setting,
        judging,
        [review for report in reports for review in reviews_of(report)],
        gates,
        warnings=[
            warning for report in reports for warning in report.warnings if warning not in cautions(report)
        ],
        seconds=sum(report.seconds for report in reports),
    )


def _require_whole(named: Sequence[tuple[str, Report]]) -> None:
    first_name, first = named[0]
    seen: dict[int, str] = {}
    for name, report in named:
        if report.shard is None or first.shard is None:
            raise CalibrationError(
                "mismatch", f"{name} is not a shard. Merge the reports of `run --shard K/N`."
            )
        _require_reviewed(name, report)
        differing = [field for field in _SHARD_FIELDS if getattr(report, field) != getattr(first, field)]
        if differing or report.shard.count != first.shard.count:
            what = (differing or ["number of shards"])[0].replace("_", " ")
            raise CalibrationError(
                "mismatch",
                f"{name} is foreign: its {what} differs from that of {first_name}. Run all shards alike.",
            )
        if report.shard.index in seen:
            raise CalibrationError(
                "mismatch",
                f"Shard {report.shard} is repeated, in {seen[report.shard.index]} and {name}. Give it once.",
            )
        seen[report.shard.index] = name
    total = first.shard.count if first.shard else 0
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if index not in seen]:
        raise CalibrationError(
            "mismatch", f"Shard {', '.join(missing)} is missing. Run it, and merge them all."
        )


def evidence(source: Path | StoredRun) -> tuple[dict[str, Any], Setting, list[Review]]:
    """The run's scoring options, setting and reviews. A stored run needs no report: its judge may be what failed."""
    if isinstance(source, StoredRun) and not source.report_path.exists():
        plan, reviews = source.plan(), source.reviews()
        if len(reviews) == len(review_keys(plan.suite, plan.setting)):
            scoring = {*GateOptions.model_fields, *FilterOptions.model_fields, "scorer"}
            scoring |= set() if "judge_base_url" in plan.options else {"judge", "tier"}
            return (
                {name: value for name, value in plan.options.items() if name in scoring},
                plan.setting,
                reviews,
            )
    report = source.report() if isinstance(source, StoredRun) else load_versioned(Report, source, "report")
    _require_reviewed(report.run_id, report)
    return scoring_of(report), part_of(report, Setting), reviews_of(report)


def _require_reviewed(name: str, report: Report) -> None:
    if any(gate.metric == "independence" for gate in report.gates):
        raise CalibrationError(
            "mismatch", f"{name} made no review, as --strict refused its judge. Run it with another."
        )


def rescore(setting: Setting, reviews: Sequence[Review], stage: JudgingStage, cwd: Path) -> Report:
    started = time.monotonic()
    controls = check_scorer([review.plants for review in reviews])
    stage.require_trust(cwd)
    judged, judging = stage.judge_all(reviews, controls)
    again = setting.model_copy(update={"run_id": new_run_id(), "made_from": (setting.run_id,)})
    seconds = time.monotonic() - started
    return build_report(
        again, judging, judged, stage.options, warnings=stage.listener.warnings, seconds=seconds
    )
