"""Turns the options into an assessor, before anything is spent."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.judging.setup import ConfiguredJudge, judges_model
from calibrate.models.command import CommandChat
from calibrate.models.model import NamedModel
from calibrate.schema.judging import ModelInfo, ModelUsage
from calibrate.settings.options import AssessOptions, JudgeOptions
from calibrate.store.runs import Store
from calibrate.system.text import redact
from judges import providers
from judges.assessor import ASSESSOR_VERSION, Excerpt, Opinion, assessor_question, read_opinion
from judges.chat import NoAnswer

# It has to follow code through, where a judge only compares two statements.
TIMEOUT_FACTOR = 3


@dataclass(frozen=True)
class Assessor:
    model: NamedModel
    facts: ModelInfo
    jobs: int

    @property
    def family(self) -> str | None:
        return providers.family(self.facts.model or "") or (
            None if self.facts.base_url else providers.family(self.facts.name)
        )

    def ask(self, excerpt: Excerpt, *, cached: bool = True) -> Opinion | NoAnswer:
        """Controls are not cached, since they must test the assessor as it is today."""
        try:
            model = self.model if cached else replace(self.model, answers=None)
            return model.ask(assessor_question(excerpt), read_opinion)[0]
        except NoAnswer as failure:
            return failure

    def spend(self, asked: int, seconds: float) -> ModelUsage:
        chat = self.model.chat
        return ModelUsage(
            calls=chat.calls,
            cached=max(0, asked - chat.calls),
            input_tokens=chat.tokens.input,
            output_tokens=chat.tokens.output,
            seconds=round(seconds, 3),
        )


def configure_assessor(
    options: AssessOptions,
    judging: JudgeOptions,
    judge: ConfiguredJudge | None,
    cwd: Path,
    store: Store | None,
) -> Assessor | None:
    if not options.wants_assessor:
        return None
    timeout, answers, url = (
        TIMEOUT_FACTOR * judging.judge_timeout,
        store.answers if store else None,
        options.assessor_base_url,
    )
    if options.assessor_cmd:
        if options.assessor or url:
            raise CalibrationError(
                "usage",
                "--assessor-cmd is an assessor of its own. Drop it, or --assessor and --assessor-base-url.",
            )
        chat = CommandChat.of(options.assessor_cmd, "--assessor-cmd", cwd, options.assessor_env, timeout)
        model = NamedModel.of_command(chat, options.assessor_cmd, answers)
    elif options.assessor or url:
        try:
            endpoint = providers.resolve(options.assessor, tier="mid", base_url=url, env=os.environ)
        except providers.NoProvider as error:
            raise CalibrationError("no-judge", f"--assessor: {error}") from None
        # A server that was given no model's name answers with whatever it has loaded.
        model = NamedModel.at(
            endpoint, timeout, answers if ":" in (options.assessor or "") or not url else None
        )
    elif own := judges_model(judging, judge, cwd, timeout, answers, by_command=True):
        model, url = own, judging.judge_base_url
    else:
        raise CalibrationError(
            "usage",
            "--assess uses the judge's model, and there is none. Name one with --assessor or --assessor-cmd.",
        )
    base_url = redact(url.partition("?")[0]) if url else None
    facts = ModelInfo(
        name=model.provider, model=model.name, base_url=base_url, prompt_version=ASSESSOR_VERSION
    )
    return Assessor(model, facts, judging.judge_jobs)
