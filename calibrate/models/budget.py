"""What a run has spent on reviews and on our own calls, and what `--max-cost` still lets it start."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean

from calibrate.errors import CalibrationError
from calibrate.schema.review import Review, ReviewKey
from calibrate.schema.stored import Spending
from calibrate.store.runs import StoredRun
from calibrate.system.listener import Listener
from calibrate.system.pool import pause
from calibrate.system.text import count, dollars

REVIEW = "review"
"""The other kinds of work are the calls of each role."""
_POLL_SECONDS, _ROUNDING = 0.01, 1e-9


class OverBudget(CalibrationError):
    """Never a failure of the model that was to be asked."""


class Budget:
    """It limits nothing until `covering` a stored run, since only that can be resumed."""

    def __init__(self, limit: float | None = None, listener: Listener | None = None) -> None:
        self.limit, self._listener = limit, listener or Listener()
        self._lock = threading.RLock()
        self._is_open = self._has_stopped = False
        self._reviews: dict[ReviewKey, float] = {}
        self._readings: dict[ReviewKey, float] = {}
        self._calls: dict[str, list[float]] = defaultdict(list)
        self._running, self._unpriced = Counter[str](), Counter[str]()
        self._priceless: set[str] = set()
        self._earlier = Spending()
        self._answers: dict[str, list[str]] = defaultdict(list)
        self._unused: dict[str, list[str]] = {}

    @property
    def own_dollars(self) -> float:
        with self._lock:
            return self._earlier.dollars + sum(map(sum, self._calls.values()))

    @property
    def spent(self) -> float:
        """An attempt that ended with no price, as in a time-out, counts as an average review."""
        with self._lock:
            known = self._reviews.values()
            guessed = self._guessed and self._guessed * fmean(known)
            return self.own_dollars + sum(self._readings.values()) + sum(known) + guessed

    @property
    def _guessed(self) -> int:
        return self._unpriced[REVIEW] if self._reviews else 0

    @contextmanager
    def covering(self, run: StoredRun) -> Iterator[None]:
        """Takes over what the run spent before it was resumed, and leaves the same for the next time."""
        self._earlier, self._is_open = run.spending(), True
        self._unpriced[REVIEW] += self._earlier.unpriced_attempts
        self._unused = {key: list(texts) for key, texts in self._earlier.answers.items()}
        try:
            yield
        finally:
            # After any other end, the answers may be those of a judge that failed its controls.
            answers = {**self._earlier.answers, **self._answers} if self._has_stopped else {}
            left = Spending(dollars=self.own_dollars, unpriced_attempts=self._guessed, answers=answers)
            if left != self._earlier:
                run.save_spending(left)

    @contextmanager
    def starting(self, kind: str) -> Iterator[None]:
        """Waits while the work under way may use up the room. Raises `OverBudget` once there is too little."""
        while not self._enter(kind):
            pause(_POLL_SECONDS)
        try:
            yield
        finally:
            with self._lock:
                self._running[kind] -= 1

    def _enter(self, kind: str) -> bool:
        with self._lock:
            if self._is_open and self.limit is not None and not self._has_room(kind, self.limit - self.spent):
                if self._running.total():
                    return False
                self._has_stopped = True
                raise self.stop(f"the {kind}'s calls to finish")
            self._running[kind] += 1
            return True

    def _has_room(self, kind: str, room: float) -> bool:
        if self._has_stopped:
            return False
        if not (seen := self._seen(kind)):
            # The first one goes alone, to learn the price. Where there is none, nothing can be held back.
            return kind in self._priceless or (room > 0 and not self._running[kind])
        if running := self._running[kind]:
            # Side by side, several surprises add up. Caution here costs only time, since the last ones go alone.
            return (running + 1) * seen[-1] * (1 + 4 / len(seen)) <= room
        return seen[len(seen) * 9 // 10] <= room + _ROUNDING

    def _seen(self, kind: str) -> list[float]:
        if kind != REVIEW:
            return sorted(self._calls[kind])
        priced = (key for key, reading in self._readings.items() if reading or key in self._reviews)
        return sorted(self._reviews.get(key, 0) + self._readings[key] for key in priced)

    def stop(self, left: str) -> OverBudget:
        unpriced = self._guessed
        guess = f" That counts {count(unpriced, 'attempt')} with no price at the average." if unpriced else ""
        return OverBudget(
            "cost-limit",
            f"Stopped at {dollars(self.spent)} with {left}, since more would likely pass --max-cost "
            f"{self.limit:g}.{guess} To go on, resume with a higher --max-cost.",
        )

    def count_review(self, review: Review) -> None:
        """With all of its attempts so far, and its reading."""
        with self._lock:
            self._readings[review.key] = review.reader_usage.cost_usd or 0
            if review.usage.cost_usd is not None:
                self._reviews[review.key] = review.usage.cost_usd

    def count_attempt(self, attempt: Review) -> None:
        """One that failed does not show that the reviewer gives no price. With no time, it was never started."""
        if attempt.usage.cost_usd is None and attempt.seconds:
            with self._lock:
                self._unpriced[REVIEW] += 1
        if attempt.usage.cost_usd is None and not attempt.error:
            self.expect_no_price(REVIEW)

    def expect_no_price(self, kind: str) -> None:
        self._priceless.add(kind)

    @property
    def knows_reviews(self) -> bool:
        return bool(self._reviews)

    def count_call(self, kind: str, cost: float | None) -> None:
        with self._lock:
            if cost is None:
                self._unpriced[kind] += 1
                self._priceless.add(kind)
            else:
                self._calls[kind].append(cost)
        if cost is None and self.limit is not None:
            self._listener.warn(f"The {kind}'s price is not known, so --max-cost leaves its calls out.")

    def keep_answer(self, key: str, text: str) -> None:
        with self._lock:
            self._answers[key].append(text)

    def paid_answer(self, key: str) -> str | None:
        """One from before the limit stopped the run. Each serves once, so that a second chance is a new answer."""
        with self._lock:
            return self._unused[key].pop(0) if self._unused.get(key) else None

    def account(self) -> str:
        """Of our own calls, for a command that makes no report. Empty if there were none."""
        priced, unpriced = sum(map(len, self._calls.values())), self._unpriced.total()
        price = "an unknown price" if unpriced else f"an estimated {dollars(self.own_dollars)}"
        return f"Made {count(priced + unpriced, 'model call')}, for {price}." if priced + unpriced else ""
