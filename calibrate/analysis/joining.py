"""What `merge` and `pool` share: one account of the judging of several runs. Pure."""

from collections.abc import Sequence

from calibrate.analysis.comparable import two_models
from calibrate.errors import CalibrationError
from calibrate.schema.judging import AssessorInfo, Judging, ModelUsage
from calibrate.schema.parts import part_of
from calibrate.schema.report import Report
from calibrate.scoring.cautions import cautions


def own_warnings(report: Report) -> list[str]:
    """Less those that follow from its figures, which the joined report has its own of."""
    derived = cautions(report)
    return [warning for warning in report.warnings if warning not in derived]


def joined_judging(reports: Sequence[Report], noun: str) -> Judging:
    first = reports[0]
    echoes = [r.configured_judge_echo_recall for r in reports if r.configured_judge_echo_recall is not None]
    bounded = [r.configured_judge_bounded for r in reports if r.configured_judge_bounded is not None]
    past = [report for report in reports if any(plant.in_commit for plant in report.plants)]
    return part_of(
        first,
        Judging,
        judge_usage=_spent([report.judge_usage for report in reports]),
        assessor=_joined([report.assessor for report in reports], noun),
        second_look=all(report.second_look for report in past or reports),
        configured_judge_bounded=all(bounded) if bounded else None,
        configured_judge_echo_recall=max(echoes, default=None),
        controls=[c for r in reports for c in r.controls if r is first or c.judge == "configured"],
    )


def _spent(parts: Sequence[ModelUsage]) -> ModelUsage:
    sums = {name: sum(getattr(part, name) or 0 for part in parts) for name in ModelUsage.model_fields}
    costs = [part.cost_usd for part in parts if part.calls or part.cost_usd is not None]
    return ModelUsage.model_validate(sums if costs and None not in costs else sums | {"cost_usd": None})


def _joined(assessors: Sequence[AssessorInfo | None], noun: str) -> AssessorInfo | None:
    parts = list(filter(None, assessors))
    if 0 < len(parts) < len(assessors) or two_models(each.model for each in parts):
        raise CalibrationError(
            "mismatch", f"The {noun} differ in their assessor. Assess them alike with `rescore`."
        )
    if not parts:
        return None
    tested = [each.trusted for each in parts if each.trusted is not None]
    counts = {name: sum(getattr(each, name) for each in parts) for name in ("plants", "upheld", "refuted")}
    return AssessorInfo(
        model=parts[0].model,
        trusted=all(tested) if tested else None,
        usage=_spent([each.usage for each in parts]),
        **counts,
    )
