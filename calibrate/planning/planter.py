"""Asks a model for plants. Its answers are data, checked like any plant."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from calibrate.errors import CalibrationError, CommitError
from calibrate.git.change import Change
from calibrate.git.client import PLAIN_DIFF, literal
from calibrate.models.model import Model
from calibrate.models.resolve import advice_for
from calibrate.planning.files import changed_sources
from calibrate.planning.job import PlanJob
from calibrate.planning.related import related_code
from calibrate.reviewers.builtin.regions import split
from calibrate.settings.roles import PLANTER
from calibrate.system.redaction import redact
from calibrate.system.text import clip
from judges.chat import NoAnswer, Question
from judges.prompt import fence, object_schema, read_object
from judges.verdict import Unjudged
from mutants.catalogue import OTHER
from mutants.generate import Candidate, SourceFile
from mutants.languages import NOT_SOURCE, has_outline, language_of
from mutants.plant import Exclusion, Plant, Skip
from mutants.proposed import proposed_plant

DIFF_CHARACTERS, RELATED_CHARACTERS, MOST_ANSWERS = 60_000, 30_000, 100
_FIELDS = {name: {"type": "string"} for name in ("file", "original", "mutated", "category", "defect")}
_SCHEMA = object_schema(
    {"plants": {"type": "array", "items": object_schema({**_FIELDS, "line": {"type": "integer"}})}}
)


class _Proposal(BaseModel):
    """Any other field, a witness command above all, is ignored."""

    file: str
    line: int
    original: str
    mutated: str
    category: str = OTHER
    defect: str = ""


@dataclass(frozen=True)
class Planter:
    job: PlanJob
    model: Model

    @classmethod
    def of(cls, job: PlanJob) -> "Planter":
        return cls(job, job.models.require(PLANTER))

    def fit_sources(self, change: Change) -> tuple[dict[str, SourceFile], list[Skip]]:
        found, skipped = changed_sources(self.job.options, change)
        reasons = {source.path: _why_unfit(source) for source in found}
        skipped += [Skip(file=path, reason=reason) for path, reason in reasons.items() if reason]
        return {source.path: source for source in found if not reasons[source.path]}, skipped

    def ask(self, change: Change, sources: Sequence[SourceFile], system: str, request: str) -> list[object]:
        """`request` follows the code."""
        commit = change.commit
        sides = [each for each in (commit.parent, commit.id) if each]
        command = ("diff-tree", "-p", "--root", "--no-commit-id", "-U30", *PLAIN_DIFF, *sides, "--")
        patches = {
            s.path: change.repo.git(*command, literal(s.path)).decode(errors="replace") for s in sources
        }
        regions = split(patches, DIFF_CHARACTERS)
        if len(regions) > 1:
            self.job.listener.note(f"{commit.id[:12]} is large, so the planter sees only its first part.")
        related = related_code(change, list(sources), RELATED_CHARACTERS)
        user = f"{fence('DIFF', regions[0].text)}\n\n{fence('CALLERS AND CALLEES', related)}\n\n{request}"
        question = Question(system, user, _SCHEMA, effort=None)
        try:
            with self.job.listener.progress("Asking the planter", 1):
                # Not cached, so that planning again gives other plants.
                plants, _ = self.model.ask(question, _proposals, cached=False)
        except NoAnswer as error:
            message = f"The planter gave no usable answer for {commit.id[:12]}: {error}\n{advice_for(error, PLANTER)}"
            if error.fatal:
                raise CalibrationError("setup-failed", message) from None
            raise CommitError("setup-failed", message, "the planter gave no usable answer") from None
        return plants[:MOST_ANSWERS]


def _proposals(text: str) -> list[object]:
    if not isinstance(plants := read_object(text).get("plants"), list):
        raise Unjudged("it has no list of `plants`")
    return plants


def _why_unfit(source: SourceFile) -> str | None:
    """The planter is not paid for answers that could not be checked."""
    if not has_outline(source.path):
        return NOT_SOURCE
    if not source.lines:
        return "no lines were added"
    language = language_of(source.path)
    return language.unchecked_reason(source.path, source.data) if language.wheels else None


def checked_proposal(
    answer: object, sources: dict[str, SourceFile], *, must_behave_otherwise: bool = True
) -> Plant | Exclusion:
    """Its category is the model's own word."""
    try:
        proposal = _Proposal.model_validate(answer)
    except ValidationError:
        return Exclusion(
            file="?", line=0, kind="invalid", reason="the model's plant lacks a file, line or code"
        )
    if proposal.file not in sources:
        reason = "the model's plant is not in a changed source file"
        return Exclusion(file=clip(proposal.file, 200), line=0, kind="invalid", reason=reason)
    defect = clip(redact(proposal.defect), 500)
    return proposed_plant(
        sources[proposal.file],
        proposal.line,
        proposal.original,
        proposal.mutated,
        proposal.category,
        defect,
        must_behave_otherwise=must_behave_otherwise,
    )


def candidate_of(plant: Plant) -> Candidate:
    return Candidate(plant.file, plant.line, plant.category, plant.operator, plant.function, lambda: plant)
