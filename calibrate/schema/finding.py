"""A reviewer's output, once read."""

from typing import Literal

from pydantic import Field

from mutants.record import Record

Severity = Literal["info", "low", "medium", "high", "critical"]
SEVERITY_RANK: dict[Severity, int] = {"info": 0, "low": 1, "medium": 2, "high": 3, "critical": 4}


class Finding(Record):
    """One thing that the reviewer says is wrong."""

    file: str | None = None
    """Relative to the repository; null when the finding has no usable place."""
    line: int | None = None
    """The first line, from 1; 0 means the whole file."""
    end_line: int | None = None
    text: str
    severity: Severity | None = None
    confidence: float | None = None
    fix: str | None = None
    """Replacement code, where the format has a field for it."""
    rule: str | None = None
    repro: str | None = None
    """Kept, never run."""

    @property
    def gravity(self) -> int:
        """For ordering. A finding that states no severity ranks as medium."""
        return SEVERITY_RANK[self.severity or "medium"]


class Usage(Record):
    """What a reviewer or judge says that it spent; null where it does not say."""

    cost_usd: float | None = None
    estimated: bool = False
    """The cost is that of the tokens at list prices."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    """Of `inputTokens`, those that came from the provider's prompt cache; likewise `cacheWriteTokens`."""
    cache_write_tokens: int | None = None


class Reading(Record):
    """Everything read from one review."""

    format: str
    findings: tuple[Finding, ...] = ()
    """In order of appearance, those without a place included."""
    failure: str | None = None
    """Why the review cannot be scored: an error envelope, cut-off JSON, a limit passed."""
    understood: bool = True
    """False when the output holds neither findings nor a clean verdict."""
    usage: Usage = Usage()
    model: str | None = None
    """The model that the reviewer says it used."""
    not_reviewed: tuple[str, ...] = ()
    """Files that the reviewer says it left out."""
    reader: str | None = None
    """Who read its free prose, with their version; null when it has a fixed shape."""
    reader_usage: Usage = Field(default=Usage(), exclude=True)
    warnings: tuple[str, ...] = Field(default=(), exclude=True)
    silent: bool = Field(default=False, exclude=True)
    """The reviewer printed nothing, which is a clean review only if others of the run show that it works."""
    prose: str | None = Field(default=None, exclude=True)
    """The free prose, out of any envelope, where a model could read it better than rules."""
