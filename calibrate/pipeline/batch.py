"""Runs a suite's reviews side by side, storing each as it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from calibrate.errors import CalibrationError
from calibrate.models.budget import REVIEW, OverBudget
from calibrate.pipeline.review import ReviewStage
from calibrate.schema.review import Review, ReviewKey
from calibrate.schema.run_info import RunInfo
from calibrate.schema.suite import Suite
from calibrate.scoring.figures import total_usage
from calibrate.settings.options import BatchOptions
from calibrate.store.runs import StoredRun
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from calibrate.system.text import clip, count

# This many equal failures and no success mean a broken command, not hard cases.
MOST_EQUAL_FAILURES = 5
_TOLD = {"case", "repeat", "baseline", "commit", "error", "seconds", "usage"}


def review_keys(suite: Suite, setting: RunInfo) -> list[ReviewKey]:
    """The reviews that this run, or this shard of it, has to make."""
    keys = [
        ReviewKey(case, repeat, False)
        for repeat in range(setting.repeats)
        for case in range(len(suite.cases))
    ]
    if setting.baseline:
        # A past bug is part of its commit, which so has no unplanted version.
        planted = [(index, case) for index, case in enumerate(suite.cases) if not case.in_commit]
        first_case = {case.commit: index for index, case in reversed(planted)}
        keys += [ReviewKey(index, 0, True) for index in sorted(first_case.values())]
    return keys[setting.shard.index - 1 :: setting.shard.count] if setting.shard else keys


@dataclass(frozen=True)
class Batch:
    reviewing: ReviewStage
    run: StoredRun
    options: BatchOptions
    listener: Listener
    _tried: set[ReviewKey] = field(default_factory=set)

    def review(self, keys: Sequence[ReviewKey]) -> list[Review]:
        """May be called again with other keys. A review that failed in an earlier call stays failed."""
        options, listener, budget = self.options, self.listener, self.reviewing.budget
        every = review_keys(self.reviewing.plan.suite, self.reviewing.plan.setting)
        done = {review.key: self.reviewing.read_alike(review, self.run) for review in self.run.reviews()}
        for review in done.values():
            budget.count_review(review)
        if self.reviewing.reviewer.is_remote:
            budget.expect_no_price(REVIEW)
        if options.resume and not self._tried:
            finished = sum(review.error is None for review in done.values())
            listener.note(f"Resuming with {finished} of {count(len(every), 'review')} done.")
        waiting = [key for key in keys if key not in done or (done[key].error and key not in self._tried)]
        failed_before = {key: done.pop(key) for key in waiting if key in done}
        self._tried.update(keys)
        skipped: list[ReviewKey] = []

        def work(key: ReviewKey) -> None:
            if options.resume and (
                read := self.reviewing.from_stored_output(key, self.run, failed_before.get(key))
            ):
                done[key] = self._kept(read)
                return
            try:
                done[key] = review = self._attempted(key, failed_before.get(key))
            except OverBudget:
                skipped.append(key)
                return
            listener.event("review", **review.model_dump(mode="json", include=_TOLD))
            errors = [
                each.error and ("unreadable" if each.output == "unreadable" else each.error)
                for each in list(done.values())
            ]
            if review.error and len(errors) >= MOST_EQUAL_FAILURES and len(set(errors)) == 1:
                raise CalibrationError(
                    "reviewer-failed", f"The first {len(errors)} reviews all failed alike. {review.error}"
                )
            for warning in review.warnings:
                listener.warn(warning)

        with listener.progress("Reviewing", len(waiting)) as advance:
            parallel(work, waiting, options.jobs, advance)
        if skipped:
            raise budget.stop(f"{count(len(set(every) - done.keys()), 'review')} to go")
        if options.max_cost is not None and keys and not budget.knows_reviews:
            listener.warn(
                "The reviewer reports no cost, nor tokens of a model with a known price, so --max-cost had no effect "
                "on its reviews."
            )
        if all(key in done and not done[key].error for key in every):
            self.run.forget_unfinished()
        return [done[key] for key in keys]

    def _attempted(self, key: ReviewKey, earlier: Review | None) -> Review:
        review = self._attempt(key, earlier)
        if review.error and self.reviewing.plan.is_lone_review:
            raise CalibrationError("reviewer-failed", review.error)
        # Output that could not be read may well be a review. It is kept, and is not paid for again unasked.
        how = "could not be read" if review.output == "unreadable" else "failed"
        if review.error and not (review.output == "unreadable" or self.reviewing.reviewer.is_remote):
            review, how = self._attempt(key, review), "failed twice"
        if review.error:
            self.listener.warn(f"A review of {review.commit[:12]} {how}: {clip(review.error, 500)}")
        return review

    def _attempt(self, key: ReviewKey, earlier: Review | None) -> Review:
        with self.reviewing.budget.starting(REVIEW):
            review = self.reviewing.review(key, self.run)
            self.reviewing.budget.count_attempt(review)
            paid = [*filter(None, [earlier]), review]
            totals = {
                "usage": total_usage(each.usage for each in paid),
                "reader_usage": total_usage(each.reader_usage for each in paid),
                "attempts": sum(each.attempts for each in paid),
            }
            return self._kept(review.model_copy(update=totals))

    def _kept(self, review: Review) -> Review:
        self.run.save_review(review)
        self.reviewing.budget.count_review(review)
        return review
