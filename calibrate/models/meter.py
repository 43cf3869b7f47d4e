"""Counts what a model is asked, and what that costs."""

import threading

from judges.chat import Answer, Chat, NoAnswer, Question, Tokens


class MeteredChat:
    """Counts a chat's calls and tokens, failed calls included, and starts no call after a fatal failure."""

    def __init__(self, chat: Chat) -> None:
        self.calls = 0
        self.tokens = Tokens()
        self._chat = chat
        self._lock = threading.Lock()
        self._fatal_cause: str | None = None

    def __call__(self, question: Question, /) -> Answer:
        with self._lock:
            if self._fatal_cause is not None:
                raise NoAnswer(self._fatal_cause, fatal=True)
            self.calls += 1
        try:
            answer = self._chat(question)
        except NoAnswer as failure:
            with self._lock:
                self.tokens += failure.tokens
                if failure.fatal and self._fatal_cause is None:
                    self._fatal_cause = str(failure)
            raise
        with self._lock:
            self.tokens += answer.tokens
        return answer
