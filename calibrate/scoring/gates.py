"""Holds the scores against their limits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil, inf

from calibrate.errors import CalibrationError
from calibrate.schema.gate import Gate, GateResult, Metric
from calibrate.schema.judging import Judging
from calibrate.schema.review import Review
from calibrate.scoring.checked import unchecked_in
from calibrate.scoring.comment_cap import was_cut_short
from calibrate.scoring.noise import RunNoise
from calibrate.scoring.rates import Rate, in_category, precision, recall
from calibrate.scoring.score import Assumption, Scored, score
from calibrate.settings.options import GateOptions


def overall(gates: Sequence[Gate]) -> GateResult:
    results = {gate.result for gate in gates}
    return "fail" if "fail" in results else "inconclusive" if "inconclusive" in results else "pass"


def evaluate(
    reviews: Sequence[Review],
    options: GateOptions,
    judging: Judging,
    unknown: bool | None = None,
    cap: int | None = None,
) -> list[Gate]:
    """`cap` is the number of findings at which the reviewer stops."""
    least = [score(review, Assumption(unknown)) for review in reviews]
    # Where the judge accepts only proof, the truth may be as high as location gives.
    is_bound = judging.recall_is_lower_bound
    most = [score(review, Assumption(unknown, True)) for review in reviews] if is_bound else least
    uncapped = [
        replace(each, statuses=dict.fromkeys(each.statuses, "caught"))
        if cap and was_cut_short(each.review, cap)
        else each
        for each in most
    ]
    planted = sorted({plant.category for review in reviews for plant in review.plants if not plant.optional})
    if unplanted := [name for name in options.named_categories if name not in planted]:
        raise CalibrationError(
            "usage",
            f"This run has no `{unplanted[0]}` plant to gate on. Those that count are: {', '.join(planted)}.",
        )
    gates = []
    for metric, category, floor in _floors(options, planted):
        basis = options.precision_basis if metric == "precision" else None
        low, high = (
            precision(scored, category, basis, unchecked) if basis else recall(scored, in_category(category))
            for scored, unchecked in ((least, False), (most if basis else uncapped, True))
        )
        span = _span(low, high, options.confidence)
        worst, best = span or (0, 0)
        result: GateResult = "fail" if best < floor else "pass" if worst >= floor else "inconclusive"
        is_thin = metric == "recall" and result == "pass" and low.size < bugs_needed(floor)
        name = f"{category} {metric}" if category else metric
        gates.append(
            Gate(
                name=name,
                metric=metric,
                category=category,
                floor=floor,
                value=precision(least, category, basis).value
                if basis and judging.was_assessed
                else low.value,
                range=span,
                result="inconclusive" if is_thin else result,
                comment_cap=cap if metric == "recall" and result == "inconclusive" else None,
                bugs_needed=bugs_needed(floor) if is_thin else None,
                basis=basis,
                only_unchecked=bool(basis) and result != "pass" and _could_pass(least, category, floor),
            )
        )
    noise = RunNoise.of_reviews(reviews, judging.by_location).assuming(unknown)
    return [*gates, noise_gate(noise, options.max_noise, options.confidence)]


def bugs_needed(floor: float) -> int:
    """The least n with n / (n + 1) at or above the floor. A floor of 1 means "miss none", and needs only one."""
    exact = Fraction(str(floor))
    return 1 if floor == 1 else ceil(exact / (1 - exact))


def noise_gate(noise: RunNoise, ceiling: float, confidence: float | None) -> Gate:
    seen = noise.per_review
    span = noise.interval(confidence) if confidence and seen else seen
    low, high = span or (0, inf)
    return Gate(
        name="noise",
        metric="noise",
        ceiling=ceiling,
        value=seen[0] if seen and seen[0] == seen[1] else None,
        range=span,
        result="fail" if low > ceiling else "pass" if high <= ceiling else "inconclusive",
        only_unchecked=seen is not None and seen[0] <= ceiling < seen[1],
    )


def precision_floor(options: GateOptions) -> float | None:
    """Findings that locate no plant belong to no category, so `*` alone would let them cost nothing."""
    return options.min_category_precision.get("*") if options.min_precision is None else options.min_precision


def _floors(options: GateOptions, planted: Sequence[str]) -> Iterator[tuple[Metric, str | None, float]]:
    yield "recall", None, options.min_recall
    if (floor := precision_floor(options)) is not None:
        yield "precision", None, floor
    by_metric: dict[Metric, dict[str, float]] = {
        "recall": options.min_category_recall,
        "precision": options.min_category_precision,
    }
    for metric, floors in by_metric.items():
        for category in sorted({*planted, *floors} - {"*"}):
            if (floor := floors.get(category, floors.get("*"))) is not None:
                yield metric, category, floor


def _span(low: Rate, high: Rate, confidence: float | None) -> tuple[float, float] | None:
    if low.value is None or high.value is None:
        return None
    ends = (
        [end for rate in (low, high) for end in rate.interval(confidence) or ()]
        if confidence
        else [low.value, high.value]
    )
    return min(ends), max(ends)


def _could_pass(scored: Sequence[Scored], category: str | None, floor: float) -> bool:
    best = precision(scored, category, "assessed", True).value
    return bool(unchecked_in(scored, category)) and best is not None and best >= floor
