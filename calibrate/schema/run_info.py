"""What was run, and how the reviewer saw it."""

from typing import Literal

from pydantic import Field

from calibrate.schema.judging import ReaderInfo
from calibrate.schema.public import Benchmark
from calibrate.schema.suite import SplitPart
from mutants.plant import Exclusion, Skip
from mutants.record import Record


class Shard(Record):
    index: int
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


class StoppedEarly(Record):
    reviews: int
    of: int

    def __str__(self) -> str:
        return f"after {self.reviews} of {self.of} reviews"


class PooledRun(Record):
    name: str
    """Its key in `perSuite`."""
    run_id: str
    suite: str
    repository: str | None
    first_case: int
    """Its cases are numbered from here in the pooled report."""
    cases: int

    def holds(self, case: int) -> bool:
        return 0 <= case - self.first_case < self.cases


class RunInfo(Record):
    """What was run, and how the reviewer saw it."""

    run_id: str = Field(pattern=r"^[\w-]+$")
    started_at: str
    tool_version: str
    commit: str | None
    """The commit or range, as given; null for a suite."""
    suite: str
    """A fingerprint of the plants."""
    part: SplitPart | None = None
    """Which part of a `split` the suite is. A pooled run is `holdout` if any of its runs is."""
    repository: str | None = None
    """The name of its folder, or of the public benchmark."""
    benchmarks: tuple[Benchmark, ...] = ()
    """The public set that the suite was imported from. A pooled run may have several."""
    pooled: tuple[PooledRun, ...] = ()
    """The runs that `pool` joined."""
    seed: int
    scope: Literal["diff", "file"]
    scope_widened: bool
    review_cmd: str | None
    """The command's name, with no argument that could be a secret. Null for a function."""
    label: str | None = None
    """The reviewer's name, from `--label`."""
    reviewer_id: str | None = None
    """A fingerprint of the command and of the files that it names. Null for a function, or if not recorded."""
    workplace: Literal["blind", "uncommitted", "in-place"]
    tests_visible: bool
    repeats: int = 1
    baseline: bool = False
    shard: Shard | None = None
    stopped_early: StoppedEarly | None = None
    """Set where `--against` had a sure verdict before the end. The run then has no recall or noise of its own."""
    review_warnings: tuple[str, ...] = ()
    """Those of `warnings` that arose before any judging, and so hold for a rescore too."""
    made_from: tuple[str, ...] = ()
    """The runs that this one merged, pooled or judged again."""
    exclusions: tuple[Exclusion, ...] = ()
    skipped: tuple[Skip, ...] = ()
    reader: ReaderInfo | None = None
    """Who was to read free prose. Null when that is not known, or differs among pooled runs."""
    unreadable: Literal["fail", "miss"] = "fail"
    format: str | None = None
    """The format that was forced."""
