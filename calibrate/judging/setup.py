"""Turns the judge options into a judge, before anything is spent."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.models.command import CommandChat
from calibrate.models.model import NamedModel
from calibrate.schema.judging import ModelInfo, ModelUsage
from calibrate.settings.options import JudgeOptions
from calibrate.store.runs import Store
from calibrate.store.verdicts import CachedJudge
from calibrate.system.text import redact, redact_command
from judges import providers
from judges.model import ModelJudge
from judges.offline import offline_judge
from judges.prompt import PROMPT_VERSION
from judges.verdict import Claim, Defect, Judge, Verdict

# Raised when the offline judge's rules change, since runs judged by other rules cannot be compared.
OFFLINE_RULES = "offline-1"


@dataclass(frozen=True)
class ConfiguredJudge:
    ask: Judge
    facts: ModelInfo
    jobs: int = 1
    cache: CachedJudge | None = None
    endpoint: providers.Endpoint | None = None
    """Where the judge's model is reached, when that is by API."""

    @property
    def identity(self) -> str:
        return hashlib.sha256(self.facts.model_dump_json().encode()).hexdigest()[:16]

    @property
    def cached(self) -> Judge:
        """For findings. The controls use `ask`, since they must test the judge as it is today."""
        return self.cache or self.ask

    def keep_verdicts(self) -> None:
        if self.cache:
            self.cache.keep()

    @property
    def family(self) -> str | None:
        if self.facts.name in ("offline", "location"):
            return None
        return providers.family(self.facts.model or "") or (
            None if self.facts.base_url else providers.family(self.facts.name)
        )

    def spend(self, seconds: float) -> ModelUsage:
        if not isinstance(self.ask, ModelJudge):
            return ModelUsage(seconds=round(seconds, 3))
        tokens = self.ask.chat.tokens
        return ModelUsage(
            calls=self.ask.chat.calls,
            cached=self.cache.hits if self.cache else 0,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            seconds=round(seconds, 3),
        )


def configure_judge(
    options: JudgeOptions, cwd: Path, store: Store | None, own: Judge | None = None
) -> ConfiguredJudge:
    if options.scorer == "string":
        return ConfiguredJudge(_by_location, ModelInfo(name="location"))
    if own is not None:
        name = getattr(own, "__qualname__", type(own).__qualname__)
        return ConfiguredJudge(own, ModelInfo(name="custom", model=name), options.judge_jobs)
    if options.judge_cmd:
        if options.judge or options.judge_base_url:
            raise CalibrationError(
                "usage", "--judge-cmd is a judge of its own. Drop it, or --judge and --judge-base-url."
            )
        chat = CommandChat.of(options.judge_cmd, "--judge-cmd", cwd, options.judge_env, options.judge_timeout)
        facts = ModelInfo(
            name="command", model=redact_command(options.judge_cmd), prompt_version=PROMPT_VERSION
        )
        return ConfiguredJudge(ModelJudge(chat), facts, options.judge_jobs)
    if options.judge == "offline":
        return ConfiguredJudge(offline_judge, ModelInfo(name="offline", prompt_version=OFFLINE_RULES))
    try:
        endpoint = providers.resolve(
            options.judge, tier=options.tier, base_url=options.judge_base_url, env=os.environ
        )
    except providers.NoProvider as error:
        raise CalibrationError(
            "no-judge",
            f"{error}\nWith no key: --judge offline (accepts only a quoted fix), --judge-cmd CMD (any program), "
            "or --scorer string (location only).",
        ) from None
    facts = ModelInfo(
        name=endpoint.provider,
        # A server that was given no model's name answers with whatever it has loaded.
        model=None if endpoint.compatible and ":" not in (options.judge or "") else endpoint.model,
        base_url=redact(options.judge_base_url.partition("?")[0]) if options.judge_base_url else None,
        prompt_version=PROMPT_VERSION,
    )
    judge = ModelJudge(providers.connect(endpoint, timeout=options.judge_timeout))
    cache = CachedJudge(judge, facts.model_dump_json(), store.verdicts) if store and facts.model else None
    return ConfiguredJudge(judge, facts, options.judge_jobs, cache, endpoint)


def _by_location(_defect: Defect, _claim: Claim) -> Verdict:
    return Verdict(True, 0.0, "Scored by location alone.")


def judges_model(
    options: JudgeOptions,
    judge: ConfiguredJudge | None,
    cwd: Path,
    timeout: float,
    answers: Path | None,
    *,
    by_command: bool,
) -> NamedModel | None:
    """For other questions than verdicts. `by_command` lets a `--judge-cmd` serve too."""
    if judge and judge.endpoint:
        # A server that was given no model's name answers with whatever it has loaded.
        return NamedModel.at(judge.endpoint, timeout, answers if judge.facts.model else None)
    if by_command and options.judge_cmd:
        chat = CommandChat.of(options.judge_cmd, "--judge-cmd", cwd, options.judge_env, timeout)
        return NamedModel.of_command(chat, options.judge_cmd, answers)
    return None
