"""Tells from the reported tokens when a server has cut a prompt without saying so."""

import re
import secrets
from dataclasses import replace

from judges.chat import Answer, Chat, NoAnswer, Question

# Words, numbers and signs that stand alone. Tokenizers give each at least one token, and code many more.
_PIECE = re.compile(r"[^\W\d_]+|\d+|(?<!\S)[^\w\s]+(?!\S)")
# A prompt this short fits any usual context, so only a count that is absurdly low tells against it.
_SHORT_PROMPT = 1000


def pieces(question: Question) -> int:
    return len(_PIECE.findall(f"{question.system}\n{question.user}"))


def looks_cut(question: Question, reported: int) -> bool:
    """A count of 0 is a server that reports none."""
    sent = pieces(question)
    return 0 < reported < sent * (0.8 if sent > _SHORT_PROMPT else 0.1)


class WholePromptChat:
    """Fails a call whose prompt the model did not read whole.

    Some servers leave cached tokens out of their count. So a low count is tried again with a first line
    that no cache holds, and a server that then counts in full gets such a line each time.
    """

    def __init__(self, chat: Chat, name: str) -> None:
        self._chat = chat
        self._name = name
        self._hides_cached = False

    def __call__(self, question: Question, /) -> Answer:
        uncached = self._hides_cached
        answer = self._chat(_uncached(question) if uncached else question)
        spent = answer.tokens
        if not uncached and looks_cut(question, answer.tokens.input):
            try:
                answer = self._chat(_uncached(question))
            except NoAnswer as failure:
                failure.tokens += spent
                raise
            spent += answer.tokens
            uncached = True
        if looks_cut(question, answer.tokens.input):
            raise NoAnswer(
                f"{self._name} cut the prompt: it read {answer.tokens.input} tokens of about {pieces(question)} "
                "words. Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)",
                tokens=spent,
            )
        self._hides_cached |= uncached
        return Answer(answer.text, spent)


def _uncached(question: Question) -> Question:
    return replace(question, system=f"Request {secrets.token_hex(4)}\n\n{question.system}")
