"""A person's decisions: on a finding that matches no plant, or on a bug."""

from typing import Literal

from calibrate.schema.report import FindingResult
from mutants.plant import BugSeverity, Plant
from mutants.record import Record

Reason = Literal["misread", "restates", "no-issue", "wont-fix", "duplicate"]

KEPT_CHARACTERS = 1000
"""How much of its finding a decision keeps."""


class Decision(Record):
    """One line of the file. It holds the finding too, so that it can be read when the run is gone."""

    schema_version: Literal[1] = 1
    id: str
    finding: str
    decision: Literal["published", "declined"]
    reason: Reason | None = None
    reproduced: bool = False
    note: str | None = None
    revises: str | None = None
    by: str
    at: str
    file: str | None = None
    line: int | None = None
    text: str = ""


class BugDecision(Record):
    """One line of the same file. Of several on one bug, the later lines have the last word."""

    schema_version: Literal[1] = 1
    bug: str
    fixed_by: str | None = None
    """For a past bug. Suites of earlier releases gave it other ids, but the same fix."""
    drop: bool = False
    severity: BugSeverity | None = None
    category: str | None = None
    note: str | None = None
    by: str
    at: str

    def is_on(self, plant: Plant) -> bool:
        return plant.id == self.bug or (self.fixed_by is not None and plant.fixed_by == self.fixed_by)


class Unmatched(FindingResult):
    """A finding that matches no plant, with where it came from."""

    run: str
    commit: str
    group: str = ""
    """The id of the first finding that says the same about the same place. A decision on that one serves all."""
