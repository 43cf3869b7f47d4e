"""Turns the options into an assessor, before anything is spent."""

from dataclasses import dataclass, field, replace

from calibrate.errors import CalibrationError
from calibrate.models.model import Model
from calibrate.models.resolve import Models
from calibrate.schema.judging import AssessorInfo, ModelInfo
from calibrate.settings.options import JudgeOptions
from calibrate.settings.roles import ASSESSOR, JUDGE
from judges.assessor import ASSESSOR_VERSION, Excerpt, Opinion, assessor_question, read_opinion
from judges.chat import NoAnswer

LEAST_SAMPLE, SAMPLE_A_REVIEW = 60, 4


@dataclass(frozen=True)
class Assessor:
    model: Model
    jobs: int
    is_asked_for: bool = True
    """False where it is on only because a model is."""
    checks_all: bool = False
    records: list[AssessorInfo] = field(default_factory=list)
    """One for each time that it has assessed this run, which pays for its controls once."""

    def sample_size(self, findings: int, reviews: int) -> int:
        return findings if self.checks_all else min(findings, max(LEAST_SAMPLE, SAMPLE_A_REVIEW * reviews))

    @property
    def info(self) -> ModelInfo:
        return self.model.with_prompt(ASSESSOR_VERSION)

    def ask(self, excerpt: Excerpt, is_shared: bool = False, *, cached: bool = True) -> Opinion | NoAnswer:
        """Controls are not cached, since they must test the assessor as it is today."""
        asked = assessor_question(excerpt)
        try:
            return self.model.ask(
                asked if is_shared else replace(asked, shared=0), read_opinion, cached=cached
            )[0]
        except NoAnswer as failure:
            return failure


def configure_assessor(options: JudgeOptions, models: Models, judge: Model | None) -> Assessor | None:
    if "assess" in options.model_fields_set and not options.assess:
        return None
    is_asked_for = options.assess or models.options.spec(ASSESSOR).is_named
    # A program that judges may know only the judge's question.
    fallback = judge if is_asked_for or (judge and not judge.is_command) else None
    if not (is_asked_for or fallback or models.options.model or models.options.model_base_url):
        return None
    if model := models.find(ASSESSOR, fallback) or models.find(ASSESSOR, models.find(JUDGE)):
        return Assessor(model, models.options.judge_jobs, is_asked_for, options.assess)
    raise CalibrationError(
        "usage",
        "--assess needs a model, and there is none. Name one with --model, --assessor or --assessor-cmd.",
    )
