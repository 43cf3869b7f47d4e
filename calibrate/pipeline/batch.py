"""Runs a suite's reviews side by side, storing each as it ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from calibrate.errors import CalibrationError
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

    def review(self, keys: Sequence[ReviewKey]) -> list[Review]:
        options, listener = self.options, self.listener
        done = {review.key: self.reviewing.read_alike(review, self.run) for review in self.run.reviews()}
        waiting = [key for key in keys if key not in done or done[key].error is not None]
        failed_before = {key: done.pop(key) for key in waiting if key in done}
        if options.resume:
            listener.note(f"Resuming with {len(keys) - len(waiting)} of {count(len(keys), 'review')} done.")
        skipped: list[ReviewKey] = []

        def spent() -> float | None:
            return total_usage(review.usage for review in {**failed_before, **done}.values()).cost_usd

        def work(key: ReviewKey) -> None:
            if options.resume and (
                read := self.reviewing.from_stored_output(key, self.run, failed_before.get(key))
            ):
                done[key] = read
                self.run.save_review(read)
                return
            if options.max_cost is not None and (spent() or 0) >= options.max_cost:
                skipped.append(key)
                return
            done[key] = review = self._attempted(key, failed_before.get(key), spent() or 0)
            self.run.save_review(review)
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
            raise CalibrationError(
                "cost-limit",
                f"Stopped at ${spent():.2f} with {count(len(skipped), 'review')} to go, as "
                "--max-cost asks. To go on, resume with a higher --max-cost.",
            )
        if options.max_cost is not None and keys and spent() is None:
            listener.warn("The reviewer reports no cost, so --max-cost had no effect.")
        if not any(review.error for review in done.values()):
            self.run.forget_unfinished()
        return [done[key] for key in keys]

    def _attempted(self, key: ReviewKey, earlier: Review | None, spent: float) -> Review:
        attempts = [self.reviewing.review(key, self.run)]
        if attempts[0].error and self.reviewing.plan.is_lone_review:
            self.run.save_review(attempts[0])
            raise CalibrationError("reviewer-failed", attempts[0].error)
        # Output that could not be read may well be a review. It is kept, and is not paid for again unasked.
        is_unreadable = attempts[0].output == "unreadable"
        is_spent = spent + (attempts[0].usage.cost_usd or 0) >= (self.options.max_cost or inf)
        if attempts[0].error and not (is_unreadable or is_spent or self.reviewing.reviewer.is_remote):
            attempts.append(self.reviewing.review(key, self.run))
        last, paid = attempts[-1], [*filter(None, [earlier]), *attempts]
        if last.error:
            how = "failed twice" if attempts[1:] else "could not be read" if is_unreadable else "failed"
            self.listener.warn(f"A review of {last.commit[:12]} {how}: {clip(last.error, 500)}")
        usage = total_usage(each.usage for each in paid)
        return last.model_copy(update={"usage": usage, "attempts": sum(each.attempts for each in paid)})
