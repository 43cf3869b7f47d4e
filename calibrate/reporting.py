"""Assembles the report from judged reviews. Pure."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from calibrate.errors import CalibrationError
from calibrate.findings.model import Finding, Usage
from calibrate.options import Options
from calibrate.report import (
    CategoryScore,
    FindingResult,
    GroupScore,
    Judging,
    PlantResult,
    Report,
    RunVerdict,
    Scores,
    Setting,
)
from calibrate.results import Review, ReviewFacts
from calibrate.scoring.gates import Gate, evaluate, overall, precision_floor
from calibrate.scoring.rates import PlantFilter, in_category, precision, recall
from calibrate.scoring.score import Assumption, Scored, score
from calibrate.text import count
from mutants.record import Record

Part = TypeVar("Part", bound=Record)


def part_of(whole: Record, kind: type[Part], **changes: Any) -> Part:
    """The fields that `kind` shares with `whole`, as a `kind`."""
    return kind(**{**{name: value for name, value in whole if name in kind.model_fields}, **changes})


def build_report(
    setting: Setting,
    judging: Judging,
    reviews: Sequence[Review],
    options: Options,
    *,
    warnings: Sequence[str],
    seconds: float,
    other_gates: Sequence[Gate] = (),
) -> Report:
    scored = [score(review) for review in reviews]
    gates = [*other_gates, *(_settled_gates(reviews, options, judging) if reviews else [])]
    kinds = [exclusion.kind for exclusion in setting.exclusions]
    return Report(
        **dict(_scores(scored, gates, options)),
        **dict(judging),
        **dict(setting),
        equivalent_excluded=kinds.count("equivalent") + kinds.count("broken-witness"),
        broken_witnesses=kinds.count("broken-witness"),
        commit_ids=tuple(dict.fromkeys(review.commit for review in reviews)),
        review_exit_code=reviews[-1].exit_code if reviews else None,
        review_usage=total_usage(review.usage for review in reviews),
        seconds=round(seconds, 3),
        warnings=tuple(dict.fromkeys([*warnings, *_gaps(scored)])),
        reviews=tuple(part_of(review, ReviewFacts) for review in reviews),
        plants=tuple(
            part_of(
                plant,
                PlantResult,
                review=index,
                commit=each.review.commit,
                status=each.statuses[plant.id],
                located=plant.id in each.located,
            )
            for index, each in enumerate(scored)
            for plant in each.review.plants
        ),
        findings=tuple(
            part_of(finding, FindingResult, id=finding_id(finding), review=index, outcome=outcome)
            for index, each in enumerate(scored)
            for finding, outcome in zip(each.review.findings, each.outcomes, strict=True)
        ),
    )


def finding_id(finding: Finding) -> str:
    return hashlib.sha256(json.dumps([finding.file, finding.line, finding.text]).encode()).hexdigest()[:12]


def total_usage(usages: Iterable[Usage]) -> Usage:
    rows = [dict(usage) for usage in usages]
    known = {name: [row[name] for row in rows if row[name] is not None] for name in Usage.model_fields}
    return Usage(**{name: round(sum(values), 6) for name, values in known.items() if values})


def _settled_gates(reviews: Sequence[Review], options: Options, judging: Judging) -> list[Gate]:
    """The gates, provided that what could not be measured cannot change their result."""

    def gates(unknown: bool | None) -> list[Gate]:
        return evaluate(reviews, options, lower_bound=judging.recall_is_lower_bound, unknown=unknown)

    verdicts = [verdict for review in reviews for finding in review.findings for verdict in finding.verdicts]
    unanswered = [verdict for verdict in verdicts if verdict.match is None]
    if not unanswered:
        return gates(None)
    hopeful, gloomy = gates(True), gates(False)
    if len(unanswered) == len(verdicts) or overall(hopeful) != overall(gloomy):
        raise CalibrationError(
            "unjudged",
            f"The judge did not answer {len(unanswered)} of {count(len(verdicts), 'pair')}, and the result depends "
            f"on them. First cause: {unanswered[0].reason}\nMend the judge, or raise --judge-timeout.",
        )
    return [
        yes.model_copy(update={"value": seen.value, "range": _joined(no, yes), "result": _agreed(no, yes)})
        for seen, yes, no in zip(gates(None), hopeful, gloomy, strict=True)
    ]


def _joined(no: Gate, yes: Gate) -> tuple[float, float] | None:
    ends = [*(no.range or ()), *(yes.range or ())]
    return (min(ends), max(ends)) if ends else None


def _agreed(no: Gate, yes: Gate) -> str:
    return yes.result if yes.result == no.result else "inconclusive"


def _gaps(scored: Sequence[Scored]) -> list[str]:
    left_out = sum(status == "unjudged" for each in scored for status in each.statuses.values())
    return (
        [f"{count(left_out, 'plant')} could not be judged, and recall leaves them out."] if left_out else []
    )


def _scores(scored: Sequence[Scored], gates: Sequence[Gate], options: Options) -> Scores:
    ceiling = [score(each.review, Assumption(located_is_enough=True)) for each in scored]
    plants = [plant for each in scored for plant in each.review.plants]
    outcomes = [outcome for each in scored for outcome in each.outcomes]
    verdict: RunVerdict = overall(gates) if gates else "empty"

    def group(wanted: PlantFilter | None) -> GroupScore:
        rate = recall(scored, wanted)
        return GroupScore(
            caught=rate.hits,
            total=rate.total,
            recall=rate.value,
            recall_interval=rate.interval(),
            located_recall=recall(ceiling, wanted).value,
        )

    def category(name: str | None) -> CategoryScore:
        rate = precision(scored, name)
        return CategoryScore(
            **dict(group(in_category(name))),
            precision=rate.value,
            true_positives=rate.hits,
            false_positives=rate.total - rate.hits,
        )

    def with_proof(proof: str) -> PlantFilter:
        return lambda _review, plant: plant.proof == proof

    return Scores(
        **dict(category(None)),
        verdict=verdict,
        gate_pass={"pass": True, "fail": False}.get(verdict),
        located_precision=precision(ceiling).value,
        unsubstantiated=outcomes.count("unsubstantiated"),
        unlocated=outcomes.count("unlocated"),
        filtered=outcomes.count("filtered"),
        duplicates=outcomes.count("duplicate"),
        unjudged=sum(v.match is None for each in scored for f in each.review.findings for v in f.verdicts),
        unjudged_plants=sum(status == "unjudged" for each in scored for status in each.statuses.values()),
        min_recall=options.min_recall,
        min_precision=precision_floor(options),
        gates=tuple(gates),
        per_category={name: category(name) for name in sorted({plant.category for plant in plants})},
        per_proof={proof: group(with_proof(proof)) for proof in sorted({plant.proof for plant in plants})},
    )
