"""What a suite of a public benchmark says of its pull requests, and of the set that it came from."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from mutants.record import Record


def _repository_name(name: str) -> str:
    """It becomes a folder and part of an address, so it is held to what GitHub allows."""
    is_valid = re.fullmatch(r"(?a)[^\W_][\w-]{0,38}/(?!\.\.?$)[\w.-]{1,100}", name)
    if not is_valid or name.lower().endswith(".git"):
        raise ValueError("it is not a repository's OWNER/NAME")
    return name


RepositoryName = Annotated[str, AfterValidator(_repository_name)]
CommitId = Annotated[str, Field(pattern="^[0-9a-f]{40}$")]


class PullRequest(Record):
    """A change of another repository than the user's. Its head is the `commit` that stands beside it."""

    repository: RepositoryName
    """OWNER/NAME on GitHub."""
    number: int = Field(ge=1)
    base: CommitId
    """In a suite or a report, the merge base, where the diff starts."""
    mirror: RepositoryName | None = None
    """The set's own copy of the repository, which is asked first."""

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


class Benchmark(Record):
    """A public set, as it was imported."""

    name: str
    url: str
    authors: str
    licence: str
    revision: str
    """The commit of the user's copy, or else a digest of the files that were read."""
    labels: str
    """Which labels came from people, and which from models."""
    caveat: str
    """Why a score may flatter, and how it differs from the set's own."""
    pull_requests: int
    """In the files that were read. Each is a case of the whole suite, or is `dropped`."""
    comments: dict[str, int]
    """Every comment of those files, counted by what became of it."""
