"""From options to a role's model, before anything is spent."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.models import providers
from calibrate.models.budget import Budget
from calibrate.models.cache import AnswerCache
from calibrate.models.command import CommandChat
from calibrate.models.identity import command_identity, endpoint_identity
from calibrate.models.meter import MeteredChat
from calibrate.models.model import Model
from calibrate.models.prices import Price
from calibrate.models.providers.pace import Pace
from calibrate.schema.judging import ModelInfo
from calibrate.schema.naming import command_name
from calibrate.settings.options import ModelOptions
from calibrate.settings.roles import JUDGE, READER, ModelSpec, Role, Tier
from calibrate.store.runs import Store
from calibrate.system.listener import Listener
from calibrate.system.redaction import redact
from judges.chat import NoAnswer, OutOfTokens


@dataclass(frozen=True)
class Models:
    """Gives each role its own model, or else that of `--model`."""

    options: ModelOptions
    cwd: Path
    store: Store | None
    listener: Listener = field(default_factory=Listener)
    budget: Budget | None = None

    def find(self, role: Role, fallback: Model | None = None) -> Model | None:
        """None when the options name no model for it. A key that happens to be set is no request to spend it."""
        spec = self._spec(role)
        if fallback and not spec.is_named:
            naming = {name: getattr(fallback.spec, name) for name in ("name", "base_url", "cmd")}
            spec = spec.model_copy(update={**naming, "env": spec.env or fallback.spec.env})
        return self._open(role, spec) if spec.is_named else None

    def require(self, role: Role) -> Model:
        """With no model named, that of the first provider whose key is set."""
        return self._open(role, self._spec(role))

    def _spec(self, role: Role) -> ModelSpec:
        options, spec = self.options, self.options.spec(role)
        if spec.cmd and (spec.name or spec.base_url or options.keyword(role) in ("offline", "rules")):
            raise CalibrationError(
                "usage",
                f"--{role.name}-cmd is a {role.name} of its own. Drop it, or --{role.name} and --{role.name}-base-url.",
            )
        if spec.cmd and spec.effort:
            raise CalibrationError(
                "usage",
                f"--{role.name}-effort cannot reach --{role.name}-cmd. Set the effort in that command.",
            )
        if not spec.is_named:
            spec = spec.model_copy(update={"name": options.model, "base_url": options.model_base_url})
        elif spec.base_url and not spec.name and (options.model or "").startswith("openai"):
            spec = spec.model_copy(update={"name": options.model})
        return spec.model_copy(update={"timeout": spec.timeout or 3 * (options.spec(JUDGE).timeout or 0)})

    def _open(self, role: Role, spec: ModelSpec) -> Model:
        model = self._connect(role, spec)
        if self.budget and role is not READER:  # Reading is part of a review, and is counted with it.
            model.chat.charge_to(self.budget, role.name)
        return model

    def _connect(self, role: Role, spec: ModelSpec) -> Model:
        answers = self.store.answers if self.store else None
        if spec.cmd:
            return command_model(spec, f"--{role.name}-cmd", self.cwd, answers)
        try:
            return api_model(spec, role.tier or self.options.tier, answers, self.listener)
        except providers.NoProvider as error:
            raise CalibrationError(
                role.error,
                f"There is no model for the {role.name} (--model, --{role.name} or --{role.name}-cmd). {error}",
            ) from None


def command_model(spec: ModelSpec, option: str, cwd: Path, answers: Path | None) -> Model:
    assert spec.cmd and spec.timeout
    chat = CommandChat.of(spec.cmd, option, cwd, spec.env, spec.timeout)
    identity = command_identity(chat.argv, cwd, {name: chat.env.get(name, "") for name in spec.env})
    info = ModelInfo(name="command", model=command_name(spec.cmd), identity=identity)
    return Model(MeteredChat(chat), info, spec, AnswerCache(answers, identity) if answers else None)


def api_model(
    spec: ModelSpec, tier: Tier, answers: Path | None, listener: Listener, pace: Pace | None = None
) -> Model:
    """Raises `NoProvider`."""
    assert spec.timeout
    endpoint = providers.resolve(
        spec.name, tier=tier, base_url=spec.base_url, effort=spec.effort, env=os.environ
    )
    # A server that was given no model's name answers with whatever it has loaded, so nothing of it is cached.
    is_pinned = not endpoint.compatible or ":" in (spec.name or "")
    identity = endpoint_identity(endpoint)
    info = ModelInfo(
        name=endpoint.provider,
        model=endpoint.model if is_pinned else None,
        base_url=redact(spec.base_url.partition("?")[0]) if spec.base_url else None,
        effort=spec.effort,
        identity=identity,
    )
    price = (
        Price(endpoint.model, url=endpoint.base_url)
        if endpoint.compatible
        else Price(endpoint.model, endpoint.provider)
    )
    chat = providers.connect(endpoint, timeout=spec.timeout, note=listener.note, pace=pace)
    return Model(
        MeteredChat(chat, price if is_pinned else None),
        info,
        spec.model_copy(update={"name": f"{endpoint.provider}:{endpoint.model}"}) if is_pinned else spec,
        AnswerCache(answers, identity) if answers and is_pinned else None,
    )


def advice_for(error: NoAnswer, role: Role) -> str:
    if isinstance(error, OutOfTokens):
        return f"Raise --{role.name}-max-tokens, or lower --{role.name}-effort."
    return "Check it, and try again."
