"""A model that is ready for questions."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pydantic import ValidationError

from calibrate.models import providers
from calibrate.models.cache import AnswerCache, key_of
from calibrate.models.identity import digest
from calibrate.models.meter import MeteredChat
from calibrate.schema.documents import problems_of
from calibrate.schema.judging import ModelInfo, ModelUsage
from calibrate.settings.roles import ModelSpec
from calibrate.system.redaction import redact
from judges.chat import Answer, NoAnswer, Question, Tokens
from judges.verdict import Unjudged

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Model:
    chat: MeteredChat
    info: ModelInfo
    spec: ModelSpec = field(default_factory=ModelSpec)
    cache: AnswerCache | None = None
    _hits: set[str] = field(default_factory=set)
    _known: dict[str, str] = field(default_factory=dict)
    """This command's answers, which a model with no cache has too."""
    _asking: dict[str, threading.Lock] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """For messages and suites: `PROVIDER:MODEL`, or the command's name."""
        provider = None if self.is_command else self.info.name
        return ":".join(filter(None, [provider, self.info.model]))

    @property
    def is_command(self) -> bool:
        return self.info.name == "command"

    @property
    def family(self) -> str | None:
        # `openai:MODEL` on another server may be anybody's.
        return providers.family(self.spec.cmd or self.info.model or "") or (
            None if self.info.base_url else providers.family(self.info.name)
        )

    def with_prompt(self, version: str) -> ModelInfo:
        """How a report names it. Another prompt makes another identity."""
        return self.info.model_copy(
            update={"prompt_version": version, "identity": digest([self.info.identity, version])}
        )

    def usage(self, seconds: float) -> ModelUsage:
        return ModelUsage(
            calls=self.chat.calls,
            cached=len(self._hits),
            input_tokens=self.chat.tokens.input,
            output_tokens=self.chat.tokens.output,
            cache_read_tokens=self.chat.tokens.cache_read,
            cache_write_tokens=self.chat.tokens.cache_write,
            cost_usd=self.chat.dollars and round(self.chat.dollars, 6),
            seconds=round(seconds, 3),
            call_seconds=round(self.chat.seconds, 3),
        )

    def ask(
        self, question: Question, parse: Callable[[str], Parsed], *, cached: bool = True
    ) -> tuple[Parsed, Tokens]:
        """Raises `NoAnswer`, also when `parse` raises `Unjudged` or `ValueError`. Only what parses is cached."""
        key = key_of(self.info.identity, question)
        if not cached:
            answer = self._answer(key, question)
            return _parsed(_storable(answer.text), answer.tokens, parse), answer.tokens
        with self._asking.setdefault(key, threading.Lock()):  # An equal question waits for this answer.
            with suppress(ValueError, Unjudged):
                if key in self._known:
                    return parse(self._known[key]), Tokens()
                if self.cache and (kept := self.cache.get(question)) is not None:
                    parsed = parse(kept)
                    self._hits.add(key)
                    return parsed, Tokens()
            answer = self._answer(key, question)
            # What is cached holds no key, and reads the same the first time as later.
            text = _storable(redact(answer.text) if self.cache else answer.text)
            parsed = _parsed(text, answer.tokens, parse)
            self._known[key] = text
            if self.cache:
                self.cache.put(question, text)
            return parsed, answer.tokens

    def _answer(self, key: str, question: Question) -> Answer:
        # With no cache, the server may have loaded another model by the time that the run is resumed.
        budget = self.chat.budget if self.cache else None
        if budget and (paid := budget.paid_answer(key)) is not None:
            answer = Answer(paid)
            self._hits.add(key)
        else:
            answer = self.chat(replace(question, max_tokens=self.spec.max_tokens or question.max_tokens))
        if budget and budget.limit is not None:
            budget.keep_answer(key, _storable(redact(answer.text)))
        return answer


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _parsed(text: str, tokens: Tokens, parse: Callable[[str], Parsed]) -> Parsed:
    try:
        return parse(text)
    except (Unjudged, ValueError) as error:
        cause = "; ".join(problems_of(error)[:3]) if isinstance(error, ValidationError) else error
        raise NoAnswer(f"its answer is not what was asked for: {cause}", tokens=tokens) from None
