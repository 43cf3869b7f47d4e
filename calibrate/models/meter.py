"""Counts what a model is asked, and what that costs."""

import threading
import time
from contextlib import nullcontext

from calibrate.models.budget import Budget
from calibrate.models.prices import Price, usage_of
from calibrate.schema.finding import Usage
from judges.chat import Answer, Chat, NoAnswer, Question, Tokens


class MeteredChat:
    """Counts a chat's calls and tokens, failed calls included, and starts no call after a fatal failure."""

    def __init__(self, chat: Chat, price: Price | None = None) -> None:
        self.calls, self.seconds = 0, 0.0
        self.tokens = Tokens()
        self.dollars: float | None = 0.0
        """None once a call's price is not known."""
        self.budget: Budget | None = None
        self._chat, self._price, self._role = chat, price, ""
        self._lock = threading.Lock()
        self._fatal_cause: str | None = None

    def charge_to(self, budget: Budget, role: str) -> None:
        self.budget, self._role = budget, role
        if budget.limit is not None and not self.has_price:
            budget.expect_no_price(role)

    def price(self, tokens: Tokens, *, is_one_call: bool = True) -> float | None:
        return self._price(tokens, is_one_call=is_one_call) if self._price else None

    @property
    def has_price(self) -> bool:
        return self.price(Tokens(1000, 100)) is not None

    @property
    def spent(self) -> Usage:
        """With no answer at all, only a model that has a price is known to have cost nothing."""
        return usage_of(self.tokens, self.dollars if self.has_price else None)

    def __call__(self, question: Question, /) -> Answer:
        with self.budget.starting(self._role) if self.budget else nullcontext():
            with self._lock:
                if self._fatal_cause is not None:
                    raise NoAnswer(self._fatal_cause, fatal=True)
                self.calls += 1
            started = time.monotonic()
            try:
                answer = self._chat(question)
            except NoAnswer as failure:
                with self._lock:
                    if failure.fatal and self._fatal_cause is None:
                        self._fatal_cause = str(failure)
                if failure.tokens != Tokens():  # A call that was turned away is not billed.
                    self._count(failure.tokens, time.monotonic() - started)
                raise
            self._count(answer.tokens, time.monotonic() - started)
            return answer

    def _count(self, tokens: Tokens, seconds: float) -> None:
        cost = self.price(tokens)
        with self._lock:
            self.tokens += tokens
            self.seconds += seconds
            self.dollars = None if cost is None or self.dollars is None else self.dollars + cost
        if self.budget:
            self.budget.count_call(self._role, cost)
