"""A public set's records, with every comment and its labels, in one shape for all sets."""

from dataclasses import dataclass
from pathlib import Path

from calibrate.schema.public import PullRequest
from mutants.plant import BugSeverity


@dataclass(frozen=True)
class Comment:
    path: str
    """The set's word. It is only ever looked up among a commit's files."""
    lines: tuple[int, int] | None
    """The first and the last, in order. None where it names no line."""
    text: str
    accepted: bool
    category: str
    """The set's own, in lower case and with hyphens."""
    is_defect: bool
    """Its category is about what the code does, and not about its style, tests or documentation."""
    source: str
    """The kind of its author, in the set's own terms."""
    author: str
    in_base: bool = False
    """Its lines are those of the merge base, and not of the head."""
    introduced: bool | None = None
    """Whether the pull request wrote the fault. None where the set does not say."""
    severity: BugSeverity | None = None
    severity_reason: str | None = None


@dataclass(frozen=True)
class LabelledPull:
    pull_request: PullRequest
    """Its `base` is as the set gives it, which may be ahead of the merge base."""
    head: str
    comments: tuple[Comment, ...]
    language: str | None = None
    title: str = ""
    description: str = ""
    unusable: str | None = None
    """Why the set's own files rule it out."""


@dataclass(frozen=True)
class About:
    """What a suite and its reports say of a set."""

    name: str
    url: str
    authors: str
    licence: str
    labels: str
    own_score: str


@dataclass(frozen=True)
class DataSet:
    about: About
    files: tuple[Path, ...]
    revision: str
    pulls: tuple[LabelledPull, ...]
