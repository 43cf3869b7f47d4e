"""Assembles the report from judged reviews, and takes it apart again. Pure."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from calibrate.records.documents import part_of
from calibrate.records.finding import Finding, Usage
from calibrate.records.gate import Gate
from calibrate.records.report import (
    Baseline,
    FindingResult,
    Judging,
    PlantResult,
    Report,
    RunVerdict,
    Setting,
)
from calibrate.records.review import JudgedFinding, PlacedPlant, Review, ReviewFacts
from calibrate.scoring.baseline import preexisting
from calibrate.scoring.gates import overall
from calibrate.scoring.score import Scored, score
from calibrate.scoring.settle import settled_gates
from calibrate.scoring.summary import cautions, easy_plants_caution, summarise
from calibrate.settings.options import GateOptions
from mutants.apply import unshift_line


def build_report(
    setting: Setting,
    judging: Judging,
    reviews: Sequence[Review],
    options: GateOptions,
    *,
    warnings: Sequence[str],
    seconds: float,
    other_gates: Sequence[Gate] = (),
) -> Report:
    planted = sorted((review for review in reviews if not review.baseline), key=lambda review: review.key)
    unplanted = sorted((review for review in reviews if review.baseline), key=lambda review: review.key)
    scored = [score(review) for review in planted]
    # A shard holds part of the evidence, and a gate on a part could pass where the whole fails.
    gated = planted and not setting.shard
    gates = [*other_gates, *(settled_gates(planted, options, judging.recall_is_lower_bound) if gated else [])]
    verdict: RunVerdict = overall(gates) if gates else "partial" if setting.shard else "empty"
    scores = summarise(scored, gates, verdict, options)
    baseline, steady = _against_baseline(scored, unplanted)
    kinds = [exclusion.kind for exclusion in setting.exclusions]
    return Report(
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
        findings=tuple(
            f for index, each in enumerate(scored) for f in _finding_results(index, each, steady[index])
        ),
    )


def reviews_of(report: Report) -> list[Review]:
    """The evidence that the report was built from."""
    plants, findings = defaultdict(list), defaultdict(list)
    for plant in report.plants:
        plants[plant.review].append(part_of(plant, PlacedPlant))
    for finding in report.findings:
        findings[finding.review].append(part_of(finding, JudgedFinding))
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


def _finding_results(index: int, scored: Scored, steady: frozenset[int]) -> Iterable[FindingResult]:
    for number, (finding, outcome) in enumerate(zip(scored.review.findings, scored.outcomes, strict=True)):
        yield part_of(
            finding,
            FindingResult,
            **_identified(finding, scored.review),
            review=index,
            outcome=outcome,
            preexisting=number in steady,
        )
