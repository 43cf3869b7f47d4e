"""`merge`: one report from the shards of a run."""

from collections.abc import Sequence

from calibrate.analysis.comparable import SCORING_FIELDS, two_models
from calibrate.analysis.joining import joined_judging, own_warnings
from calibrate.errors import CalibrationError
from calibrate.pipeline.rescore import gates_of, require_reviewed
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.schema.run_info import RunInfo
from calibrate.scoring.report import Decide, build_report, reviews_of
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
)


def merge(named: Sequence[tuple[str, Report]], gates: GateOptions, decide: Decide | None) -> Report:
    _require_whole(named)
    reports = sorted(
        (report for _, report in named), key=lambda report: report.shard.index if report.shard else 0
    )
    label = next((report.label for report in reports if report.label), None)
    setting = part_of(
        reports[0],
        RunInfo,
        run_id=new_run_id(),
        shard=None,
        label=label,
        review_warnings=[*dict.fromkeys(each for report in reports for each in report.review_warnings)],
        made_from=[r.run_id for r in reports],
    )
    return build_report(
        setting,
        joined_judging(reports, "shards"),
        [review for report in reports for review in reviews_of(report)],
        gates,
        warnings=[each for report in reports for each in own_warnings(report)],
        seconds=sum(report.seconds for report in reports),
        decide=decide,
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
        differing += [field for field, value in gates_of(report).items() if value != gates_of(first)[field]]
        differing += ["judge"] if two_models([report.judge, first.judge]) else []
        differing += ["reader"] if two_models(filter(None, [report.reader, first.reader])) else []
        if len({report.reviewer_id, first.reviewer_id} - {None}) > 1:
            differing.append("reviewer (a script or prompt that its command or --copy names)")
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
