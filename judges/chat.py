"""One question to a model, whatever serves it."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Question:
    system: str
    user: str
    schema: Mapping[str, object]
    """The JSON Schema of the answer."""
    max_tokens: int = 16_000
    effort: str | None = "low"
    """Reasoning effort, where the model has the setting; None leaves the model's default."""
    shared: int = field(default=0, repr=False)
    """This many characters of `user` start other questions too, so a provider may cache them."""


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    """Of `input`, those that came from the provider's prompt cache; likewise `cache_write`."""
    cache_write: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Answer:
    text: str
    tokens: Tokens = Tokens()


class NoAnswer(Exception):
    """A refusal, truncation, time-out or API error. `fatal` means that asking again cannot help."""

    def __init__(self, message: str, *, tokens: Tokens | None = None, fatal: bool = False) -> None:
        super().__init__(message)
        self.tokens = tokens or Tokens()
        self.fatal = fatal


class OutOfTokens(NoAnswer):
    """The answer, with the thinking before it, did not fit in `max_tokens`."""


class Chat(Protocol):
    """Answers a question, or raises `NoAnswer`. Called from several threads."""

    def __call__(self, question: Question, /) -> Answer: ...
