"""A judge that asks a model."""

import threading

from judges.chat import Chat, NoAnswer, Tokens
from judges.prompt import question, read_verdict
from judges.verdict import Claim, Defect, Unjudged, Verdict


class ModelJudge:
    """Puts each pair to a chat. `calls` and `tokens` include the calls that gave no verdict."""

    def __init__(self, chat: Chat) -> None:
        self.tokens = Tokens()
        self.calls = 0
        self._chat = chat
        self._lock = threading.Lock()
        self._fatal_cause: str | None = None

    def __call__(self, defect: Defect, claim: Claim, /) -> Verdict:
        with self._lock:
            if self._fatal_cause is not None:
                raise Unjudged(self._fatal_cause)
            self.calls += 1
        try:
            answer = self._chat(question(defect, claim))
        except NoAnswer as failure:
            with self._lock:
                self.tokens += failure.tokens
                if failure.fatal and self._fatal_cause is None:
                    self._fatal_cause = str(failure)
            raise Unjudged(str(failure)) from failure
        with self._lock:
            self.tokens += answer.tokens
        return read_verdict(answer.text)
