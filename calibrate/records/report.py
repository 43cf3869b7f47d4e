"""The report: one versioned document that is enough to render, compare and judge a run again."""

from typing import Literal, Self

from pydantic import Field, model_validator

from calibrate.records.finding import Severity, Usage
from calibrate.records.gate import Basis, Gate
from calibrate.records.review import JudgedFinding, Outcome, PlacedPlant, Review, ReviewFacts, Status
from calibrate.records.suite import SplitPart
from mutants.plant import Exclusion, Skip
from mutants.record import Record

Interval = tuple[float, float]
Triage = Literal["pending", "published", "declined"]
RunVerdict = Literal["pass", "fail", "inconclusive", "empty", "partial"]


class PlantResult(PlacedPlant):
    review: int
    """An index into `reviews`."""
    commit: str
    status: Status
    located: bool


class FindingResult(JudgedFinding):
    id: str
    """Made from the finding's content."""
    review: int
    commit_line: int | None = None
    """`line` as it is in the commit; null on a planted line, which the commit does not have."""
    outcome: Outcome
    triage: Triage | None = None
    """Set for a false positive."""


class GroupScore(Record):
    caught: int
    total: int
    recall: float | None
    recall_interval: Interval | None
    located_recall: float | None


class Checked(Record):
    """Precision once findings that identify no plant may be real bugs."""

    precision_range: Interval | None = None
    """With the findings that nothing has checked counted as false, then as true."""
    assessed_precision: float | None = None
    """An estimate, from the findings that were checked. Null unless an assessor passed its controls, or all were."""
    assessed_precision_interval: Interval | None = None
    """It holds however the unchecked findings fall."""


class CategoryScore(Checked, GroupScore):
    precision: float | None
    precision_interval: Interval | None
    true_positives: int
    false_positives: int


class JudgeFacts(Record):
    name: str
    """A provider, `offline`, `command`, `custom` or `location`."""
    model: str | None = None
    """The model; for `command`, the command."""
    base_url: str | None = None
    prompt_version: str | None = None


class JudgeSpend(Record):
    calls: int = 0
    cached: int = 0
    """Verdicts that were taken from the store."""
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class Control(Record):
    """A reviewer with a known score, put through a judge."""

    reviewer: Literal["echo", "oracle"]
    judge: Literal["reference", "configured"]
    plants: int
    accepted: int
    unanswered: int = 0
    slips: int = 0
    """Wrong first answers, whether or not the second was right."""


class Assessing(Record):
    """Who assessed findings, and whether it earned its trust."""

    model: JudgeFacts
    trusted: bool | None = None
    """Whether it passed its controls; null when it had nothing to assess."""
    plants: int = 0
    """Of the controls. A true statement of each defect was put to it on the faulty and on the correct code."""
    upheld: int = 0
    refuted: int = 0
    usage: JudgeSpend = JudgeSpend()


class Shard(Record):
    index: int
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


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


class ReaderFacts(Record):
    name: str
    """`rules`, `command` or a provider."""
    model: str | None = None
    """The model; for `command`, the command."""
    version: str
    """Of the rules, or of the model's prompt."""

    def __str__(self) -> str:
        return f"{self.model or self.name} ({self.version})" if self.name != "rules" else self.version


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


class Setting(Record):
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
    """The name of its folder."""
    pooled: tuple[PooledRun, ...] = ()
    """The runs that `pool` joined."""
    seed: int
    scope: Literal["diff", "file"]
    scope_widened: bool
    review_cmd: str | None
    """Null for a reviewer that was passed as a function."""
    label: str | None = None
    """The reviewer's name, from `--label`."""
    reviewer_id: str | None = None
    """A fingerprint of the command and of the files that it names. Null for a function, and in the first release."""
    workplace: Literal["blind", "uncommitted", "in-place"]
    tests_visible: bool
    repeats: int = 1
    baseline: bool = False
    shard: Shard | None = None
    made_from: tuple[str, ...] = ()
    """The runs that this one merged, pooled or judged again."""
    exclusions: tuple[Exclusion, ...] = ()
    skipped: tuple[Skip, ...] = ()
    reader: ReaderFacts | None = None
    """Who was to read free prose. Null, like `unreadable`, in runs that kept no output."""
    unreadable: Literal["fail", "miss"] | None = None
    format: str | None = None
    """The format that was forced."""


class Judging(Record):
    """Who judged, and how far they can be trusted."""

    scorer: Literal["judge", "string"]
    judge: JudgeFacts
    judge_usage: JudgeSpend = JudgeSpend()
    recall_is_lower_bound: bool
    second_look: bool = False
    """Whether missed past bugs were also held against findings outside their fix's functions."""
    judge_agreement: float | None = None
    configured_judge_bounded: bool | None = None
    configured_judge_echo_recall: float | None = None
    controls: tuple[Control, ...] = ()
    min_severity: Severity | None = None
    top: int | None = None
    assessor: Assessing | None = None


class Scores(Checked):
    schema_version: Literal[1] = 1
    verdict: RunVerdict
    gate_pass: bool | None
    """Null when the verdict is neither `pass` nor `fail`."""
    recall: float | None
    caught: int
    total: int
    """Plants that were caught or missed. Unjudged ones are counted in `unjudgedPlants`."""
    recall_interval: Interval | None
    located_recall: float | None
    precision: float | None
    precision_interval: Interval | None
    located_precision: float | None
    """Precision if every locating finding were right: an upper bound."""
    true_positives: int
    false_positives: int
    unsubstantiated: int
    unlocated: int
    duplicates: int
    filtered: int
    unjudged: int
    """Pairs of a finding and a plant that the judge did not answer."""
    unjudged_plants: int
    failed_reviews: int
    min_recall: float
    min_precision: float | None
    min_category_recall: dict[str, float]
    min_category_precision: dict[str, float]
    confidence: float | None
    precision_basis: Basis = "strict"
    gates: tuple[Gate, ...]
    per_category: dict[str, CategoryScore]
    per_source: dict[str, GroupScore]
    """Recall on `operator` plants is not recall on real bugs; that is `history`."""
    per_proof: dict[str, GroupScore]
    per_diff_size: dict[str, GroupScore]
    per_view: dict[str, GroupScore] = Field(default_factory=dict)
    """Past bugs only, by the `view` of their review."""
    consistency: Consistency | None


class Report(Setting, Judging, Baseline, Scores):
    """The result of a run."""

    per_suite: dict[str, CategoryScore] = Field(default_factory=dict)
    """Of a pooled report: a line for each run."""
    triaged_precision: float | None = None
    """Precision with published findings counted as true, and pending ones still as false."""
    pending: int = 0
    unchecked: int = 0
    """Findings that identify no plant, and on which there is no evidence or only `unknown`."""
    equivalent_excluded: int
    """Plants that nothing told from the original, those with a broken witness included."""
    broken_witnesses: int
    commit_ids: tuple[str, ...]
    review_exit_code: int | None
    """Of the last review."""
    review_usage: Usage
    seconds: float
    warnings: tuple[str, ...]
    reviews: tuple[ReviewFacts, ...] = Field(repr=False)
    baseline_reviews: tuple[Review, ...] = Field(repr=False)
    plants: tuple[PlantResult, ...] = Field(repr=False)
    findings: tuple[FindingResult, ...] = Field(repr=False)

    @model_validator(mode="after")
    def _refers_to_itself(self) -> Self:
        planted = {(plant.review, plant.id) for plant in self.plants}
        reviews = {plant.review for plant in self.plants} | {finding.review for finding in self.findings}
        judged = {
            (finding.review, verdict.plant) for finding in self.findings for verdict in finding.verdicts
        }
        if not reviews <= set(range(len(self.reviews))) or not judged <= planted:
            raise ValueError("a plant or finding refers to a review or plant that is not in the report")
        return self
