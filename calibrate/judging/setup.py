"""Turns the options into a judge, before anything is spent."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from calibrate.errors import CalibrationError
from calibrate.models.model import Model
from calibrate.models.resolve import Models
from calibrate.schema.judging import ModelInfo, ModelUsage
from calibrate.settings.options import JudgeOptions
from calibrate.settings.roles import JUDGE
from judges.chat import NoAnswer
from judges.offline import offline_judge
from judges.prompt import PROMPT_VERSION, question, read_verdict
from judges.verdict import Claim, Defect, Judge, Unjudged, Verdict
from mutants.plant import Plant

# Raised when the offline judge's rules change, since runs judged by other rules cannot be compared.
OFFLINE_RULES = "offline-1"


@dataclass(frozen=True)
class ModelJudge:
    model: Model
    cached: bool

    def __call__(self, defect: Defect, claim: Claim, /, *, is_shared: bool = False) -> Verdict:
        """`is_shared` says that other questions are about this defect too."""
        asked = question(defect, claim)
        try:
            return self.model.ask(
                asked if is_shared else replace(asked, shared=0), read_verdict, cached=self.cached
            )[0]
        except NoAnswer as failure:
            raise Unjudged(str(failure)) from failure


@dataclass(frozen=True)
class ConfiguredJudge:
    ask: Judge
    """Never cached: the controls must test the judge as it is today."""
    info: ModelInfo
    jobs: int = 1
    model: Model | None = None
    _verdicts: dict[tuple[Defect, Claim], Verdict] = field(default_factory=dict)

    @property
    def cached(self) -> Judge:
        return ModelJudge(self.model, cached=True) if self.model else self._remembered

    def _remembered(self, defect: Defect, claim: Claim, /) -> Verdict:
        """A library user's judge may well call a model."""
        if (defect, claim) not in self._verdicts:
            self._verdicts[defect, claim] = self.ask(defect, claim)
        return self._verdicts[defect, claim]

    @property
    def reads_findings(self) -> bool:
        """The other judges go by where a finding points, and cost nothing."""
        return self.info.name not in ("offline", "location")

    def require_fixes(self, plants: Iterable[Plant]) -> None:
        if self.info.name == "offline" and any(plant.is_imported for plant in plants):
            raise CalibrationError(
                "no-judge",
                "The offline judge accepts only a quoted fix, and a public benchmark's bugs have none. Name a model "
                "with --model or --judge-cmd, or score by location alone with --scorer string.",
            )

    def keep_verdicts(self) -> None:
        """Called once the judge has passed its controls."""
        if self.model and self.model.cache:
            self.model.cache.commit()

    def usage(self, seconds: float) -> ModelUsage:
        return self.model.usage(seconds) if self.model else ModelUsage(seconds=round(seconds, 3))


def configure_judge(options: JudgeOptions, models: Models, own: Judge | None = None) -> ConfiguredJudge:
    jobs = models.options.judge_jobs
    if options.scorer == "string":
        return ConfiguredJudge(_by_location, ModelInfo(name="location"))
    if own is not None:
        name = getattr(own, "__qualname__", type(own).__qualname__)
        return ConfiguredJudge(own, ModelInfo(name="custom", model=name), jobs)
    if models.options.keyword(JUDGE) and not models.options.spec(JUDGE).cmd:
        return ConfiguredJudge(offline_judge, ModelInfo(name="offline", prompt_version=OFFLINE_RULES))
    try:
        model = models.require(JUDGE)
    except CalibrationError as error:
        if error.code != JUDGE.error:
            raise
        raise CalibrationError(
            error.code,
            f"{error.message}\nWith no key: --judge offline (accepts only a quoted fix), --judge-cmd CMD (any "
            "program), or --scorer string (location only).",
        ) from None
    if model.cache:
        model.cache.hold()
    return ConfiguredJudge(ModelJudge(model, cached=False), model.with_prompt(PROMPT_VERSION), jobs, model)


def _by_location(_defect: Defect, _claim: Claim) -> Verdict:
    return Verdict(True, 0.0, "Scored by location alone.")
