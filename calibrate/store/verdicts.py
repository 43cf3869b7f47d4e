"""Verdicts of API judges, kept so that a second scoring gives the same result for nothing."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from calibrate.schema.stored import StoredVerdict
from calibrate.system.atomic import save
from calibrate.system.text import redact
from judges.prompt import question
from judges.verdict import Claim, Defect, Judge, Verdict


class CachedJudge:
    def __init__(self, judge: Judge, identity: str, directory: Path) -> None:
        self._judge, self._identity, self._directory = judge, identity, directory
        self._hits: list[Path] = []
        self._fresh: dict[Path, Verdict] = {}

    @property
    def hits(self) -> int:
        return len(self._hits)

    def __call__(self, defect: Defect, claim: Claim, /) -> Verdict:
        asked = question(defect, claim)
        key = hashlib.sha256(json.dumps([self._identity, asked.system, asked.user]).encode()).hexdigest()
        path = self._directory / f"{key}.json"
        with suppress(OSError, ValidationError):  # A damaged entry is only a miss.
            entry = StoredVerdict.model_validate_json(path.read_bytes())
            self._hits.append(path)
            return Verdict(entry.match, entry.certainty, entry.reason)
        verdict = self._fresh[path] = self._judge(defect, claim)
        return verdict

    def keep(self) -> None:
        """Store the new verdicts. Called once the judge has passed its controls, so a broken one leaves none."""
        for path, verdict in self._fresh.items():
            entry = StoredVerdict(
                match=verdict.match, certainty=verdict.certainty, reason=redact(verdict.reason)
            )
            save(path, entry.model_dump_json())
        self._fresh.clear()
