"""What the store holds of a run, and says of itself."""

import re
from typing import Any, Literal

from pydantic import Field, field_serializer

from calibrate.schema.finding import Finding, Usage
from calibrate.schema.judging import ModelInfo
from calibrate.schema.review import Review
from calibrate.schema.run_info import RunInfo, Shard
from calibrate.schema.scores import Interval
from calibrate.schema.suite import SplitPart, Suite
from mutants.record import Record

RUN_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{6}")


class RunPlan(Record):
    """Written before the first review: all that `--resume` needs."""

    schema_version: Literal[1, 2] = 1
    setting: RunInfo
    options: dict[str, Any]
    """Those that were given, with keys removed from commands."""
    warnings: tuple[str, ...]
    suite: Suite

    @field_serializer("schema_version")
    def _version_of_suite(self, _given: int) -> int:
        return self.suite.needed_version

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


class RunSummary(Record):
    run_id: str
    verdict: str
    """A report's verdict, `unfinished` or `unreadable`."""
    started_at: str | None = None
    review_cmd: str | None = None
    label: str | None = None
    reviewer_id: str | None = None
    commit: str | None = None
    suite: str | None = None
    judge: ModelInfo | None = None
    caught: int | None = None
    total: int | None = None
    recall: float | None = None
    recall_interval: Interval | None = None
    precision: float | None = None
    recall_is_lower_bound: bool | None = None
    unjudged_plants: int | None = None
    part: SplitPart | None = None
    shard: Shard | None = None
    scoring: str | None = None
    """A fingerprint of the judge, the filters and what the reviewer could see. Recall compares only within one."""
    in_store: bool = True
    in_record: bool = False

    @property
    def is_finished(self) -> bool:
        return self.verdict not in ("unfinished", "unreadable")


class RunDigest(Record):
    summary: RunSummary
    held_back: tuple[str, ...] = ()
    """Of a held-out run: the commits, bugs and functions of its plants."""
    pooled: tuple[str, ...] = ()
    """The runs that it joins."""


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


class RecordStatus(RecordState):
    runs: int
    other_files: int
    """Those that are not named like a run, and are passed over."""


class Pushed(Record):
    run_id: str
    remote: str
    commit: str
    """The record's, with the run in it."""
    added: bool
    """False when it was there already."""
    differs: bool
    """The record has another version of the run, and keeps that."""


class Trend(Record):
    """What `runs list` shows."""

    runs: tuple[RunSummary, ...]
    record: RecordState | None


class Hit(Record):
    run: str
    commit: str
    kind: Literal["plant", "finding", "verdict"]
    id: str
    file: str | None
    line: int | None
    excerpt: str


class ShownOutput(Record):
    review: int
    """An index into the report's `reviews`, which its `baselineReviews` continue."""
    commit: str
    exit_code: int | None
    text: str
    log: str


class StoreStatus(Record):
    path: str
    bytes: int
    runs: int
    unfinished: int
    cached_verdicts: int
    record: RecordStatus | None = None


class Pruned(Record):
    runs: tuple[str, ...]
    cached_verdicts: int
    bytes: int
