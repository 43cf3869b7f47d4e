"""A forecast of the calls that the judge, the assessor and the reader will make."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from calibrate.analysis.extrapolate import Guess, amount_for, count_for
from calibrate.judging.assessment import CONTROL_PLANTS, open_findings
from calibrate.judging.assessor import Assessor
from calibrate.judging.controls import control_calls
from calibrate.judging.second_look import MOST_FOR_A_BUG
from calibrate.models.model import Model
from calibrate.schema.judging import ModelUsage
from calibrate.schema.report import Report
from calibrate.schema.review import Review
from calibrate.scoring.report import reviews_of
from judges.chat import Tokens

# How far a call's mean price, and its time, may be from those of earlier runs, which showed other code.
_PRICE, _TIME = Guess(0.7, 1, 1.4), Guess(0.5, 1, 2)
# A wrong answer to a control is asked for again.
_SECOND_CHANCES = Guess(1, 1, 1.25)


@dataclass(frozen=True)
class Load:
    """The reviews that will be judged, with no findings yet."""

    reviews: Sequence[Review]
    new: Sequence[Review]
    """Those that ask something new even if the reviewer repeats itself word for word."""
    plants: int
    """Of the suite."""


def judge_calls_unseen(load: Load) -> int:
    """For a reviewer that says little: a finding at each plant, and a second look at each past bug."""
    pairs = sum(1 + MOST_FOR_A_BUG * plant.in_commit for review in load.reviews for plant in review.plants)
    return pairs + control_calls(load.plants)


def judge_calls(load: Load, reports: Sequence[Report]) -> Guess | None:
    pairs, later = list[tuple[int, float]](), list[tuple[int, float]]()
    for report in reports:
        reviews = _finished(report)
        own = [
            (len(r.plants), sum(len(f.verdicts) + len(f.rejected_afar) for f in r.findings)) for r in reviews
        ]
        # Only the judge's count shows the pairs with later fixes.
        controls = sum(each.plants + each.slips for each in report.controls if each.judge == "configured")
        rest = report.judge_usage.calls + report.judge_usage.cached - controls - sum(n for _, n in own)
        pairs += own
        later += [(1, max(rest, 0) / len(reviews)) for _ in reviews]
    if not any(plants for plants, _ in pairs):
        return None

    def asked(reviews: Sequence[Review]) -> Guess:
        # They gather in the few reviews whose code was fixed often, so a small run says little of them.
        afar = count_for(later, len(reviews)).times(Guess(0.5, 1, 1.5))
        return count_for(pairs, sum(len(review.plants) for review in reviews)).plus(afar)

    calls = asked(load.reviews)._replace(low=asked(load.new).low)
    return _with_controls(calls, control_calls(load.plants))


def assessor_controls(load: Load) -> int:
    return 2 * min(load.plants, CONTROL_PLANTS)


def assessor_calls(load: Load, reports: Sequence[Report], assessor: Assessor) -> Guess | None:
    seen = [(1, len(open_findings([review]))) for report in reports for review in _finished(report)]
    if not seen:
        return None
    most, least = (
        Guess(*(assessor.sample_size(round(each), len(part)) for each in count_for(seen, len(part))))
        for part in (load.reviews, load.new)
    )
    # A part of the run has no least sample of its own.
    low = min(least.low, most.low * len(load.new) / max(len(load.reviews), 1))
    return _with_controls(most._replace(low=low), assessor_controls(load))


def _with_controls(calls: Guess, controls: int) -> Guess:
    """With nothing to ask, no control is asked either."""
    return calls.plus(_SECOND_CHANCES.times(Guess(controls * (calls.likely > 0), controls, controls)))


def _finished(report: Report) -> list[Review]:
    return [review for review in reviews_of(report) if not (review.error or review.baseline)]


def dollars_for(calls: Guess, usages: Sequence[ModelUsage], model: Model | None) -> Guess | None:
    """Earlier calls' tokens at this model's prices, so that another judge needs no new trial."""
    counted = [usage for usage in usages if usage.input_tokens]
    sums = (
        Tokens(each.input_tokens, each.output_tokens, each.cache_read_tokens, each.cache_write_tokens)
        for each in counted
    )
    whole = model.chat.price(sum(sums, Tokens()), is_one_call=False) if model else None
    if whole is None:
        return None
    return calls.times(_PRICE).times(Guess.exactly(whole / sum(usage.calls for usage in counted)))


def seconds_for(calls: Guess, usages: Sequence[ModelUsage], jobs: int) -> Guess | None:
    """At least the calls side by side. At most the pace of earlier runs, which also looked code up."""
    if not (made := sum(usage.calls for usage in usages)):
        return None
    whole = sum(usage.seconds for usage in usages if usage.calls) / made
    waiting = sum(usage.call_seconds for usage in usages) / made / jobs
    return calls.times(_TIME).times(Guess(min(waiting, whole), whole, max(waiting, whole)))


def reader_dollars(seen: Sequence[Review], sizes: Sequence[int], reader: Model | None) -> Guess | None:
    if reader is None or not any(review.reader for review in seen):
        return Guess.exactly(0)
    tokens = [Tokens(r.reader_usage.input_tokens or 0, r.reader_usage.output_tokens or 0) for r in seen]
    if reader.chat.price(sum(tokens, Tokens()), is_one_call=False) is None:
        return None
    costs = [(r.diff_lines, reader.chat.price(each) or 0) for r, each in zip(seen, tokens, strict=True)]
    return amount_for(costs, sizes)


def whole_numbers(calls: Guess | None) -> tuple[int, int] | None:
    return (int(calls.low), ceil(calls.high)) if calls else None
