"""Learns from a server's HTTP 400 which parts of a request it takes."""

import re
from collections.abc import Callable
from typing import Literal

from calibrate.models.providers.call import BadRequest
from calibrate.models.providers.endpoint import Endpoint
from judges.chat import Answer, NoAnswer, Question

Part = Literal["cap", "effort", "schema"]
"""A rejected cap goes by its other name. The others are left out: each prompt states its answer's form."""

_NAMED: dict[Part, str] = {
    "cap": r"max_(completion_)?tokens",
    "effort": r"effort|output_config(?![.\w])",
    "schema": r"schema|response.format|output_config(?!\.effort)|output.format|structured.output",
}
_ABOUT_THIS_PROMPT = r"too (long|large|many)|context|length|exceed|content|filter|polic|safety|prompt"


class AdaptingChat:
    """Asks again without each part that the server names in a 400, and keeps to the form that worked."""

    def __init__(
        self, send: Callable[[Question, frozenset[Part]], Answer], endpoint: Endpoint, *parts: Part
    ) -> None:
        self._send = send
        # An effort that the user chose is part of what they measure, so it is never dropped.
        self._parts = [part for part in parts if not (part == "effort" and endpoint.effort)]
        self._rejected: frozenset[Part] = frozenset()
        self._has_answered = False

    def __call__(self, question: Question, /) -> Answer:
        rejected, complaints = self._rejected, dict[Part, BadRequest]()
        while True:
            try:
                answer = self._send(question, rejected)
            except BadRequest as failure:
                named = [part for part in self._parts if re.search(_NAMED[part], failure.detail, re.I)]
                if part := next((part for part in named if part not in rejected), None):
                    rejected, complaints[part] = rejected | {part}, failure
                    continue
                # Where changing a part did not help, the first complaint about it is the one to act on.
                cause = next((complaints[part] for part in named if part in complaints), failure)
                break
            self._rejected |= rejected
            self._has_answered = True
            return answer
        may_pass = self._has_answered or re.search(_ABOUT_THIS_PROMPT, cause.detail, re.I)
        raise NoAnswer(str(cause), fatal=not may_pass)
