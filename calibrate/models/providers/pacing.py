"""Waits out a provider's rate limit, and makes fewer calls at once after it."""

import math
import threading
import time
from collections.abc import Callable

from calibrate.models.providers.limits import RateLimited
from calibrate.system.pool import pause
from judges.chat import Answer, Chat, NoAnswer, Question

MOST_WAITS, MOST_SECONDS = 8, 600
"""For one call."""
_LONGEST_GUESS, _POLL_SECONDS = 60, 0.02


class PacedChat:
    """All threads wait together. Each wait halves the calls at once, and answers slowly raise them again."""

    def __init__(self, chat: Chat, name: str, note: Callable[[str], None]) -> None:
        self._chat, self._name, self._note = chat, name, note
        self._lock = threading.Lock()
        self._held_until, self._at_once = 0.0, math.inf
        self._running = self._answered = 0

    def __call__(self, question: Question, /) -> Answer:
        answered, waits = self._answered, list[float]()
        while True:
            self._await_turn()
            try:
                answer = self._chat(question)
            except RateLimited as limit:
                waits.append(limit.wait or min(2 ** (len(waits) + 1), _LONGEST_GUESS))
                if len(waits) > MOST_WAITS or sum(waits) > MOST_SECONDS:
                    said = str(limit)
                    break
                self._hold(waits[-1])
            else:
                with self._lock:
                    self._answered += 1
                    self._at_once += 1 / self._at_once
                return answer
            finally:
                with self._lock:
                    self._running -= 1
        # If no other call got through either, each that follows would wait as long in vain.
        raise NoAnswer(
            f"A limit outlasts {MOST_WAITS} waits or {MOST_SECONDS} s, so try later. {said}",
            fatal=self._answered == answered,
        )

    def _await_turn(self) -> None:
        while True:
            with self._lock:
                left = self._held_until - time.monotonic()
                if left <= 0 and self._running + 1 <= self._at_once:
                    self._running += 1
                    return
            pause(max(left, _POLL_SECONDS))

    def _hold(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            is_news = self._held_until <= now  # Calls that were under way meet the same limit.
            self._held_until = max(self._held_until, now + seconds)
            if is_news:
                self._at_once = max(1, self._running // 2)
        if is_news and seconds >= 1:
            self._note(
                f"{self._name} is rate limited. Waiting {seconds:.0f} s, then making fewer calls at once."
            )
