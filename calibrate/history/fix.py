"""A change that may be a fix, and what is known of one that is."""

from dataclasses import dataclass

from calibrate.git.history import Logged
from mutants.fixes.hunks import Hunk


@dataclass(frozen=True)
class FixCandidate:
    """A commit, or a merged pull request whose test and fix are separate commits."""

    commit: Logged
    branch: tuple[Logged, ...] = ()
    """Oldest first."""
    is_advisory: bool = False
    """It was merged from the private fork of a security advisory."""

    @property
    def message(self) -> str:
        return "\n\n".join(each.message.strip() for each in (self.commit, *self.branch))

    @property
    def subject(self) -> str:
        """A host's merge commit has the request's title in its body."""
        lines = [line for line in self.message.split("\n") if line.strip()] or [""]
        is_merge = (self.branch or self.is_advisory) and lines[0].startswith("Merge ")
        return lines[1].removeprefix("* ") if is_merge and lines[1:] else lines[0]


@dataclass(frozen=True)
class Fix:
    commit: str
    parent: str
    subject: str
    message: str
    hunks: tuple[Hunk, ...]
    sources: tuple[str, ...]
    tests: tuple[str, ...]
    """Its test files and their data."""
    changelogs: tuple[str, ...]
    inline_tests: tuple[str, ...] = ()
    """The source files in which it changed tests."""
    is_security: bool = False

    @property
    def files(self) -> list[str]:
        """Those that held the bug."""
        return list(dict.fromkeys(hunk.edit.file for hunk in self.hunks))
