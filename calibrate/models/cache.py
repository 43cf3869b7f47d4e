"""The one cache of models' answers, so that no question is paid for twice."""

import hashlib
import json
from pathlib import Path

from calibrate.schema.loader import load_if_intact
from calibrate.schema.stored import StoredAnswer
from calibrate.system.atomic import save
from judges.chat import Question


def key_of(identity: str | None, question: Question) -> str:
    asked = [identity, question.system, question.user, question.schema, question.effort]
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()


class AnswerCache:
    def __init__(self, folder: Path, identity: str) -> None:
        self._folder, self._identity = folder, identity
        self._held: dict[Path, str] | None = None

    def get(self, question: Question) -> str | None:
        entry = load_if_intact(StoredAnswer, self._path(question))
        return entry.text if entry else None

    def put(self, question: Question, text: str) -> None:
        path, entry = self._path(question), StoredAnswer(text=text).model_dump_json()
        if self._held is None:
            save(path, entry)
        else:
            self._held[path] = entry

    def hold(self) -> None:
        """From now on, store answers only on `commit`. A model that fails its controls then leaves none."""
        self._held = {}

    def commit(self) -> None:
        while self._held:
            save(*self._held.popitem())

    def _path(self, question: Question) -> Path:
        return self._folder / f"{key_of(self._identity, question)}.json"
