"""The files that the store holds, besides reports."""

import re
from typing import Any, Literal

from pydantic import Field

from calibrate.schema.finding import Finding, Usage
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo
from calibrate.schema.suite import Suite
from mutants.record import Record

RUN_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{6}")


class RunPlan(Record):
    """Written before the first review: all that `--resume` needs."""

    schema_version: Literal[1, 2, 3] = 3
    setting: RunInfo
    options: dict[str, Any]
    """Those that were given, with a name in place of each command."""
    sealed: dict[str, str] = Field(default_factory=dict)
    """By option: the commands that their names do not spell out, encrypted. Never one that is known to hold a key."""
    files: tuple[str, ...] = ()
    """Those that the commands name, which no output may replace."""
    warnings: tuple[str, ...]
    suite: Suite

    @property
    def is_lone_review(self) -> bool:
        """Such a review stands or falls alone. Among many, a failed one is tried again and then counted apart."""
        setting = self.setting
        is_replay = setting.commit is None
        return len(self.suite.cases) * setting.repeats == 1 and not (
            setting.baseline or setting.shard or is_replay
        )


class StoredReview(Record):
    schema_version: Literal[1] = 1
    review: Review


class StoredOutput(Record):
    """What one review printed, without secrets, and enough of its circumstances to read it again."""

    schema_version: Literal[1] = 1
    text: str
    log: str
    """The end of stderr."""
    findings: tuple[Finding, ...] | None = None
    """From a reviewer that gives values, not text."""
    exit_code: int | None = None
    usage: Usage | None = None
    failure: str | None = None
    crash: str | None = None
    advice: str = ""
    seconds: float
    diff_lines: int
    root: str
    """Where the checkout was, since absolute paths in the text start so."""
    changed: tuple[str, ...]
    withheld: tuple[str, ...]


class StoredAnswer(Record):
    """A model's answer, in the cache."""

    schema_version: Literal[1] = 1
    text: str


class Spending(Record):
    """What a run has spent that its reviews do not show, for `--max-cost` to count when it is resumed."""

    schema_version: Literal[1] = 1
    dollars: float = 0.0
    """On our own calls."""
    unpriced_attempts: int = 0
    answers: dict[str, list[str]] = Field(default_factory=dict)
    """Of a run that the limit stopped, by question. The cache takes no controls, nor verdicts before those."""


class RecordState(Record):
    """Of our copy of the team's record."""

    schema_version: Literal[1] = 1
    remote: str | None = None
    """Its name or address, without credentials."""
    commit: str | None = Field(default=None, pattern="^[0-9a-f]+$")
    """Null while the remote has no record, or has never been reached."""
    last_sync: str | None = None
    """When the remote was last reached."""
    last_error: str | None = None
    """Why it was not reached since."""
