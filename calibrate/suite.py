"""A suite: plants frozen for replay. A run of one commit is a suite of one case."""

import hashlib
import json
from typing import Literal

from mutants.plant import Exclusion, Plant, Skip
from mutants.record import Record

Scope = Literal["diff", "file"]


class Case(Record):
    """One review."""

    commit: str
    subject: str = ""
    scope: Scope = "diff"
    plants: tuple[Plant, ...]


class Suite(Record):
    schema_version: Literal[1] = 1
    seed: int = 0
    cases: tuple[Case, ...]
    exclusions: tuple[Exclusion, ...] = ()
    skipped: tuple[Skip, ...] = ()

    @property
    def plants(self) -> list[Plant]:
        return [plant for case in self.cases for plant in case.plants]

    @property
    def fingerprint(self) -> str:
        """Equal for suites that put the same questions to a reviewer and a judge."""
        content = [
            [
                case.commit,
                [[p.id, p.file, p.line, p.original, p.mutated, p.category, p.defect] for p in case.plants],
            ]
            for case in self.cases
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
