"""A model with a name, whose answers are kept so that no question is paid for twice."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from calibrate.models.command import CommandChat
from calibrate.schema.documents import problems_of
from calibrate.schema.stored import StoredAnswer
from calibrate.system.atomic import save
from calibrate.system.text import redact, redact_command
from judges import providers
from judges.chat import MeteredChat, NoAnswer, Question, Tokens
from judges.providers import Endpoint
from judges.verdict import Unjudged

Parsed = TypeVar("Parsed")

_LARGEST_SCRIPT = 4 << 20


@dataclass(frozen=True)
class NamedModel:
    chat: MeteredChat
    provider: str
    """Or `command`."""
    name: str
    identity: str
    """Changes whenever the answers may."""
    answers: Path | None = None
    """The folder of the cache."""

    @classmethod
    def at(cls, endpoint: Endpoint, timeout: float, answers: Path | None) -> "NamedModel":
        chat = MeteredChat(providers.connect(endpoint, timeout=timeout))
        identity = json.dumps([endpoint.provider, endpoint.model, endpoint.base_url])
        return cls(chat, endpoint.provider, endpoint.model, identity, answers)

    @classmethod
    def of_command(cls, command: CommandChat, line: str, answers: Path | None) -> "NamedModel":
        """An edited script is another model."""
        scripts = (Path(word) for word in command.argv if os.path.isfile(word))
        contents = [
            hashlib.sha256(path.read_bytes()).hexdigest()
            for path in scripts
            if path.stat().st_size <= _LARGEST_SCRIPT
        ]
        return cls(
            MeteredChat(command),
            "command",
            redact_command(line),
            json.dumps([command.argv, contents]),
            answers,
        )

    def ask(self, question: Question, parse: Callable[[str], Parsed]) -> tuple[Parsed, Tokens]:
        """Raises `NoAnswer`, also when `parse` raises `Unjudged` or `ValueError`. Only what parses is kept."""
        key = hashlib.sha256(
            json.dumps([self.identity, question.system, question.user, question.effort]).encode()
        ).hexdigest()
        path = self.answers / f"{key}.json" if self.answers else None
        with suppress(OSError, ValueError, Unjudged):  # A damaged entry is only a miss.
            if path:
                return parse(StoredAnswer.model_validate_json(path.read_bytes()).text), Tokens()
        answer = self.chat(question)
        text = redact(answer.text).encode(errors="replace").decode()
        try:
            parsed = parse(text)
        except (Unjudged, ValueError) as error:
            cause = "; ".join(problems_of(error)[:3]) if isinstance(error, ValidationError) else error
            raise NoAnswer(f"its answer is not what was asked for: {cause}", tokens=answer.tokens) from None
        if path:
            save(path, StoredAnswer(text=text).model_dump_json())
        return parsed, answer.tokens
