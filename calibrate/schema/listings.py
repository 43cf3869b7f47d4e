"""What the `runs` commands print."""

from typing import Literal

from pydantic import Field

from calibrate.schema.judging import ModelInfo
from calibrate.schema.run_info import Shard, StoppedEarly
from calibrate.schema.scores import Interval
from calibrate.schema.stored import RecordState
from calibrate.schema.suite import SplitPart
from mutants.record import Record


class OnSharedBugs(Record):
    """A run's place in a trend."""

    since: str
    """The first run of that trend."""
    plants: int
    """The bugs that all of its runs showed alike."""
    caught: int
    total: int
    recall: float | None
    recall_interval: Interval | None


class RunSummary(Record):
    run_id: str
    verdict: str
    """A report's verdict, `unfinished` or `unreadable`."""
    started_at: str | None = None
    review_cmd: str | None = None
    """The command's name, with no argument that could be a secret."""
    label: str | None = None
    reviewer_id: str | None = None
    commit: str | None = None
    suite: str | None = None
    judge: ModelInfo | None = None
    caught: int | None = None
    total: int | None = None
    recall: float | None = None
    recall_interval: Interval | None = None
    noise_per_review: Interval | None = None
    precision: float | None = None
    recall_is_lower_bound: bool | None = None
    unjudged_plants: int | None = None
    part: SplitPart | None = None
    shard: Shard | None = None
    stopped_early: StoppedEarly | None = None
    scoring: str | None = None
    """A fingerprint of the judge, the filters and what the reviewer could see. Recall compares only within one."""
    shared: OnSharedBugs | None = None
    """Set by `runs list`."""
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
    bugs: dict[str, tuple[str, int, int]] = Field(default_factory=dict)
    """For each bug that counts, as it was shown: its group, and how often it was caught and was judged."""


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
