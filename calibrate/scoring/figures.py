"""The figures of a report: recall, noise and cost."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import inf
from statistics import fmean

from calibrate.schema.finding import Usage
from calibrate.schema.judging import Judging
from calibrate.schema.report import FindingResult
from calibrate.schema.review import PlacedPlant, Review
from calibrate.schema.run_info import PooledRun
from calibrate.schema.scores import (
    CategoryScore,
    Consistency,
    Cost,
    GroupScore,
    Healthy,
    Noise,
    Precision,
    Recall,
)
from calibrate.scoring.checked import checked_figures, unchecked_in
from calibrate.scoring.noise import RunNoise
from calibrate.scoring.rates import PlantFilter, precision, recall, trials_in
from calibrate.scoring.score import Assumption, Scored, score
from mutants.plant import BUG_SEVERITIES

DIFF_SIZES = {"1-50 lines": 50, "51-300 lines": 300, "over 300 lines": inf}
FIRST_FINDINGS = (1, 3, 5, 10)


def recall_figures(scored: Sequence[Scored], pooled: Sequence[PooledRun], was_assessed: bool) -> Recall:
    ceiling = by_location(scored)
    has_giveaways = any(
        plant.giveaway and not plant.optional for each in scored for plant in each.review.plants
    )

    def by(label: Callable[[Review, PlacedPlant], str | None]) -> dict[str, GroupScore]:
        def labelled(name: str) -> PlantFilter:
            return lambda review, plant: label(review, plant) == name

        names = {
            label(each.review, plant) for each in scored for plant in each.review.plants if not plant.optional
        }
        return {
            name: group_score(scored, ceiling, labelled(name))
            for name in sorted(n for n in names if n is not None)
        }

    def of_severity(severity: str) -> PlantFilter:
        return lambda _review, plant: plant.severity == severity and not plant.optional_as

    def of_run(run: PooledRun) -> CategoryScore:
        own = reviews_in(run, scored)
        return CategoryScore(
            **dict(group_score(own, by_location(own), None)),
            **dict(precision_figures(own, None, was_assessed)),
        )

    return Recall(
        **dict(group_score(scored, ceiling, None)),
        unjudged_plants=sum(each.unjudged_plants for each in scored),
        per_severity={
            severity: group_score(scored, ceiling, of_severity(severity), with_optional=True)
            for severity in BUG_SEVERITIES
            if any(
                of_severity(severity)(each.review, plant) for each in scored for plant in each.review.plants
            )
        },
        recall_at=_recall_at(scored),
        per_category={
            name: CategoryScore(**dict(figures), **dict(precision_figures(scored, name, was_assessed)))
            for name, figures in by(lambda _review, plant: plant.category).items()
        },
        per_source=by(lambda _review, plant: plant.source),
        per_proof=by(lambda _review, plant: plant.proof),
        per_diff_size=by(
            lambda review, _plant: next(n for n, most in DIFF_SIZES.items() if review.diff_lines <= most)
        ),
        per_path=by(lambda _review, plant: plant.area),
        per_view=by(lambda review, _plant: review.view),
        per_giveaway=by(lambda _review, plant: plant.giveaway or "none") if has_giveaways else {},
        per_suite={run.name: of_run(run) for run in sorted(pooled, key=lambda run: run.name)},
        consistency=_consistency(scored),
    )


def _recall_at(scored: Sequence[Scored]) -> dict[str, float | None]:
    places = [each.first_caught.get(plant.id, inf) for each, plant in trials_in(scored)]
    return {
        str(first): fmean(place <= first for place in places) if places else None for first in FIRST_FINDINGS
    }


def noise_figures(scored: Sequence[Scored], findings: Sequence[FindingResult], judging: Judging) -> Noise:
    outcomes = [finding.outcome for finding in findings]
    finished = sum(each.review.error is None for each in scored)
    return Noise(
        **dict(precision_figures(scored, None, judging.was_assessed)),
        noise_per_review=RunNoise.of(scored, judging.by_location).per_review,
        healthy=_healthy([each for each in scored if each.review.view == "healthy"]),
        findings_per_review=(len(outcomes) - outcomes.count("filtered")) / finished if finished else None,
        located_precision=precision(by_location(scored)).value,
        triaged_precision=precision(scored, None, "triaged").value,
        unsubstantiated=outcomes.count("unsubstantiated"),
        unlocated=outcomes.count("unlocated"),
        duplicates=outcomes.count("duplicate"),
        filtered=outcomes.count("filtered"),
        pending=len({finding.id for finding in findings if finding.triage == "pending"}),
        unchecked=unchecked_in(scored),
    )


def _healthy(scored: Sequence[Scored]) -> Healthy | None:
    noise = RunNoise.of(scored)
    highs = [each[1] for each in noise.ranges if each]
    return (
        Healthy(reviews=len(highs), quiet=highs.count(0), noise_per_review=noise.per_review)
        if scored
        else None
    )


def cost_figures(reviews: Sequence[Review], seconds: float, caught: int) -> Cost:
    finished = [review for review in reviews if review.error is None and not review.baseline]
    costs = [review.usage.cost_usd for review in finished if review.usage.cost_usd is not None]
    is_known = bool(costs) and len(costs) == len(finished)
    return Cost(
        review_usage=total_usage(review.usage for review in reviews),
        seconds=round(seconds, 3),
        cost_per_review=round(fmean(costs), 6) if is_known else None,
        cost_per_catch=round(sum(costs) / caught, 6) if is_known and caught else None,
        cost_estimated=is_known and any(review.usage.estimated for review in finished),
        seconds_per_review=round(fmean(review.seconds for review in finished), 3) if finished else None,
    )


def total_usage(usages: Iterable[Usage]) -> Usage:
    """Tokens with no price leave the whole cost unknown."""
    rows = [dict(usage) for usage in usages]
    known = {name: [row[name] for row in rows if row[name] is not None] for name in Usage.model_fields}
    if any(row["cost_usd"] is None and (row["input_tokens"] or row["output_tokens"]) for row in rows):
        known["cost_usd"] = []
    sums = {name: round(sum(values), 6) for name, values in known.items() if values}
    return Usage.model_validate(sums | {"estimated": bool(known["cost_usd"]) and any(known["estimated"])})


def reviews_in(run: PooledRun, scored: Sequence[Scored]) -> list[Scored]:
    return [each for each in scored if run.holds(each.review.case)]


def by_location(scored: Sequence[Scored]) -> list[Scored]:
    return [score(each.review, Assumption(located_is_enough=True)) for each in scored]


def group_score(
    scored: Sequence[Scored],
    ceiling: Sequence[Scored],
    wanted: PlantFilter | None,
    with_optional: bool = False,
) -> GroupScore:
    """`ceiling` is `by_location(scored)`, which the caller makes once."""
    rate = recall(scored, wanted, with_optional)
    return GroupScore(
        caught=rate.hits,
        total=rate.total,
        recall=rate.value,
        recall_interval=rate.interval(),
        located_recall=recall(ceiling, wanted, with_optional).value,
        caught_elsewhere=sum(p.id in each.elsewhere for each, p in trials_in(scored, wanted, with_optional)),
    )


def precision_figures(scored: Sequence[Scored], category: str | None, was_assessed: bool) -> Precision:
    rate = precision(scored, category)
    return Precision(
        **dict(checked_figures(scored, category, was_assessed)),
        precision=rate.value,
        precision_interval=rate.interval(),
        true_positives=rate.hits,
        false_positives=rate.total - rate.hits,
    )


def _consistency(scored: Sequence[Scored]) -> Consistency | None:
    seen: dict[tuple[int, str], list[str]] = defaultdict(list)
    for each, plant in trials_in(scored):
        seen[each.review.case, plant.id].append(each.statuses[plant.id])
    repeated = [statuses for statuses in seen.values() if len(statuses) > 1]
    if not repeated:
        return None
    repeats = sorted({each.review.repeat for each in scored})
    return Consistency(
        recall_by_repeat=tuple(
            recall([s for s in scored if s.review.repeat == number]).value for number in repeats
        ),
        plants=len(repeated),
        unsteady=sum(len(set(statuses)) > 1 for statuses in repeated),
    )
