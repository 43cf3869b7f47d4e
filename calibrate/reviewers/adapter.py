"""The Reviewer seam: a checkout in, raw output and its usage out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from calibrate.checkout.workspace import Reviewer, Workspace
from calibrate.git.repository import Folder
from calibrate.schema.finding import Finding, Usage
from calibrate.settings.options import Options
from calibrate.store.runs import Store
from calibrate.system.listener import Listener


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
    seconds: float | None = None
    """Where that is not how long the call took."""
    failure: str | None = None
    """Why there is nothing to read."""
    crash: str | None = None
    """Why the text cannot be scored, whatever it says."""
    advice: str = ""
    """What to add to `crash` when the text does hold findings."""


class ReviewId(NamedTuple):
    """Names a review, and stays the same when its run is resumed."""

    run_id: str
    name: str


@dataclass(frozen=True)
class ReviewerSetup:
    """What the table of reviewers chooses by, and makes one from."""

    repo: Folder
    options: Options
    store: Store
    listener: Listener
    function: Reviewer | None = None


class ReviewerAdapter(ABC):
    command: str | None = None
    """How reports name the reviewer."""
    is_remote = False
    """Its review outlives a kill, and one that failed would fail again if it were asked for at once."""

    @abstractmethod
    def __call__(self, workspace: Workspace, review: ReviewId) -> Output: ...

    def release(self, review: ReviewId) -> None:  # noqa: B027
        """The output is stored, so whatever the call left elsewhere can go."""

    def resume_hint(self, run_id: str) -> str:
        """What to tell of a run that stops early."""
        return ""

    def identity(self) -> str | None:
        """A fingerprint that changes when the reviewer does, as far as can be seen from here."""
        return None

    def setup_warnings(self, in_place: bool) -> Iterable[str]:
        """What looks wrong with the set-up, short of being sure."""
        return ()

    def check_ready(self) -> None:  # noqa: B027
        """`--dry-run`: raises for what would stop a real call."""
