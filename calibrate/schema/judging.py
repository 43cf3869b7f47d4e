"""The models that read, judged and assessed a run, and how far they can be trusted."""

from typing import Literal

from calibrate.schema.finding import Severity
from mutants.record import Record


class ModelInfo(Record):
    name: str
    """A provider, `offline`, `command`, `custom` or `location`."""
    model: str | None = None
    """The model; for `command`, the command's name."""
    base_url: str | None = None
    effort: str | None = None
    prompt_version: str | None = None
    identity: str | None = None
    """A digest of all that can change its answers: model, address, effort, prompt, a command's files."""

    def is_same(self, other: "ModelInfo") -> bool:
        """By identity where both have one, since one script has another path in every clone."""
        if self.identity and other.identity:
            return self.identity == other.identity
        return dict(self, identity=None) == dict(other, identity=None)

    def __str__(self) -> str:
        details = ", ".join(filter(None, [self.base_url, self.effort, self.prompt_version, self.identity]))
        return ":".join(filter(None, [self.name, self.model])) + (f" [{details}]" if details else "")


class ModelUsage(Record):
    calls: int = 0
    cached: int = 0
    """Answers that were taken from the store."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    """Of `inputTokens`, those that came from the provider's prompt cache; likewise `cacheWriteTokens`."""
    cache_write_tokens: int = 0
    cost_usd: float | None = None
    """An estimate, at list prices. Null when the price of a call is not known."""
    seconds: float = 0.0
    call_seconds: float = 0.0
    """The sum over the calls, which run side by side."""


class Control(Record):
    """A reviewer with a known score, put through a judge."""

    reviewer: Literal["echo", "oracle", "decoy"]
    judge: Literal["reference", "configured"]
    plants: int
    accepted: int
    unanswered: int = 0
    slips: int = 0
    """Wrong first answers, whether or not the second was right."""


class AssessorInfo(Record):
    """Who assessed findings, and whether it earned its trust."""

    model: ModelInfo
    trusted: bool | None = None
    """Whether it passed its controls; null when it had nothing to assess."""
    plants: int = 0
    """Of the controls. A true statement of each defect was put to it on the faulty and on the correct code."""
    upheld: int = 0
    refuted: int = 0
    usage: ModelUsage = ModelUsage()


class ReaderInfo(ModelInfo):
    """Its name is `rules`, `command` or a provider."""

    version: str
    """Of the rules, or of the model's prompt."""

    def __str__(self) -> str:
        if self.name == "rules":
            return self.version
        # Not by a command's path, which is another in every clone.
        return f"{self.name if self.name == 'command' else self.model} ({self.version}, {self.identity})"


class Judging(Record):
    """Who judged, and how far they can be trusted."""

    scorer: Literal["judge", "string"]
    judge: ModelInfo
    judge_usage: ModelUsage = ModelUsage()
    recall_is_lower_bound: bool
    second_look: bool = False
    """Whether missed past bugs were also held against findings outside their fix's functions."""
    judge_agreement: float | None = None
    configured_judge_bounded: bool | None = None
    configured_judge_echo_recall: float | None = None
    controls: tuple[Control, ...] = ()
    min_severity: Severity | None = None
    top: int | None = None
    assessor: AssessorInfo | None = None

    @property
    def was_assessed(self) -> bool:
        return bool(self.assessor and self.assessor.trusted)

    @property
    def by_location(self) -> bool:
        return self.scorer == "string"
