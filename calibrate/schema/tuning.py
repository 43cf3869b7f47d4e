"""What `split` and `misses` print, and what the store remembers of a split."""

from typing import Literal

from calibrate.schema.finding import Severity
from calibrate.schema.suite import SplitPart
from mutants.plant import Edit
from mutants.record import Record

Cause = Literal["never-looked", "said-something-else", "filtered-out", "left-out", "unreadable"]


class PartSummary(Record):
    path: str
    suite: str
    """Its fingerprint, as in a report."""
    plants: int
    reviews: int
    per_category: dict[str, int]
    smallest_drop: float | None
    """The drop in recall that `compare` could detect; null when it could detect none."""


class LeftOutPlant(Record):
    """A plant that is in neither part, since it has something in common with both."""

    id: str
    commit: str
    file: str
    line: int
    category: str
    with_tune: str
    """What it shares with the tuning part, such as `commit 1a2b3c4`."""
    with_holdout: str


class SplitSummary(Record):
    seed: int
    share: float
    """The held-out part's share of the plants, as asked for."""
    tune: PartSummary
    holdout: PartSummary
    left_out: tuple[LeftOutPlant, ...]
    warnings: tuple[str, ...]


class StoredSplit(Record):
    schema_version: Literal[1] = 1
    made_at: str
    tuning: tuple[str, ...]
    """The bugs of the tuning part."""
    held_back: tuple[str, ...]
    """The commits, bugs and functions of the held-out part, and the bugs that are in neither part."""


class NearFinding(Record):
    """A finding at a missed plant."""

    text: str
    severity: Severity | None
    filtered: bool
    """Left out by `--min-severity` or `--top`, and so never judged."""
    reason: str | None
    """Why the judge did not accept it."""


class Miss(Edit):
    id: str
    commit: str
    category: str
    function: str | None
    defect: str
    past_bug: bool
    also: tuple[Edit, ...]
    planted_line: int
    context: str
    """The code as the reviewer saw it, with `plantedLine` among its line numbers."""
    cause: Cause
    """With repeats, the commonest."""
    missed: int
    judged: int
    """The repeats in which it was caught or missed."""
    remarks: tuple[NearFinding, ...]


class MissCount(Record):
    missed: int
    """Plants that were missed at least once."""
    total: int


class MissReport(MissCount):
    run_id: str
    reviewer: str
    part: SplitPart | None
    withheld: int
    """Plants, caught or not, that are in no count here because a split holds them back."""
    unjudged: int
    """Plants that were neither caught nor missed in any repeat."""
    notes: tuple[str, ...]
    per_category: dict[str, MissCount]
    """The most missed first."""
    misses: tuple[Miss, ...]
