"""The figures of a report."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from calibrate.records.gate import Gate
from calibrate.records.report import CategoryScore, Consistency, GroupScore, RunVerdict, Scores
from calibrate.records.review import PlacedPlant, Review
from calibrate.scoring.gates import precision_floor
from calibrate.scoring.rates import PlantFilter, in_category, precision, recall
from calibrate.scoring.score import Assumption, Scored, score
from calibrate.settings.options import GateOptions
from calibrate.system.text import count, percent

DIFF_SIZES = {"1-50 lines": 50, "51-300 lines": 300, "over 300 lines": float("inf")}
CEILING = 0.9


def summarise(
    scored: Sequence[Scored], gates: Sequence[Gate], verdict: RunVerdict, options: GateOptions
) -> Scores:
    ceiling = by_location(scored)
    outcomes = [outcome for each in scored for outcome in each.outcomes]

    def category(name: str | None) -> CategoryScore:
        return category_score(scored, ceiling, name)

    def by(label: Callable[[Review, PlacedPlant], str | None]) -> dict[str, GroupScore]:
        def labelled(name: str) -> PlantFilter:
            return lambda review, plant: label(review, plant) == name

        names = {label(each.review, plant) for each in scored for plant in each.review.plants}
        return {
            name: group_score(scored, ceiling, labelled(name))
            for name in sorted(n for n in names if n is not None)
        }

    categories = sorted({plant.category for each in scored for plant in each.review.plants})
    return Scores(
        **dict(category(None)),
        verdict=verdict,
        gate_pass={"pass": True, "fail": False}.get(verdict),
        located_precision=precision(ceiling).value,
        unsubstantiated=outcomes.count("unsubstantiated"),
        unlocated=outcomes.count("unlocated"),
        duplicates=outcomes.count("duplicate"),
        filtered=outcomes.count("filtered"),
        unjudged=sum(v.match is None for each in scored for f in each.review.findings for v in f.verdicts),
        unjudged_plants=sum(status == "unjudged" for each in scored for status in each.statuses.values()),
        failed_reviews=sum(each.review.error is not None for each in scored),
        min_recall=options.min_recall,
        min_precision=precision_floor(options),
        min_category_recall=options.min_category_recall,
        min_category_precision=options.min_category_precision,
        confidence=options.confidence,
        precision_basis=options.precision_basis,
        gates=tuple(gates),
        per_category={name: category(name) for name in categories},
        per_source=by(lambda _review, plant: plant.source),
        per_proof=by(lambda _review, plant: plant.proof),
        per_diff_size=by(
            lambda review, _plant: next(n for n, most in DIFF_SIZES.items() if review.diff_lines <= most)
        ),
        per_view=by(lambda review, _plant: review.view),
        consistency=_consistency(scored),
    )


def by_location(scored: Sequence[Scored]) -> list[Scored]:
    return [score(each.review, Assumption(located_is_enough=True)) for each in scored]


def group_score(scored: Sequence[Scored], ceiling: Sequence[Scored], wanted: PlantFilter) -> GroupScore:
    rate = recall(scored, wanted)
    return GroupScore(
        caught=rate.hits,
        total=rate.total,
        recall=rate.value,
        recall_interval=rate.interval(),
        located_recall=recall(ceiling, wanted).value,
    )


def category_score(scored: Sequence[Scored], ceiling: Sequence[Scored], name: str | None) -> CategoryScore:
    """`ceiling` is `by_location(scored)`, which the caller makes once."""
    rate = precision(scored, name)
    return CategoryScore(
        **dict(group_score(scored, ceiling, in_category(name))),
        precision=rate.value,
        precision_interval=rate.interval(),
        true_positives=rate.hits,
        false_positives=rate.total - rate.hits,
    )


def _consistency(scored: Sequence[Scored]) -> Consistency | None:
    seen: dict[tuple[int, str], list[str]] = defaultdict(list)
    for each in scored:
        for plant, status in each.statuses.items():
            seen[each.review.case, plant] += [] if status == "unjudged" else [status]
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


def easy_plants_caution(scored: Sequence[Scored]) -> list[str]:
    """Caught plants are seldom listed, so their marks alone would go unseen."""
    easy = {(each.review.case, p.id) for each in scored for p in each.review.plants if p.fix_in_diff}
    said = (
        f"The diff's removed lines show the correct text of {count(len(easy), 'plant')} (`fixInDiff`), "
        "which may raise recall. Choose commits that move or re-indent less code."
    )
    return [said] if easy else []


def harder_plants(scores: Scores) -> str:
    return "" if set(scores.per_source) <= {"history", "rules"} else " Try --source history."


def cautions(scores: Scores) -> list[str]:
    """What a reader could wrongly conclude from these figures."""
    said = []
    if scores.unjudged_plants:
        cause = f" ({count(scores.failed_reviews, 'review')} failed)" if scores.failed_reviews else ""
        said.append(
            f"{count(scores.unjudged_plants, 'plant')} could not be judged{cause}; recall leaves them out."
        )
    if scores.recall is None or scores.recall_interval is None or scores.verdict == "partial":
        return said
    low, high = scores.recall_interval
    source = "rules" if set(scores.per_source) == {"rules"} else "history"
    if low < scores.min_recall < high:
        said.append(
            "This run is too small for its floor: true recall could lie on either side of "
            f"{percent(scores.min_recall)}. "
            f"Use a larger suite: plan --source {source}, with --last for more commits."
        )
    if scores.recall >= CEILING and scores.total > 1:
        said.append(
            f"Recall is near 100%, so these plants cannot tell good reviewers apart.{harder_plants(scores)}"
        )
    return said
