"""Exit codes, and the one exception that means "could not measure"."""

from enum import IntEnum
from typing import Literal


class Exit(IntEnum):
    PASS = 0
    COULD_NOT_MEASURE = 1
    GATE_FAILED = 2
    INCONCLUSIVE = 3


ErrorCode = Literal[
    "usage",
    "bad-input",
    "git",
    "no-plants",
    "dirty-tree",
    "in-flight",
    "setup-failed",
    "reviewer-failed",
    "no-judge",
    "control-failed",
    "unjudged",
    "cost-limit",
    "mismatch",
    "coverage-incomplete",
    "interrupted",
    "system",
    "internal",
]


class CalibrationError(Exception):
    """Could not measure. The message names the cause and the way out."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code: ErrorCode = code
        self.message = message

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can leave a worker process."""
        return CalibrationError, (self.code, self.message), vars(self)


class CommitError(CalibrationError):
    """A fault of one commit. In a plan over many, it only drops that commit, with `summary` as the reason."""

    def __init__(self, code: ErrorCode, message: str, summary: str) -> None:
        super().__init__(code, message)
        self.summary = summary
