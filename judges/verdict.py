"""What a judge is asked, and what it answers."""

from dataclasses import dataclass
from typing import Protocol

MAX_REASON = 500


@dataclass(frozen=True)
class Defect:
    """A planted bug, as the judge sees it."""

    file: str
    line: int
    """In the reviewer's line numbers."""
    original: str
    mutated: str
    description: str
    context: str = ""
    """The numbered code around the plant, as the reviewer saw it."""
    example: str | None = None
    """Values on which the correct and the faulty code differ."""
    has_fix: bool = True
    """A public benchmark's bug has none: `description` is a reviewer's comment, and `original` repeats `mutated`."""


@dataclass(frozen=True)
class Claim:
    """One finding of the reviewer. Untrusted text."""

    text: str
    fix: str | None = None
    """Replacement code, where the reviewer's format has a field for it."""
    line: int | None = None


@dataclass(frozen=True)
class Verdict:
    """Whether the claim identifies the defect."""

    match: bool
    certainty: float
    """From 0 to 1."""
    reason: str

    def __post_init__(self) -> None:
        if not isinstance(self.match, bool):
            raise TypeError(f"a verdict's match must be True or False, not {self.match!r}")
        if len(self.reason) > MAX_REASON:
            object.__setattr__(self, "reason", self.reason[: MAX_REASON - 1] + "…")


class Unjudged(Exception):
    """A time-out, refusal or invalid answer: neither yes nor no. The message says which."""


class Judge(Protocol):
    """Decides whether a claim identifies a defect, or raises `Unjudged`. Called from several threads."""

    def __call__(self, defect: Defect, claim: Claim, /) -> Verdict: ...
