"""The models that read, judged and assessed a run, and how far they can be trusted."""

from typing import Literal

from calibrate.schema.finding import Severity
from mutants.record import Record


class ModelInfo(Record):
    name: str
    """A provider, `offline`, `command`, `custom` or `location`."""
    model: str | None = None
    """The model; for `command`, the command."""
    base_url: str | None = None
    prompt_version: str | None = None


class ModelUsage(Record):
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


class ReaderInfo(Record):
    name: str
    """`rules`, `command` or a provider."""
    model: str | None = None
    """The model; for `command`, the command."""
    version: str
    """Of the rules, or of the model's prompt."""

    def __str__(self) -> str:
        return f"{self.model or self.name} ({self.version})" if self.name != "rules" else self.version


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
