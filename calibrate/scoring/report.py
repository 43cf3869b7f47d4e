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
from calibrate.schema.review import Assessment, JudgedFinding, NoiseKind, PlacedPlant, Review, ReviewInfo
from calibrate.schema.run_info import RunInfo
from calibrate.schema.scores import Baseline, CategoryScore
from calibrate.scoring.baseline import preexisting
from calibrate.scoring.cautions import cautions, easy_plants_caution
from calibrate.scoring.checked import default_basis, distrust, require_baseline
from calibrate.scoring.comment_cap import cap_caution, comment_cap
from calibrate.scoring.figures import (
    cost_figures,
    noise_figures,
    precision_figures,
    recall_figures,
    reviews_in,
)
from calibrate.scoring.gates import overall, precision_floor
from calibrate.scoring.noise import noise_kinds
from calibrate.scoring.rates import recall
from calibrate.scoring.score import Scored, score
from calibrate.scoring.unmeasured import gates_at_both_extremes, require_output
from calibrate.settings.options import GateOptions
from mutants.apply import unshift_line
from mutants.plant import BugSeverity, Plant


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
    least = options.min_bug_severity
    reviews = [_with_optional(decided(review, decide) if decide else review, least) for review in reviews]
    planted = sorted((review for review in reviews if not review.baseline), key=lambda review: review.key)
    unplanted = sorted((review for review in reviews if review.baseline), key=lambda review: review.key)
    baseline, in_baseline = _against_baseline([score(review) for review in planted], unplanted)
    planted = list(map(_with_preexisting, planted, in_baseline))
    scored = [score(review) for review in planted]
    evidence = _evidence(scored, unplanted, setting, judging)
    noise = noise_figures(scored, evidence.findings, judging)
    basis = options.precision_basis or default_basis(noise)
    gates = list(other_gates)
    # A shard holds part of the evidence, and a gate on a part could pass where the whole fails.
    is_part = setting.shard or setting.stopped_early
    if planted and not is_part:
        require_counted(evidence.plants, least)
        require_output(setting, planted)
        limits = options.model_copy(update={"precision_basis": basis})
        gates += gates_at_both_extremes(
            planted, limits, judging, comment_cap(planted, judging.top, setting.review_cmd)
        )
    verdict: RunVerdict = overall(gates) if gates else "partial" if is_part else "empty"
    parts = (
        part_of(
            options,
            Gating,
            verdict=verdict,
            gate_pass={"pass": True, "fail": False}.get(verdict),
            min_precision=precision_floor(options),
            precision_basis=basis,
            precision_basis_given=options.precision_basis is not None,
            gates=gates,
        ),
        recall_figures(scored, setting.pooled, judging.was_assessed),
        noise,
        baseline,
        cost_figures(reviews, seconds, recall(scored).hits),
        judging,
        setting,
        evidence,
    )
    report = Report(**{name: value for part in parts for name, value in part}, warnings=())
    said = (
        *warnings,
        *(w for r in reviews for w in r.warnings),
        *easy_plants_caution(scored),
        *cap_caution(planted, setting.review_cmd),
        *cautions(report),
    )
    return report.model_copy(update={"warnings": tuple(dict.fromkeys(said)), **_withheld(report)})


def _withheld(report: Report) -> dict[str, None]:
    """A run stops early when its figures are extreme, so they would mislead as the reviewer's own."""
    return dict.fromkeys(("recall", "recall_interval", "noise_per_review") if report.stopped_early else ())


def redecided(report: Report, decide: Decide | None) -> Report:
    """The report with today's decisions, and the noise that follows. Its recall and gates stay as they were."""
    scored = [score(decided(review, decide) if decide else review) for review in planted_reviews(report)]
    findings = _findings(scored, report)

    def updated(row: CategoryScore, part: Sequence[Scored], category: str | None) -> CategoryScore:
        return row.model_copy(update=dict(precision_figures(part, category, report.was_assessed)))

    suites = {run.name: reviews_in(run, scored) for run in report.pooled}
    return report.model_copy(
        update={
            **dict(noise_figures(scored, findings, report)),
            **dict(cost_figures(reviews_of(report), report.seconds, report.caught)),
            "per_category": {name: updated(row, scored, name) for name, row in report.per_category.items()},
            "per_suite": {
                name: updated(row, suites.get(name, ()), None) for name, row in report.per_suite.items()
            },
            "findings": findings,
            **_withheld(report),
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


def require_counted(plants: Sequence[Plant], least: BugSeverity) -> None:
    if plants and all(plant.optional_as for plant in plants):
        raise CalibrationError(
            "no-plants",
            "Every comment here is optional, so there is no recall to measure. Choose some defects too.",
        )
    if not any(plant.counts(least) for plant in plants):
        raise CalibrationError(
            "no-plants",
            f"Every bug here ({len(plants)}) is less serious than {least}, so none counts and there is no recall to "
            "measure. Plan more bugs, or count these with --min-bug-severity low.",
        )


def _with_optional(review: Review, least: BugSeverity) -> Review:
    plants = (plant.model_copy(update={"optional": not plant.counts(least)}) for plant in review.plants)
    return review.model_copy(update={"plants": tuple(plants)})


def _evidence(
    scored: Sequence[Scored], unplanted: Sequence[Review], setting: RunInfo, judging: Judging
) -> Evidence:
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
        findings=_findings(scored, judging),
    )


def _findings(scored: Sequence[Scored], judging: Judging) -> tuple[FindingResult, ...]:
    return tuple(
        finding
        for index, each in enumerate(scored)
        for finding in _finding_results(index, each, noise_kinds(each, judging.by_location))
    )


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
        yield part_of(
            plant,
            PlantResult,
            review=index,
            commit=scored.review.commit,
            status=scored.statuses[plant.id],
            located=plant.id in scored.located,
            elsewhere=plant.id in scored.elsewhere,
        )


def _finding_results(
    index: int, scored: Scored, noise: Sequence[NoiseKind | None]
) -> Iterable[FindingResult]:
    for number, (finding, outcome) in enumerate(zip(scored.review.findings, scored.outcomes, strict=True)):
        state: dict[str, object] = dict.fromkeys(("assessment", "estimate", "overruled", "at_head"))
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
            noise=noise[number],
        )
