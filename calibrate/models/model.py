"""A model that is ready for questions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pydantic import ValidationError

from calibrate.models import providers
from calibrate.models.cache import AnswerCache
from calibrate.models.identity import digest
from calibrate.models.meter import MeteredChat
from calibrate.schema.documents import problems_of
from calibrate.schema.judging import ModelInfo, ModelUsage
from calibrate.settings.roles import ModelSpec
from calibrate.system.redaction import redact
from judges.chat import NoAnswer, Question, Tokens
from judges.verdict import Unjudged

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Model:
    chat: MeteredChat
    info: ModelInfo
    spec: ModelSpec = field(default_factory=ModelSpec)
    cache: AnswerCache | None = None
    _hits: list[Question] = field(default_factory=list)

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
            seconds=round(seconds, 3),
        )

    def ask(
        self, question: Question, parse: Callable[[str], Parsed], *, cached: bool = True
    ) -> tuple[Parsed, Tokens]:
        """Raises `NoAnswer`, also when `parse` raises `Unjudged` or `ValueError`. Only what parses is cached."""
        cache = self.cache if cached else None
        with suppress(ValueError, Unjudged):
            if cache and (kept := cache.get(question)) is not None:
                parsed = parse(kept)
                self._hits.append(question)
                return parsed, Tokens()
        answer = self.chat(replace(question, max_tokens=self.spec.max_tokens or question.max_tokens))
        # What is cached holds no key, and reads the same the first time as later.
        text = (redact(answer.text) if cache else answer.text).encode(errors="replace").decode()
        try:
            parsed = parse(text)
        except (Unjudged, ValueError) as error:
            cause = "; ".join(problems_of(error)[:3]) if isinstance(error, ValidationError) else error
            raise NoAnswer(f"its answer is not what was asked for: {cause}", tokens=answer.tokens) from None
        if cache:
            cache.put(question, text)
        return parsed, answer.tokens
