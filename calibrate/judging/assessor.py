"""Turns the options into an assessor, before anything is spent."""

from dataclasses import dataclass

from calibrate.errors import CalibrationError
from calibrate.models.model import Model
from calibrate.models.resolve import Models
from calibrate.schema.judging import ModelInfo
from calibrate.settings.options import JudgeOptions
from calibrate.settings.roles import ASSESSOR, JUDGE
from judges.assessor import ASSESSOR_VERSION, Excerpt, Opinion, assessor_question, read_opinion
from judges.chat import NoAnswer


@dataclass(frozen=True)
class Assessor:
    model: Model
    jobs: int

    @property
    def info(self) -> ModelInfo:
        return self.model.with_prompt(ASSESSOR_VERSION)

    def ask(self, excerpt: Excerpt, *, cached: bool = True) -> Opinion | NoAnswer:
        """Controls are not cached, since they must test the assessor as it is today."""
        try:
            return self.model.ask(assessor_question(excerpt), read_opinion, cached=cached)[0]
        except NoAnswer as failure:
            return failure


def configure_assessor(options: JudgeOptions, models: Models, judge: Model | None) -> Assessor | None:
    # `--no-assess` switches off one that a config file names.
    is_implied = models.options.spec(ASSESSOR).is_named and "assess" not in options.model_fields_set
    if not (options.assess or is_implied):
        return None
    if model := models.find(ASSESSOR, judge) or models.find(ASSESSOR, models.find(JUDGE)):
        return Assessor(model, models.options.judge_jobs)
    raise CalibrationError(
        "usage",
        "--assess needs a model, and there is none. Name one with --model, --assessor or --assessor-cmd.",
    )
