"""A plant is plain data: it can be stored, listed and applied without a parser."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from mutants.record import Record

Proof = Literal["witnessed", "differs", "classified", "unproven"]
SourceName = Literal["operator", "history", "model", "rules", "authored", "imported"]
BugSeverity = Annotated[
    Literal["low", "medium", "high"],
    BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word),
]
OriginEvidence = Literal["test", "model", "diff"]
BUG_SEVERITIES: tuple[BugSeverity, ...] = ("high", "medium", "low")
Problem = tuple[Literal["invalid", "equivalent"], str]
"""Why an edit is no plant: the kind of exclusion, and the reason."""

PROOF_STRENGTH: dict[Proof, int] = {"unproven": 0, "classified": 0, "differs": 1, "witnessed": 2}

# A finding locates a plant when it comes within this many lines of it.
NEAR_LINES = 3


class Witness(Record):
    """A command that passes on the original and fails on the mutant."""

    cmd: str = Field(min_length=1)
    args: tuple[str, ...] = ()


class Edit(Record):
    """Whole lines of one file, replaced. Lines are joined by a line feed, with none at the end."""

    file: str
    line: int = Field(ge=1)
    """The first line of the edit, in the commit."""
    original: str
    """The correct lines."""
    mutated: str
    """The faulty lines; empty when the lines are removed."""
    function_lines: tuple[int, int] | None = None
    """Set for removed code and for a past bug: the enclosing function in the commit, all of which locates it."""


class Plant(Edit):
    """One known bug."""

    id: str
    source: SourceName = "operator"
    """A `history` plant is not applied: the commit already holds `mutated`, and `original` is the later fix.
    Nor is an `imported` one. It has no fix, so `original` repeats `mutated`."""
    category: str
    operator: str
    defect: str
    """What is wrong, in a sentence for the judge."""
    severity: BugSeverity | None = None
    """How much it matters to users. Null where no model or person has said."""
    severity_reason: str | None = None
    package: str | None = None
    """The folder of the file's package, where that is not the top of the repository."""
    optional_as: Literal["remark", "old-code"] | None = None
    """A public set's comment that never counts: it names no defect, or none that the change introduced."""
    function: str | None = None
    proof: Proof = "unproven"
    example: str | None = None
    """Values on which the old and the new expression differ."""
    witness: Witness | None = None
    witnessed_by: str | None = None
    """The test or command that failed on the mutant."""
    evidence: str | None = None
    """For a `classified` plant: what a model said of its rule, without the plant and with it, or who labelled it."""
    also: tuple[Edit, ...] = ()
    """A `history` plant's other hunks."""
    fixed_by: str | None = None
    """The commit that fixed a `history` plant."""
    origin_evidence: OriginEvidence | None = None
    """For a past bug in its pull request: what shows that this change wrote it."""
    held_out: bool = False
    """In a result: a split keeps it from whoever tunes the reviewer, so only the JSON shows it."""
    hinted: bool = False
    """A comment beside a past bug warns of a problem, so it is easier to catch."""
    fix_in_diff: bool = False
    """Its correct text stands among the lines that the commit removed, so it is easier to catch."""

    def meets(self, required: Proof | None) -> bool:
        """Whether its proof is at least as strong as `--require-proof` asks."""
        return PROOF_STRENGTH[self.proof] >= PROOF_STRENGTH[required or "unproven"]

    @property
    def area(self) -> str:
        """Its package, or else its top folder."""
        return self.package or (self.file.partition("/")[0] if "/" in self.file else ".")

    @property
    def giveaway(self) -> str | None:
        return "diff" if self.fix_in_diff else "comment" if self.hinted else None

    def counts(self, least: BugSeverity) -> bool:
        """Whether `--min-bug-severity` holds a reviewer to it. A bug with no severity counts."""
        if self.optional_as:
            return False
        return self.severity is None or BUG_SEVERITIES.index(self.severity) <= BUG_SEVERITIES.index(least)

    @property
    def in_commit(self) -> bool:
        """Whether the commit holds the bug already, so that nothing is applied."""
        return self.source == "history" or self.is_imported

    @property
    def is_imported(self) -> bool:
        return self.source == "imported"

    @property
    def edits(self) -> tuple[Edit, ...]:
        return (self, *self.also)


class Exclusion(Record):
    """A plant that was left out, and why."""

    file: str
    line: int
    kind: Literal[
        "equivalent", "broken-witness", "blind-witness", "invalid", "weak-proof", "unviable", "unconfirmed"
    ]
    reason: str


class Skip(Record):
    """A file, or part of one, that takes no plants, and why."""

    file: str
    reason: str


def plant_id(file: str, line: int, original: str, mutated: str) -> str:
    """An id made from content, so that runs can be paired and cached."""
    return hashlib.sha256(json.dumps([file, line, original, mutated]).encode()).hexdigest()[:12]


def past_bug_id(fix: str) -> str:
    """A past bug is known by the commit that fixed it, wherever it is shown."""
    return hashlib.sha256(fix.encode()).hexdigest()[:12]
