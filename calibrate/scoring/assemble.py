"""Assembles the report from judged reviews, and takes it apart again. Pure."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from calibrate.errors import CalibrationError
from calibrate.records.documents import part_of
from calibrate.records.finding import Finding, Usage
from calibrate.records.gate import Gate
from calibrate.records.report import (
    Baseline,
    CategoryScore,
    FindingResult,
    Judging,
    PlantResult,
    PooledRun,
    Report,
    RunVerdict,
    Setting,
    Triage,
)
from calibrate.records.review import Assessment, JudgedFinding, PlacedPlant, Review, ReviewFacts
from calibrate.scoring.baseline import preexisting
from calibrate.scoring.checked import checked_figures, distrust, require_baseline, unchecked_in
from calibrate.scoring.gates import overall
from calibrate.scoring.rates import precision
from calibrate.scoring.score import Scored, score
from calibrate.scoring.settle import settled_gates
from calibrate.scoring.summary import by_location, category_score, cautions, easy_plants_caution, summarise
from calibrate.settings.options import GateOptions
from mutants.apply import unshift_line

# The first release kept only this much of a decision with its finding.
_RELEASED_DECISIONS: dict[Triage | None, Assessment] = {
    "published": Assessment(verdict="valid", evidence="decision"),
    "declined": Assessment(verdict="invalid", evidence="decision"),
}


class Decide(Protocol):
    """A person's decision on a finding, if there is one."""

    def __call__(self, finding: JudgedFinding, *, id: str, commit_line: int | None) -> Assessment | None: ...


def build_report(
    setting: Setting,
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
    baseline, steady = _against_baseline([score(review) for review in planted], unplanted)
    planted = list(map(_marked, planted, steady))
    scored, was_assessed = [score(review) for review in planted], _was_assessed(judging)
    # A shard holds part of the evidence, and a gate on a part could pass where the whole fails.
    gated = planted and not setting.shard
    gates = [
        *other_gates,
        *(settled_gates(planted, options, judging.recall_is_lower_bound, was_assessed) if gated else []),
    ]
    verdict: RunVerdict = overall(gates) if gates else "partial" if setting.shard else "empty"
    scores = summarise(scored, gates, verdict, options)
    kinds = [exclusion.kind for exclusion in setting.exclusions]
    report = Report(
        **dict(scores),
        **dict(baseline),
        **dict(judging),
        **dict(setting),
        equivalent_excluded=sum(kind in ("equivalent", "broken-witness", "blind-witness") for kind in kinds),
        broken_witnesses=kinds.count("broken-witness"),
        commit_ids=tuple(dict.fromkeys(review.commit for review in planted)),
        review_exit_code=planted[-1].exit_code if planted else None,
        review_usage=total_usage(review.usage for review in reviews),
        seconds=round(seconds, 3),
        warnings=tuple(
            dict.fromkeys(
                [
                    *warnings,
                    *(w for r in reviews for w in r.warnings),
                    *easy_plants_caution(scored),
                    *cautions(scores),
                ]
            )
        ),
        reviews=tuple(part_of(review, ReviewFacts) for review in planted),
        baseline_reviews=tuple(unplanted),
        plants=tuple(plant for index, each in enumerate(scored) for plant in _plant_results(index, each)),
        findings=(),
    )
    return _with_findings(report, scored)


def redecided(report: Report, decide: Decide | None) -> Report:
    """The report with today's decisions, and the figures that follow from them. Its gates stay as they were."""
    planted = [review for review in reviews_of(report) if not review.baseline]
    return _with_findings(
        report, [score(decided(review, decide) if decide else review) for review in planted]
    )


def decided(review: Review, decide: Decide) -> Review:
    def ruled(finding: JudgedFinding) -> JudgedFinding:
        had_decision = finding.assessment is not None and finding.assessment.evidence == "decision"
        other = finding.overruled if had_decision else finding.assessment
        decision = decide(finding, **_identified(finding, review))
        return finding.model_copy(
            update={"assessment": decision or other, "overruled": other if decision else None}
        )

    strays = score(review).strays
    return review.model_copy(
        update={"findings": tuple(ruled(f) if i in strays else f for i, f in enumerate(review.findings))}
    )


def _with_findings(report: Report, scored: Sequence[Scored]) -> Report:
    findings = tuple(
        finding for index, each in enumerate(scored) for finding in _finding_results(index, each)
    )

    def figures(category: str | None) -> dict[str, Any]:
        return dict(checked_figures(scored, category, _was_assessed(report)))

    def line(run: PooledRun) -> CategoryScore:
        own = [each for each in scored if run.holds(each.review.case)]
        checked = checked_figures(own, None, _was_assessed(report))
        return category_score(own, by_location(own), None).model_copy(update=dict(checked))

    return report.model_copy(
        update={
            **figures(None),
            "per_suite": {run.name: line(run) for run in sorted(report.pooled, key=lambda run: run.name)},
            "per_category": {
                name: each.model_copy(update=figures(name)) for name, each in report.per_category.items()
            },
            "findings": findings,
            "pending": len({finding.id for finding in findings if finding.triage == "pending"}),
            "unchecked": unchecked_in(scored),
            "triaged_precision": precision(scored, None, "triaged").value,
        }
    )


def _was_assessed(judging: Judging) -> bool:
    return bool(judging.assessor and judging.assessor.trusted)


def _require_basis(setting: Setting, judging: Judging, options: GateOptions) -> None:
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


def _marked(review: Review, steady: frozenset[int]) -> Review:
    findings = (
        each
        if each.preexisting == (index in steady)
        else each.model_copy(update={"preexisting": index in steady})
        for index, each in enumerate(review.findings)
    )
    return review.model_copy(update={"findings": tuple(findings)})


def reviews_of(report: Report) -> list[Review]:
    """The evidence that the report was built from."""
    plants, findings = defaultdict(list), defaultdict(list)
    for plant in report.plants:
        plants[plant.review].append(part_of(plant, PlacedPlant))
    for finding in report.findings:
        assessment = finding.assessment or _RELEASED_DECISIONS.get(finding.triage)
        findings[finding.review].append(part_of(finding, JudgedFinding, assessment=assessment))
    planted = (
        part_of(facts, Review, plants=plants[i], findings=findings[i])
        for i, facts in enumerate(report.reviews)
    )
    return [*planted, *report.baseline_reviews]


def _identified(finding: Finding, review: Review) -> dict[str, Any]:
    """The id uses the commit's own line, so it is the same whatever was planted above the finding."""
    line = unshift_line(finding.line, review.edits_in(finding.file)) if finding.line else finding.line
    content = json.dumps(
        [finding.file, finding.line if line is None else line, " ".join(finding.text.split())]
    )
    return {"id": hashlib.sha256(content.encode()).hexdigest()[:12], "commit_line": line}


def total_usage(usages: Iterable[Usage]) -> Usage:
    rows = [dict(usage) for usage in usages]
    known = {name: [row[name] for row in rows if row[name] is not None] for name in Usage.model_fields}
    return Usage(**{name: round(sum(values), 6) for name, values in known.items() if values})


def _against_baseline(
    scored: Sequence[Scored], unplanted: Sequence[Review]
) -> tuple[Baseline, list[frozenset[int]]]:
    """The figures, and for each review which findings are preexisting. A commit with no baseline excuses none."""
    raised = {review.commit: review.findings for review in unplanted if review.error is None}
    steady = [preexisting(each, raised.get(each.review.commit, ())) for each in scored]
    if not raised:
        return Baseline(), steady
    true, excused = sum(each.true_positives for each in scored), sum(map(len, steady))
    false = sum(each.false_positives for each in scored) - excused
    return Baseline(
        preexisting=excused,
        adjusted_precision=true / (true + false) if true + false else None,
        baseline_findings=sum(not each.filtered for findings in raised.values() for each in findings)
        / len(raised),
    ), steady


def _plant_results(index: int, scored: Scored) -> Iterable[PlantResult]:
    for plant in scored.review.plants:
        status, located = scored.statuses[plant.id], plant.id in scored.located
        yield part_of(
            plant, PlantResult, review=index, commit=scored.review.commit, status=status, located=located
        )


def _finding_results(index: int, scored: Scored) -> Iterable[FindingResult]:
    for number, (finding, outcome) in enumerate(zip(scored.review.findings, scored.outcomes, strict=True)):
        state: dict[str, object] = {"assessment": None, "overruled": None, "at_head": None}
        if number in scored.strays:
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
