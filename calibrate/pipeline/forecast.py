"""`--dry-run`: what a run will cost and take, by this reviewer's earlier runs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from calibrate.analysis.extrapolate import Guess, amount_for
from calibrate.analysis.paired import groups_needed, smallest_drop
from calibrate.models.model import Model
from calibrate.pipeline import own_calls
from calibrate.pipeline.batch import review_keys
from calibrate.pipeline.context import Context
from calibrate.pipeline.diff_size import diff_size
from calibrate.pipeline.experience import Experience, experience_of
from calibrate.pipeline.grading import Grader
from calibrate.pipeline.review import ReviewStage
from calibrate.schema.forecast import Forecast, Outlay
from calibrate.schema.judging import ModelUsage
from calibrate.schema.review import Review, ReviewKey
from calibrate.scoring.clusters import group_sizes
from calibrate.system.pool import cores
from calibrate.system.text import count

LEAST_REVIEWS, TRIAL_REVIEWS = 5, 8
_NOTHING = Guess.exactly(0)


@dataclass(frozen=True)
class _Part:
    dollars: Guess | None = None
    seconds: Guess | None = None
    reason: str | None = None

    def plus(self, other: "_Part") -> "_Part":
        return _Part(
            self.dollars and other.dollars and self.dollars.plus(other.dollars),
            self.seconds and other.seconds and self.seconds.plus(other.seconds),
            self.reason or other.reason,
        )

    @property
    def outlay(self) -> Outlay:
        dollars, seconds = self.dollars, self.seconds
        return Outlay(
            dollars=(round(dollars.low, 6), round(dollars.high, 6)) if dollars else None,
            minutes=(round(seconds.low / 60, 4), round(seconds.high / 60, 4)) if seconds else None,
            reason=self.reason,
        )


def forecast(context: Context, reviewing: ReviewStage, grader: Grader, started: float) -> Forecast:
    """Also builds the first checkout, which tries `--copy` and `--setup-cmd`."""
    options, suite, setting = context.options, reviewing.plan.suite, reviewing.plan.setting
    done = context.store.new_run(setting.run_id).reviews()
    every, finished = review_keys(suite, setting), {review.key for review in done if not review.error}
    keys = [key for key in every if key not in finished]
    reviewing.reviewer.check_ready()
    prepared = time.monotonic()
    if keys and not options.in_place:
        reviewing.rehearse(keys[0])
    checkout = time.monotonic() - prepared

    past = experience_of(setting, context.store)
    seen = [review for review in past.reviews if not review.error]
    load, judge, assessor = _load(every, grader.cases, past), grader.judging.judge, grader.assessor
    is_known = len(seen) >= LEAST_REVIEWS
    reports = past.reports if sum(len(each.reviews) for each in past.reports) >= LEAST_REVIEWS else []
    judged = own_calls.judge_calls(load, reports) if judge.reads_findings else _NOTHING
    assessed = own_calls.assessor_calls(load, reports, assessor) if assessor else _NOTHING

    had = count(len(seen), "finished review")
    reviewer = reading = _Part(
        reason=f"This reviewer has {had} on record, and a forecast needs {LEAST_REVIEWS}."
    )
    if is_known:
        cases = {key.case: suite.cases[key.case] for key in keys}
        size = {n: diff_size(context.changes.of(c), c, options.hide_tests) for n, c in cases.items()}
        sizes = [size[key.case] for key in keys]
        reviewer = _reviewing(past.reviews, sizes, options.jobs, checkout)
        reading = _reading(seen, sizes, reviewing.reader.model, options.jobs)
    elif reviewing.reader.model is None:
        reading = _Part(_NOTHING, _NOTHING)
    assessors = [report.assessor.usage for report in reports if report.assessor]
    own = reduce(
        _Part.plus,
        [
            _asking("judge", judged, [report.judge_usage for report in reports], judge.model, judge.jobs),
            _asking(
                "assessor", assessed, assessors, assessor.model if assessor else None, options.judge_jobs
            ),
            reading,
        ],
    )
    # Planning again finds its proofs and labels in the cache.
    start = _Part(_NOTHING, Guess(0, 1, 2).times(Guess.exactly(prepared - started)))
    groups = group_sizes(suite, options.min_bug_severity)
    needed = groups_needed(groups, 0.1)
    return Forecast(
        **dict(reviewer.plus(own).plus(start).outlay),
        reviews=len(keys),
        plants=len(suite.plants),
        commits=len({case.commit for case in suite.cases}),
        judge=judge.info,
        judge_calls=round(judged.likely) if judged else own_calls.judge_calls_unseen(load),
        judge_calls_range=own_calls.whole_numbers(judged),
        assessor_calls=(round(assessed.likely) if assessed else own_calls.assessor_controls(load))
        if assessor
        else None,
        assessor_calls_range=own_calls.whole_numbers(assessed) if assessor else None,
        reviewer=reviewer.outlay,
        own_calls=own.outlay,
        earlier_reviews=len(seen),
        trial=None if reviewer.seconds and own.seconds else _trial(len(every), options.shard),
        smallest_drop=smallest_drop(groups),
        reviews_for_ten_points=needed and round(needed * len(suite.cases) / len(groups)),
    )


def _load(keys: Sequence[ReviewKey], cases: Sequence[Review], past: Experience) -> own_calls.Load:
    def shown(review: Review) -> tuple[str, ...]:
        return review.commit, *(plant.id for plant in review.plants)

    judged = {review.commit for report in past.reports for review in report.reviews}
    asked = {shown(review) for review in past.reviews if review.commit in judged}
    planted = [key.case for key in keys if not key.baseline]
    return own_calls.Load(
        [cases[number] for number in planted],
        [cases[number] for number in sorted(set(planted)) if shown(cases[number]) not in asked],
        len({plant.id for case in cases for plant in case.plants}),
    )


def _reviewing(earlier: Sequence[Review], sizes: Sequence[int], jobs: int, checkout: float) -> _Part:
    """Failed attempts take time and money too. Only the last attempt's time is on record."""
    tried = [review for review in earlier if review.seconds or not review.error]
    seconds = amount_for([(r.diff_lines, r.seconds * r.attempts) for r in tried], sizes, jobs)
    # One checkout was timed, with what is done only for the first. They share this machine's cores.
    each = Guess(0.25 / jobs, 1 / jobs, 2 / min(jobs, cores())).times(Guess.exactly(checkout * len(sizes)))
    if any(review.usage.cost_usd is None and not review.error for review in tried):
        reason = "The reviewer reports no cost, nor tokens of a model with a known price."
        return _Part(None, seconds.plus(each), reason)
    costs = [(r.diff_lines, r.usage.cost_usd) for r in tried if r.usage.cost_usd is not None]
    return _Part(amount_for(costs, sizes), seconds.plus(each))


def _reading(seen: Sequence[Review], sizes: Sequence[int], reader: Model | None, jobs: int) -> _Part:
    dollars = own_calls.reader_dollars(seen, sizes, reader)
    times = [(review.diff_lines, review.reader_seconds) for review in seen]
    return _Part(
        dollars, amount_for(times, sizes, jobs), None if dollars else "The reader's price is not known."
    )


def _asking(
    role: str, calls: Guess | None, usages: Sequence[ModelUsage], model: Model | None, jobs: int
) -> _Part:
    if calls == _NOTHING:
        return _Part(_NOTHING, _NOTHING)
    if not calls or not (seconds := own_calls.seconds_for(calls, usages, jobs)):
        return _Part(reason=f"Too few of this reviewer's findings have been before a model as the {role}.")
    dollars = own_calls.dollars_for(calls, usages, model)
    return _Part(dollars, seconds, None if dollars else f"The {role}'s price is not known.")


def _trial(reviews: int, shard: str | None) -> str | None:
    """A shard spreads over the suite, and `merge` can use its reviews. None where the run is that small itself."""
    parts = reviews // TRIAL_REVIEWS
    return f"--shard 1/{parts * int((shard or '1/1').partition('/')[2])}" if parts > 1 else None
