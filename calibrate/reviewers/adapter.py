"""The Reviewer seam: a checkout in, raw output and its usage out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from calibrate.checkout.workplace import Workplace
from calibrate.records.finding import Finding, Usage


@dataclass(frozen=True)
class Output:
    """What one call of a reviewer gave, before it is read."""

    text: bytes = b""
    findings: tuple[Finding, ...] | None = None
    """From a reviewer that gives values, not text."""
    log: bytes = b""
    """The end of its stderr."""
    exit_code: int | None = None
    usage: Usage | None = None
    """Where the adapter knows it; otherwise it is read from the text."""
    failure: str | None = None
    """Why there is nothing to read."""
    crash: str | None = None
    """Why the text cannot be scored, whatever it says."""
    advice: str = ""
    """What to add to `crash` when the text does hold findings."""


class ReviewerAdapter(ABC):
    command: str | None = None
    """How reports name the reviewer."""

    @abstractmethod
    def __call__(self, workplace: Workplace) -> Output: ...

    def identity(self) -> str | None:
        """A fingerprint that changes when the reviewer does, as far as can be seen from here."""
        return None

    def doubts(self, in_place: bool) -> Iterable[str]:
        """What looks wrong with the set-up, short of being sure."""
        return ()

    def rehearse(self) -> None:  # noqa: B027
        """`--dry-run`: raises for what would stop a real call."""
