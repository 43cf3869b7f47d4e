"""`rank`: any number of reviewers on the same plants. Pure."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations
from statistics import fmean

from calibrate.analysis.comparable import (
    carried_warnings,
    doubts,
    require_comparable,
    require_distinct,
    require_reviews,
    undecided,
)
from calibrate.analysis.noise_change import comparable_noise
from calibrate.analysis.plant_recall import RunRecall
from calibrate.analysis.recommend import best_first, recommendation
from calibrate.analysis.standings import RecallBounds, Standings, together
from calibrate.schema.naming import reviewer_name
from calibrate.schema.parts import part_of
from calibrate.schema.ranking import RankedPair, RankedReviewer, Ranking, UncaughtPlant
from calibrate.schema.report import Report
from calibrate.schema.review import Review
from calibrate.scoring.figures import by_location, cost_figures, group_score
from calibrate.scoring.gates import noise_gate
from calibrate.scoring.intervals import mean_interval
from calibrate.scoring.noise import RunNoise
from calibrate.scoring.rates import in_category, precision, recall
from calibrate.scoring.report import planted_reviews
from calibrate.settings.options import DEFAULT_MAX_NOISE
from calibrate.system.text import amount, count


def rank(reports: Sequence[Report], margin: float) -> Ranking:
    require_comparable(reports)
    # The order in which they were given must decide no tie.
    runs = _by_name(sorted(reports, key=lambda report: (reviewer_name(report), report.run_id)))
    quoted = {f"`{name}`": report for name, report in runs.items()}
    require_reviews(quoted)
    bounds = [RecallBounds.of(planted_reviews(report)) for report in runs.values()]
    if unmeasured := [name for name, each in zip(quoted, bounds, strict=True) if not each.seen.plants]:
        raise undecided("unjudged", f"No plant was measured for {unmeasured[0]}, so it has no rank.", quoted)
    standings = Standings(bounds, margin)
    noise = [RunNoise.of(run.seen.scored, reports[0].by_location) for run in bounds]
    rows = list(map(_row, runs, runs.values(), (run.seen for run in bounds), noise, standings.ranks()))
    order, (chosen, summary) = (
        best_first(rows),
        recommendation(rows, standings, comparable_noise([*runs.values()])),
    )
    return Ranking(
        summary=summary,
        recommended=chosen,
        margin=margin,
        suite=reports[0].suite,
        judge=reports[0].judge,
        reviewers=tuple(rows[index] for index in order),
        pairs=tuple(_pair(rows, standings, *indexes) for indexes in combinations(order, 2)),
        all_together=together([run.seen for run in bounds]),
        none_caught=tuple(_none_caught(bounds)),
        warnings=(
            *_unjudged_warnings(rows, standings),
            *doubts(quoted, [row.recall for row in rows]),
            *carried_warnings(quoted),
        ),
    )


def _by_name(reports: Sequence[Report]) -> dict[str, Report]:
    require_distinct(reports)
    names = [reviewer_name(report) for report in reports]
    return {
        name if names.count(name) == 1 else f"{name} (run {report.run_id})": report
        for name, report in zip(names, reports, strict=True)
    }


def _row(name: str, report: Report, measured: RunRecall, noise: RunNoise, place: int) -> RankedReviewer:
    """The rates come from the reviews, as the ranks do, and not from the figures that the run printed."""
    scored = measured.scored
    caught, strict, ceiling = recall(scored), precision(scored), by_location(scored)
    finished = [each.review for each in scored if each.review.error is None]
    has_cost = all(review.usage.cost_usd is not None for review in finished)
    costs = _by_case(finished, lambda review: review.usage.cost_usd or 0) if has_cost else []
    seconds = _by_case(finished, lambda review: review.seconds)
    return part_of(
        report,
        RankedReviewer,
        label=name,
        rank=place,
        recall=caught.value,
        recall_interval=caught.interval(),
        caught=caught.hits,
        total=caught.total,
        precision=strict.value,
        precision_interval=strict.interval(),
        failed_precision_gate=any(g.metric == "precision" and g.result == "fail" for g in report.gates),
        ruled_out=_why_ruled_out(report, caught.hits, noise),
        caught_elsewhere=group_score(scored, ceiling, None).caught_elsewhere,
        noise_per_review=noise.per_review,
        findings_per_review=fmean(sum(not each.filtered for each in review.findings) for review in finished),
        cost_per_review=round(fmean(costs), 6) if costs else None,
        cost_per_catch=cost_figures(finished, 0, caught.hits).cost_per_catch,
        cost_interval=mean_interval(costs),
        seconds_per_review=round(fmean(seconds), 3),
        seconds_interval=mean_interval(seconds),
        failed_reviews=len(scored) - len(finished),
        review_count=len(scored),
        per_category={each: group_score(scored, ceiling, in_category(each)) for each in report.per_category},
    )


def _why_ruled_out(report: Report, caught: int, noise: RunNoise) -> str | None:
    """Noise goes by today's evidence, and must pass: a flood that nobody checked is no safe choice."""
    if not caught:
        return "caught nothing"
    if failed := [gate.name for gate in report.gates if gate.result == "fail" and gate.metric != "noise"]:
        return f"failed its {failed[0]} gate"
    ceiling = DEFAULT_MAX_NOISE if report.max_noise is None else report.max_noise
    gate, said = noise_gate(noise.assuming(False), ceiling, None), f"{amount(noise.per_review)} a review"
    if gate.result == "inconclusive":
        how = "`rescore RUN --assess`" if gate.only_unchecked else "`run --resume RUN`"
        return f"may be over the noise limit of {ceiling:g} ({said}; {how} settles it)"
    return f"failed its noise gate ({said})" if gate.result == "fail" else None


def _by_case(reviews: Sequence[Review], amount: Callable[[Review], float]) -> list[float]:
    """Repeats of one case cost about the same, so they are one observation."""
    cases = defaultdict(list)
    for review in reviews:
        cases[review.case].append(amount(review))
    return [fmean(each) for each in cases.values()]


def _pair(rows: Sequence[RankedReviewer], standings: Standings, first: int, second: int) -> RankedPair:
    lead = standings.lead(first, second)
    winners = (one for one, other in permutations((first, second)) if standings.beats(one, other))
    union = together([standings.bounds[index].seen for index in (first, second)])
    assert union  # `lead` has found plants that both measured.
    return RankedPair(
        first=rows[first].label,
        second=rows[second].label,
        recall_delta=lead.delta,
        recall_delta_interval=lead.interval,
        better=next((rows[index].label for index in winners), None),
        plants=lead.size,
        together=union,
    )


def _none_caught(bounds: Sequence[RecallBounds]) -> Iterator[UncaughtPlant]:
    reviews = (each.review for each in bounds[0].seen.scored)
    plants = {
        (review.case, plant.id): (plant, review.commit)
        for review in reviews
        for plant in review.plants
        if not plant.optional
    }
    for key, (plant, commit) in plants.items():
        if not any(run.most.plants[key].share for run in bounds):
            yield part_of(plant, UncaughtPlant, commit=commit)


def _unjudged_warnings(rows: Sequence[RankedReviewer], standings: Standings) -> Iterator[str]:
    open_ended = {index for index, each in enumerate(standings.bounds) if each.least is not each.seen}
    pairs = [pair for pair in permutations(range(len(rows)), 2) if open_ended & {*pair}]
    hanging = {
        frozenset(pair) for pair in pairs if standings.could_beat(*pair) and not standings.beats(*pair)
    }
    if hanging:
        runs = ", ".join(
            rows[index].run_id for index in sorted(open_ended) if any(index in p for p in hanging)
        )
        yield (
            f"{count(len(hanging), 'pair')} might be told apart if every plant had been judged. "
            f"`run --resume RUN` tries failed reviews and the judge again: {runs}."
        )
    elif open_ended:
        yield "Plants that could not be judged are left out of the figures; the ranks hold however they fall."
