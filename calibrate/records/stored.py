"""What the store holds of a run, and says of itself."""

from typing import Any, Literal

from pydantic import StrictBool, field_serializer

from calibrate.records.finding import Finding, Usage
from calibrate.records.report import Interval, JudgeFacts, Setting
from calibrate.records.review import Review
from calibrate.records.suite import Suite
from mutants.record import Record


class RunPlan(Record):
    """Written before the first review: all that `--resume` needs."""

    schema_version: Literal[1, 2] = 1
    setting: Setting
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
    """A model's answer to a question that is not a judge's."""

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
    judge: JudgeFacts | None = None
    caught: int | None = None
    total: int | None = None
    recall: float | None = None
    recall_interval: Interval | None = None
    precision: float | None = None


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


class Pruned(Record):
    runs: tuple[str, ...]
    cached_verdicts: int
    bytes: int


class StoredVerdict(Record):
    schema_version: Literal[1] = 1
    match: StrictBool
    certainty: float
    reason: str
