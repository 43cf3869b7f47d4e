"""Holds the scores against their floors."""

from collections.abc import Iterator, Sequence

from calibrate.errors import CalibrationError
from calibrate.schema.gate import Gate, GateResult, Metric
from calibrate.schema.review import Review
from calibrate.scoring.checked import unchecked_in
from calibrate.scoring.rates import Rate, in_category, precision, recall
from calibrate.scoring.score import Assumption, Scored, score
from calibrate.settings.options import GateOptions


def overall(gates: Sequence[Gate]) -> GateResult:
    results = {gate.result for gate in gates}
    return "fail" if "fail" in results else "inconclusive" if "inconclusive" in results else "pass"


def evaluate(
    reviews: Sequence[Review],
    options: GateOptions,
    *,
    lower_bound: bool,
    unknown: bool | None = None,
    was_assessed: bool = False,
) -> list[Gate]:
    """`lower_bound` says that the judge accepts only proof, so the truth may be as high as location gives."""
    least = [score(review, Assumption(unknown)) for review in reviews]
    most = [score(review, Assumption(unknown, True)) for review in reviews] if lower_bound else least
    planted = sorted({plant.category for review in reviews for plant in review.plants})
    if unplanted := [name for name in options.named_categories if name not in planted]:
        raise CalibrationError(
            "usage",
            f"This run has no `{unplanted[0]}` plant to gate on. Its categories are: {', '.join(planted)}.",
        )
    gates = []
    for metric, category, floor in _floors(options, planted):
        basis = options.precision_basis if metric == "precision" else None
        low, high = (
            precision(scored, category, basis, unchecked) if basis else recall(scored, in_category(category))
            for scored, unchecked in ((least, False), (most, True))
        )
        span = _span(low, high, options.confidence)
        result: GateResult = (
            "fail" if span is None or span[1] < floor else "pass" if span[0] >= floor else "inconclusive"
        )
        name = f"{category} {metric}" if category else metric
        gates.append(
            Gate(
                name=name,
                metric=metric,
                category=category,
                floor=floor,
                value=precision(least, category, basis).value if basis and was_assessed else low.value,
                range=span,
                result=result,
                basis=basis,
                only_unchecked=bool(basis) and result != "pass" and _could_pass(least, category, floor),
            )
        )
    return gates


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
