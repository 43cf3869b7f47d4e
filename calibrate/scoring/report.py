"""Assembles the report from judged reviews, and takes it apart again. Pure."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from calibrate.errors import CalibrationError
from calibrate.schema.finding import Finding
from calibrate.schema.gate import Gate, Gating, RunVerdict
from calibrate.schema.judging import Judging
from calibrate.schema.parts import part_of
from calibrate.schema.report import Evidence, FindingResult, PlantResult, Report
from calibrate.schema.review import Assessment, JudgedFinding, PlacedPlant, Review, ReviewInfo
from calibrate.schema.run_info import RunInfo
from calibrate.schema.scores import Baseline, CategoryScore, Cost
from calibrate.scoring.baseline import preexisting
from calibrate.scoring.cautions import cautions, easy_plants_caution
from calibrate.scoring.checked import distrust, require_baseline
from calibrate.scoring.figures import (
    noise_figures,
    precision_figures,
    recall_figures,
    reviews_in,
    total_usage,
)
from calibrate.scoring.gates import overall, precision_floor
from calibrate.scoring.score import Scored, score
from calibrate.scoring.unmeasured import gates_at_both_extremes
from calibrate.settings.options import GateOptions
from mutants.apply import unshift_line


class Decide(Protocol):
    """A person's decision on a finding, if there is one."""

    def __call__(self, finding: JudgedFinding, *, id: str, commit_line: int | None) -> Assessment | None: ...


def build_report(
    setting: RunInfo,
    judging: Judging,
    reviews: Sequence[Review],
    options: GateOptions,
    *,
    warnings: Sequence[str],
    seconds: float,
    other_gates: Sequence[Gate] = (),
    decide: Decide | None = None,
) -> Report:
    """Without `decide`, the decisions that the findings carry stand."""
    _require_basis(setting, judging, options)
    reviews = [decided(review, decide) if decide else review for review in reviews]
    planted = sorted((review for review in reviews if not review.baseline), key=lambda review: review.key)
    unplanted = sorted((review for review in reviews if review.baseline), key=lambda review: review.key)
    baseline, in_baseline = _against_baseline([score(review) for review in planted], unplanted)
    planted = list(map(_with_preexisting, planted, in_baseline))
    scored, was_assessed = [score(review) for review in planted], _was_assessed(judging)
    # A shard holds part of the evidence, and a gate on a part could pass where the whole fails.
    gated = planted and not setting.shard
    gates = [
        *other_gates,
        *(
            gates_at_both_extremes(planted, options, judging.recall_is_lower_bound, was_assessed)
            if gated
            else []
        ),
    ]
    verdict: RunVerdict = overall(gates) if gates else "partial" if setting.shard else "empty"
    evidence = _evidence(scored, unplanted, setting)
    parts = (
        part_of(
            options,
            Gating,
            verdict=verdict,
            gate_pass={"pass": True, "fail": False}.get(verdict),
            min_precision=precision_floor(options),
            gates=gates,
        ),
        recall_figures(scored, setting.pooled, was_assessed),
        noise_figures(scored, evidence.findings, was_assessed),
        baseline,
        Cost(review_usage=total_usage(review.usage for review in reviews), seconds=round(seconds, 3)),
        judging,
        setting,
        evidence,
    )
    report = Report(**{name: value for part in parts for name, value in part}, warnings=())
    said = (
        *warnings,
        *(w for r in reviews for w in r.warnings),
        *easy_plants_caution(scored),
        *cautions(report),
    )
    return report.model_copy(update={"warnings": tuple(dict.fromkeys(said))})


def redecided(report: Report, decide: Decide | None) -> Report:
    """The report with today's decisions, and the precision that follows. Its recall and gates stay as they were."""
    scored = [score(decided(review, decide) if decide else review) for review in planted_reviews(report)]
    findings, was_assessed = _findings(scored), _was_assessed(report)

    def updated(row: CategoryScore, part: Sequence[Scored], category: str | None) -> CategoryScore:
        return row.model_copy(update=dict(precision_figures(part, category, was_assessed)))

    suites = {run.name: reviews_in(run, scored) for run in report.pooled}
    return report.model_copy(
        update={
            **dict(noise_figures(scored, findings, was_assessed)),
            "per_category": {name: updated(row, scored, name) for name, row in report.per_category.items()},
            "per_suite": {
                name: updated(row, suites.get(name, ()), None) for name, row in report.per_suite.items()
            },
            "findings": findings,
        }
    )


def decided(review: Review, decide: Decide) -> Review:
    def ruled(finding: JudgedFinding) -> JudgedFinding:
        had_decision = finding.assessment is not None and finding.assessment.evidence == "decision"
        other = finding.overruled if had_decision else finding.assessment
        decision = decide(finding, **_identified(finding, review))
        return finding.model_copy(
            update={"assessment": decision or other, "overruled": other if decision else None}
        )

    unmatched = score(review).unmatched
    return review.model_copy(
        update={"findings": tuple(ruled(f) if i in unmatched else f for i, f in enumerate(review.findings))}
    )


def _evidence(scored: Sequence[Scored], unplanted: Sequence[Review], setting: RunInfo) -> Evidence:
    planted, kinds = [each.review for each in scored], [exclusion.kind for exclusion in setting.exclusions]
    return Evidence(
        unjudged=sum(v.match is None for review in planted for f in review.findings for v in f.verdicts),
        failed_reviews=sum(review.error is not None for review in planted),
        equivalent_excluded=sum(kind in ("equivalent", "broken-witness", "blind-witness") for kind in kinds),
        broken_witnesses=kinds.count("broken-witness"),
        commit_ids=tuple(dict.fromkeys(review.commit for review in planted)),
        review_exit_code=planted[-1].exit_code if planted else None,
        reviews=tuple(part_of(review, ReviewInfo) for review in planted),
        baseline_reviews=tuple(unplanted),
        plants=tuple(plant for index, each in enumerate(scored) for plant in _plant_results(index, each)),
        findings=_findings(scored),
    )


def _findings(scored: Sequence[Scored]) -> tuple[FindingResult, ...]:
    return tuple(finding for index, each in enumerate(scored) for finding in _finding_results(index, each))


def _was_assessed(judging: Judging) -> bool:
    return bool(judging.assessor and judging.assessor.trusted)


def _require_basis(setting: RunInfo, judging: Judging, options: GateOptions) -> None:
    require_baseline(options.precision_basis, setting.baseline)
    is_gated = options.min_precision is not None or options.min_category_precision
    if (
        options.precision_basis == "assessed"
        and is_gated
        and judging.assessor
        and judging.assessor.trusted is False
    ):
        raise CalibrationError(
            "control-failed",
            f"{distrust(judging.assessor)} A gate needs that figure: "
            "use a stronger --assessor, or another --precision-basis.",
        )


def _with_preexisting(review: Review, in_baseline: frozenset[int]) -> Review:
    findings = (
        each
        if each.preexisting == (index in in_baseline)
        else each.model_copy(update={"preexisting": index in in_baseline})
        for index, each in enumerate(review.findings)
    )
    return review.model_copy(update={"findings": tuple(findings)})


def reviews_of(report: Report) -> list[Review]:
    """The evidence that the report was built from."""
    return [*planted_reviews(report), *report.baseline_reviews]


def planted_reviews(report: Report) -> list[Review]:
    plants, findings = defaultdict(list), defaultdict(list)
    for plant in report.plants:
        plants[plant.review].append(part_of(plant, PlacedPlant))
    for finding in report.findings:
        findings[finding.review].append(part_of(finding, JudgedFinding))
    return [
        part_of(facts, Review, plants=plants[i], findings=findings[i])
        for i, facts in enumerate(report.reviews)
    ]


def _identified(finding: Finding, review: Review) -> dict[str, Any]:
    """The id uses the commit's own line, so it is the same whatever was planted above the finding."""
    line = unshift_line(finding.line, review.edits_in(finding.file)) if finding.line else finding.line
    content = json.dumps(
        [finding.file, finding.line if line is None else line, " ".join(finding.text.split())]
    )
    return {"id": hashlib.sha256(content.encode()).hexdigest()[:12], "commit_line": line}


def _against_baseline(
    scored: Sequence[Scored], unplanted: Sequence[Review]
) -> tuple[Baseline, list[frozenset[int]]]:
    """The figures, and for each review which findings are preexisting. A commit with no baseline excuses none."""
    raised = {review.commit: review.findings for review in unplanted if review.error is None}
    in_baseline = [preexisting(each, raised.get(each.review.commit, ())) for each in scored]
    if not raised:
        return Baseline(), in_baseline
    true, excused = sum(each.true_positives for each in scored), sum(map(len, in_baseline))
    false = sum(each.false_positives for each in scored) - excused
    return Baseline(
        preexisting=excused,
        adjusted_precision=true / (true + false) if true + false else None,
        baseline_findings=sum(not each.filtered for findings in raised.values() for each in findings)
        / len(raised),
    ), in_baseline


def _plant_results(index: int, scored: Scored) -> Iterable[PlantResult]:
    for plant in scored.review.plants:
        status, located = scored.statuses[plant.id], plant.id in scored.located
        yield part_of(
            plant, PlantResult, review=index, commit=scored.review.commit, status=status, located=located
        )


def _finding_results(index: int, scored: Scored) -> Iterable[FindingResult]:
    for number, (finding, outcome) in enumerate(zip(scored.review.findings, scored.outcomes, strict=True)):
        state: dict[str, object] = {"assessment": None, "overruled": None, "at_head": None}
        if number in scored.unmatched:
            said = (
                finding.assessment.verdict
                if finding.assessment and finding.assessment.evidence == "decision"
                else None
            )
            state = {"triage": "pending" if said is None else "published" if said == "valid" else "declined"}
        yield part_of(
            finding,
            FindingResult,
            **_identified(finding, scored.review),
            **state,
            review=index,
            outcome=outcome,
        )
