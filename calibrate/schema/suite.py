"""A suite: plants frozen for replay. A run of one commit is a suite of one case."""

import hashlib
import json
from collections import Counter
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from calibrate.schema.public import Benchmark, PullRequest
from mutants.plant import Exclusion, Plant, Skip
from mutants.record import Record

Scope = Literal["diff", "file"]
View = Literal["introducing", "snapshot", "function", "healthy"]
NO_ORIGIN = "a bug with no trustworthy origin"
SplitPart = Literal["tune", "holdout"]


class Added(Record):
    file: str
    first: int = Field(ge=1)
    last: int = Field(ge=1)


class Case(Record):
    """One review."""

    commit: str = Field(pattern="^[0-9a-f]{7,64}$")
    pull_request: PullRequest | None = None
    """For a public benchmark: the repository that holds the commit, and the base. Null for the user's own."""
    subject: str = ""
    description: str | None = None
    """When set, this and `subject` replace the commit's message: they are those of a merged pull request."""
    scope: Scope = "diff"
    view: View | None = None
    """How past bugs are shown. Null for other plants. A `healthy` change has no known bug."""
    shown: tuple[str, ...] = ()
    """When set, the change was too large, and only its changes to these files are under review."""
    added: tuple[Added, ...] = ()
    """When set, the change under review is these lines of the commit, shown as new code under `subject`."""
    hidden: tuple[str, ...] = ()
    """Files to leave out of the checkout."""
    hidden_lines: tuple[Added, ...] = ()
    """Tests inside source files, to leave out likewise."""
    plants: tuple[Plant, ...]

    @field_validator("plants")
    @classmethod
    def _ids_differ(cls, plants: tuple[Plant, ...]) -> tuple[Plant, ...]:
        if len({plant.id for plant in plants}) != len(plants):
            raise ValueError("two plants of one case have the same id")
        if len({plant.in_commit for plant in plants}) > 1:
            raise ValueError("a case cannot hold history plants beside others")
        return plants

    @property
    def in_commit(self) -> bool:
        """Whether the commit is shown with nothing planted: it holds the bugs already, or is healthy."""
        return self.view == "healthy" or any(plant.in_commit for plant in self.plants)


class Dropped(Record):
    """A commit that gave no case, and why."""

    commit: str
    reason: str
    retry: bool = False
    """An option or a passing fault of the tests left it out, so `--extend` reads it again."""
    pull_request: str | None = None
    """For a public benchmark: OWNER/NAME#NUMBER."""


class Suite(Record):
    schema_version: Literal[1, 2, 3] = 3
    seed: int = 0
    cases: tuple[Case, ...]
    planter: str | None = None
    """The model or command that wrote the `model` plants."""
    benchmark: Benchmark | None = None
    """The public set that it was imported from."""
    part: SplitPart | None = None
    """Which part of a `split` it is."""
    commits_seen: int = 1
    dropped: tuple[Dropped, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    skipped: tuple[Skip, ...] = ()

    @model_validator(mode="after")
    def _is_imported_whole(self) -> Self:
        marks = {self.benchmark is not None, *(case.pull_request is not None for case in self.cases)}
        if len(marks | {plant.is_imported for plant in self.plants}) > 1:
            raise ValueError(
                "`benchmark`, `pullRequest` and `imported` plants go together, in every case or none"
            )
        return self

    @property
    def plants(self) -> list[Plant]:
        return [plant for case in self.cases for plant in case.plants]

    @property
    def fixes(self) -> set[str]:
        return {plant.fixed_by for plant in self.plants if plant.fixed_by}

    @property
    def drop_reasons(self) -> list[tuple[str, int]]:
        """Each with its number of commits, the commonest first."""
        return Counter(each.reason for each in self.dropped).most_common()

    def describe_dropped(self) -> str:
        listed = "; ".join(f"{reason} ({number})" for reason, number in self.drop_reasons)
        return f"Commits looked at: {self.commits_seen}. Dropped: {listed}."

    @property
    def fingerprint(self) -> str:
        """Equal for suites that put the same questions to a reviewer and a judge, and count the same bugs."""
        content = [
            [
                case.commit,
                case.hidden,
                [[a.file, a.first, a.last] for a in (*case.added, *case.hidden_lines)],
                [_essence(plant) for plant in case.plants],
                *filter(None, [case.shown, case.description, case.pull_request and case.pull_request.base]),
            ]
            for case in self.cases
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _essence(plant: Plant) -> list[object]:
    edits = [[edit.file, edit.line, edit.original, edit.mutated, edit.function_lines] for edit in plant.edits]
    return [plant.id, plant.category, plant.defect, edits, *filter(None, [plant.severity, plant.optional_as])]
