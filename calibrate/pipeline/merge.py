"""`merge`: one report from the shards of a run."""

from collections.abc import Sequence

from calibrate.errors import CalibrationError
from calibrate.pipeline.rescore import require_reviewed
from calibrate.records.documents import part_of
from calibrate.records.report import Assessing, JudgeSpend, Judging, Report, Setting
from calibrate.scoring.assemble import Decide, build_report, reviews_of
from calibrate.scoring.compare import SCORING_FIELDS
from calibrate.scoring.summary import cautions
from calibrate.settings.options import GateOptions
from calibrate.store.runs import new_run_id

_SHARD_FIELDS = (
    "suite",
    "review_cmd",
    "workplace",
    "tests_visible",
    "repeats",
    "baseline",
    "unreadable",
    *SCORING_FIELDS,
    *GateOptions.model_fields,
)


def merge(named: Sequence[tuple[str, Report]], gates: GateOptions, decide: Decide | None) -> Report:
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
        judge_usage=_spent([report.judge_usage for report in reports]),
        assessor=_joined([report.assessor for report in reports]),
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
        decide=decide,
    )


def _spent(parts: Sequence[JudgeSpend]) -> JudgeSpend:
    return JudgeSpend(
        **{name: sum(getattr(part, name) for part in parts) for name in JudgeSpend.model_fields}
    )


def _joined(assessors: Sequence[Assessing | None]) -> Assessing | None:
    if len({each and each.model for each in assessors}) > 1:
        raise CalibrationError("mismatch", "The shards differ in their assessor. Run all shards alike.")
    if not (parts := list(filter(None, assessors))):
        return None
    tested = [each.trusted for each in parts if each.trusted is not None]
    counts = {name: sum(getattr(each, name) for each in parts) for name in ("plants", "upheld", "refuted")}
    return Assessing(
        model=parts[0].model,
        trusted=all(tested) if tested else None,
        usage=_spent([each.usage for each in parts]),
        **counts,
    )


def _require_whole(named: Sequence[tuple[str, Report]]) -> None:
    first_name, first = named[0]
    seen: dict[int, str] = {}
    for name, report in named:
        if report.shard is None or first.shard is None:
            raise CalibrationError(
                "mismatch", f"{name} is not a shard. Merge the reports of `run --shard K/N`."
            )
        require_reviewed(name, report)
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
