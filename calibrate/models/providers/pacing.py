"""Waits out a provider's rate limit, and makes fewer calls at once after it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from calibrate.models.providers.limits import RateLimited
from calibrate.models.providers.pace import Pace
from calibrate.system.pool import pause
from judges.chat import Answer, Chat, NoAnswer, Question

MOST_WAITS, MOST_SECONDS = 8, 600
"""With no answer to any call between them. A call that only loses the race for an allowance never gives up."""
_LONGEST_GUESS, _POLL_SECONDS = 60, 0.05


class PacedChat:
    """All calls wait together. Each wait halves the calls at once, and answers slowly raise them again."""

    def __init__(self, chat: Chat, name: str, note: Callable[[str], None], pace: Pace) -> None:
        self._chat, self._name, self._note, self._pace = chat, name, note, pace

    def __call__(self, question: Question, /) -> Answer:
        while True:
            with self._turn() as started:
                try:
                    answer = self._chat(question)
                except RateLimited as limit:
                    if self._hold(limit, started):
                        continue
                    said = str(limit)
                    break
            with self._pace.changed() as traffic:
                traffic.waits = []
                traffic.at_once = traffic.at_once and traffic.at_once + 1 / traffic.at_once
            return answer
        raise NoAnswer(
            f"A limit outlasts {MOST_WAITS} waits or {MOST_SECONDS} s, so try later. {said}", fatal=True
        )

    @contextmanager
    def _turn(self) -> Iterator[float]:
        pace = self._pace
        with pace.changed() as traffic:
            traffic.queued.append(pace.caller)
        place = "queued"
        try:
            while place == "queued":
                while not (seen := pace.read()).has_room(now := time.monotonic()):
                    pause(max(seen.held_until - now, _POLL_SECONDS))
                with pace.changed() as traffic:
                    if traffic.has_room(now := time.monotonic()):
                        traffic.queued.remove(pace.caller)
                        traffic.running.append(pace.caller)
                        place = "running"
            yield now
        finally:
            with pace.changed() as traffic:
                (traffic.queued if place == "queued" else traffic.running).remove(pace.caller)

    def _hold(self, limit: RateLimited, started: float) -> bool:
        """Makes all calls wait, unless the bound is reached."""
        with self._pace.changed() as traffic:
            is_news = traffic.held_until <= started  # Calls that were under way meet the same limit.
            earlier = traffic.waits if is_news else traffic.waits[:-1]
            seconds = limit.wait or min(2 ** (len(earlier) + 1), _LONGEST_GUESS)
            # The waits stay on record, so each call that follows tries once and does not wait in vain.
            if len(earlier) >= MOST_WAITS or sum(earlier) + seconds > MOST_SECONDS:
                return False
            traffic.held_until = max(traffic.held_until, time.monotonic() + seconds)
            if is_news:
                traffic.waits.append(seconds)
                traffic.at_once = max(1, len(traffic.running) // 2)
        if is_news and seconds >= 1:
            self._note(
                f"{self._name} is rate limited. Waiting {seconds:.0f} s, then making fewer calls at once."
            )
        return True
