"""The figures of a report: recall, noise and cost."""

from pydantic import Field

from calibrate.schema.finding import Usage
from mutants.record import Record

Interval = tuple[float, float]


class GroupScore(Record):
    caught: int
    total: int
    recall: float | None
    recall_interval: Interval | None
    located_recall: float | None
    caught_elsewhere: int = 0
    """Of `caught`, those that were reported away from their lines. `locatedRecall` leaves them out."""


class CheckedPrecision(Record):
    """Precision once findings that identify no plant may be real bugs."""

    precision_range: Interval | None = None
    """With the findings that nothing has checked counted as false, then as true."""
    assessed_precision: float | None = None
    """An estimate, from the findings that were checked. Null unless an assessor passed its controls, or all were."""
    assessed_precision_interval: Interval | None = None
    """It holds however the unchecked findings fall."""


class Precision(CheckedPrecision):
    precision: float | None
    precision_interval: Interval | None
    true_positives: int
    false_positives: int


class CategoryScore(Precision, GroupScore):
    pass


class Consistency(Record):
    """How much the reviewer differs from itself."""

    recall_by_repeat: tuple[float | None, ...]
    plants: int
    unsteady: int
    """Plants that were caught in one repeat and missed in another."""


class Baseline(Record):
    """Null without `--baseline`."""

    preexisting: int | None = None
    adjusted_precision: float | None = None
    baseline_findings: float | None = None
    """The mean number of findings in a review of an unplanted commit."""


class Healthy(Record):
    """The finished reviews of changes with no known bug."""

    reviews: int
    quiet: int
    """Those with no noise, and no unchecked finding."""
    noise_per_review: Interval | None


class Recall(GroupScore):
    """Does the reviewer catch the bugs? `total` leaves out unjudged and optional ones."""

    unjudged_plants: int
    per_severity: dict[str, GroupScore] = Field(default_factory=dict)
    """Optional bugs included. A bug with no severity is in no row."""
    recall_at: dict[str, float | None] = Field(default_factory=dict)
    """Recall within the first 1, 3, 5 and 10 findings of each review, in the reviewer's own order."""
    per_category: dict[str, CategoryScore]
    per_source: dict[str, GroupScore]
    """Recall on `operator` plants is not recall on real bugs; that is `history`."""
    per_proof: dict[str, GroupScore]
    per_diff_size: dict[str, GroupScore]
    per_path: dict[str, GroupScore] = Field(default_factory=dict)
    """By the package of a monorepo, or else the top folder. Files at the top are under `.`."""
    per_view: dict[str, GroupScore] = Field(default_factory=dict)
    """Past bugs only, by the `view` of their review."""
    per_giveaway: dict[str, GroupScore] = Field(default_factory=dict)
    """The bugs that a diff or a comment points at, beside the rest (`none`). Empty where there are none."""
    per_suite: dict[str, CategoryScore] = Field(default_factory=dict)
    """Of a pooled report: a line for each run."""
    consistency: Consistency | None


class Noise(Precision):
    """What do its comments cost the reader?"""

    noise_per_review: Interval | None = None
    """Findings that are invalid, trivial or repeats. Unchecked ones count at the high end only."""
    findings_per_review: float | None = None
    healthy: Healthy | None = None
    located_precision: float | None
    """Precision if every locating finding were right: an upper bound."""
    triaged_precision: float | None = None
    """Precision with published findings counted as true, and pending ones still as false."""
    unsubstantiated: int
    unlocated: int
    duplicates: int
    filtered: int
    pending: int = 0
    unchecked: int = 0
    """Findings that identify no plant, and on which there is no evidence or only `unknown`."""


class UnitCost(Record):
    """What the reviewer costs. Our own calls are left out, since using the reviewer takes none."""

    cost_per_review: float | None = None
    """In dollars; null unless the cost of every finished review is known."""
    cost_per_catch: float | None = None
    """The dollars of those reviews for each bug in `caught`."""
    cost_estimated: bool = False
    """Some of it is tokens at list prices."""


class Cost(UnitCost):
    """What did the run cost in dollars and time?"""

    review_usage: Usage
    seconds: float
    seconds_per_review: float | None = None
