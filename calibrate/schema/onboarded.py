"""What `init` found and did."""

from typing import Literal

from calibrate.schema.forecast import Forecast
from mutants.record import Record

FileKind = Literal["config", "suite", "workflow"]


class FoundLanguage(Record):
    name: str
    files: int
    """Tracked source files, less tests and generated code."""
    missing_extra: str | None = None


class SetUpFile(Record):
    kind: FileKind
    path: str
    written: bool
    """False when it was there already, and was left alone."""


class SuiteMix(Record):
    past_bugs: int
    other_plants: int
    witnessed: int


class Onboarded(Record):
    languages: tuple[FoundLanguage, ...]
    reviewers: tuple[str, ...]
    """The known reviewer programs on PATH."""
    review_cmd: str | None
    judge: str | None
    witness_cmd: str | None = None
    """The tests, unless there are none or they did not work."""
    files: tuple[SetUpFile, ...]
    suite: SuiteMix | None = None
    forecast: Forecast | None = None
    """Null when a config that was there already names no suite, or cannot run as it is."""
    notes: tuple[str, ...]
    next: str
    """The one command to run next."""
