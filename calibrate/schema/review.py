"""What reviewing and judging produce: the evidence that scores are computed from."""

from typing import Literal, NamedTuple

from pydantic import Field

from calibrate.schema.finding import Finding, Usage
from calibrate.schema.public import PullRequest
from calibrate.schema.scores import Interval
from calibrate.schema.suite import View
from mutants.plant import Plant
from mutants.record import Record

Status = Literal["caught", "missed", "unjudged"]
BOT_FORMAT = "bot"


Outcome = Literal[
    "true-positive", "duplicate", "unsubstantiated", "unmatched", "unlocated", "unjudged", "filtered"
]


NoiseKind = Literal["invalid", "trivial", "repeat", "unchecked"]
FALSE_OUTCOMES: tuple[Outcome, ...] = ("unsubstantiated", "unmatched", "unlocated")


class Place(Record):
    """Lines that hold a plant, in the reviewer's line numbers."""

    file: str
    start: int
    end: int
    function_lines: tuple[int, int] | None = None
    """For removed code and past bugs: the enclosing function, all of which locates the plant."""


class PlacedPlant(Plant):
    planted_line: int
    """The plant's first line as the reviewer saw it."""
    places: tuple[Place, ...] = Field(min_length=1)
    """One for each hunk."""
    context: str
    """The code around the plant, as the reviewer and the judge saw it."""
    optional: bool = False
    """Below `--min-bug-severity`, or with `optionalAs`: no miss when skipped, and no noise when found."""


class PairVerdict(Record):
    """The judge's answer for one finding and one plant."""

    plant: str
    match: bool | None
    """Null when the judge gave no valid answer."""
    certainty: float | None = None
    reason: str


class Assessment(Record):
    """Whether a finding that identifies no plant is a real bug, and what shows it."""

    verdict: Literal["valid", "invalid", "trivial", "unknown"]
    evidence: Literal["decision", "later-fix", "model"]
    certainty: float | None = None
    reason: str = ""
    fixed_by: str | None = None
    """For `later-fix`: the commit that fixed the bug."""
    kind: str | None = None
    """How the assessor says that a false alarm goes wrong, such as `misread` or `style`."""


class Estimate(Record):
    """What the assessor's sample says of a finding outside it. The intervals are at 95%."""

    noise: Interval
    """The chance that it is invalid, trivial or a repeat. The upper end also counts what was left undecided."""
    false: Interval
    """The same with repeats left out, as precision leaves them."""
    false_share: float


class JudgedFinding(Finding):
    reproduced: bool | None = None
    """What a library user's verifier made of `repro`. It changes no score."""
    filtered: bool = False
    """Left out by `--min-severity` or `--top`."""
    verdicts: tuple[PairVerdict, ...] = ()
    """On the plants that it locates, and on past bugs elsewhere that the judge did not rule out."""
    rejected_afar: tuple[PairVerdict, ...] = ()
    """On missed past bugs that it does not locate, and does not identify either."""
    assessment: Assessment | None = None
    """The strongest evidence on a finding that identifies no plant; null when nothing has checked it."""
    estimate: Estimate | None = None
    """Set for a finding that was left out of the assessor's sample."""
    overruled: Assessment | None = None
    """What stood before a person's decision."""
    preexisting: bool = False
    """A finding that identifies no plant, and that the reviewer also raised on the unplanted commit."""
    at_head: bool | None = None
    """For a finding that identifies no plant: whether its function was unchanged at HEAD when it was judged."""

    @property
    def is_checked(self) -> bool:
        return self.assessment is not None and self.assessment.verdict != "unknown"


class ReviewKey(NamedTuple):
    """Tells a run's reviews apart."""

    case: int
    repeat: int
    baseline: bool


class ReviewInfo(Record):
    """One run of the reviewer."""

    case: int
    """The index of the case in the suite."""
    repeat: int = 0
    baseline: bool = False
    """True for a review of the unplanted commit."""
    commit: str
    pull_request: PullRequest | None = None
    """For a public benchmark: the repository that holds the commit, and the base."""
    view: View | None = None
    """How its past bugs were shown. Null for other plants, and in runs that did not record it."""
    cut: bool = False
    """The change was too large, and only some of its files were under review."""
    attempts: int = 1
    error: str | None = None
    """Why the review failed. Its plants are then unjudged."""
    exit_code: int | None = None
    seconds: float = 0.0
    format: str | None = None
    model: str | None = None
    usage: Usage = Usage()
    diff_lines: int = 0
    """Lines added or removed in the diff under review."""
    warnings: tuple[str, ...] = ()
    output: Literal["read", "silent", "unreadable"] = "read"
    """`unreadable` output is a failed review, unless `--unreadable miss` scored it as no findings."""
    reader: str | None = None
    """Who read its free prose, with their version; null when it has a fixed shape."""
    reader_usage: Usage = Usage()
    reader_seconds: float = 0.0
    """What a model took to read it."""
    not_reviewed: tuple[str, ...] = ()
    """Files that the reviewer says it left out. Their plants are misses, or unjudged for a hosted bot."""

    @property
    def key(self) -> ReviewKey:
        return ReviewKey(self.case, self.repeat, self.baseline)

    def bot_skipped(self, plant: PlacedPlant) -> bool:
        """The service kept the plant from its model, which so can have neither caught nor missed it."""
        return self.format == BOT_FORMAT and all(place.file in self.not_reviewed for place in plant.places)


class Review(ReviewInfo):
    plants: tuple[PlacedPlant, ...]
    findings: tuple[JudgedFinding, ...] = ()

    def edits_in(self, file: str | None) -> list[PlacedPlant]:
        """What makes the reviewer's copy of a file differ from the commit's."""
        return [plant for plant in self.plants if plant.file == file and not plant.in_commit]
