"""Chooses a model and connects to it. An SDK is imported only when the first question is asked."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from calibrate.models.providers import anthropic, clouds, gemini, openai
from calibrate.models.providers.endpoint import PLACEHOLDER_KEY, Endpoint, NoProvider, Provider
from calibrate.models.providers.environment import read_headers, read_key, read_url
from calibrate.models.providers.families import family
from calibrate.models.providers.pace import Pace
from calibrate.models.providers.pacing import PacedChat
from calibrate.models.providers.whole_prompt import WholePromptChat
from judges.chat import Chat

__all__ = ["COMPATIBLE_KEY_VARIABLE", "PROVIDERS", "Endpoint", "NoProvider", "connect", "family", "resolve"]

PROVIDERS = {
    provider.name: provider
    for provider in (anthropic.PROVIDER, openai.PROVIDER, gemini.PROVIDER, clouds.BEDROCK, clouds.VERTEX)
}
"""In the order in which keys are looked for. A cloud is used only when it is named."""

COMPATIBLE_KEY_VARIABLE = "REVIEW_CALIBRATION_API_KEY"
_COMPATIBLE_HEADERS_VARIABLE = "REVIEW_CALIBRATION_SECRET_HEADERS"

_KEYED = [provider for provider in PROVIDERS.values() if not provider.is_cloud]
_CHOICES = ", ".join(f"{provider.name} ({provider.key_variables[0]})" for provider in _KEYED)
_CLOUDS = " or ".join(f"{name}:MODEL" for name, provider in PROVIDERS.items() if provider.is_cloud)


def resolve(
    spec: str | None,
    *,
    tier: str = "cheap",
    base_url: str | None = None,
    effort: str | None = None,
    env: Mapping[str, str],
) -> Endpoint:
    """The endpoint for `NAME[:MODEL]`; with no spec, that of the first provider whose key is set."""
    name, colon, model = (part.strip() for part in (spec or "").partition(":"))
    if spec is None:
        name = "openai" if base_url else _first_with_key(env)
    provider = PROVIDERS.get(name.lower())
    if provider is None:
        raise NoProvider(
            f"Unknown provider {name!r}. Write NAME or NAME:MODEL, with one of: {_CHOICES}; or {_CLOUDS}."
        )
    if provider.is_cloud and not model:
        raise NoProvider(
            f"{name} has no default model. Write {name}:MODEL, with the id that your account lists."
        )
    if not provider.is_cloud and tier not in provider.models:
        raise NoProvider(f"Unknown tier {tier!r}. Choose one of: {', '.join(provider.models)}.")
    if colon and not model:
        raise NoProvider(f"No model follows the colon in {spec!r}. Write {name} or {name}:MODEL.")
    model = model or provider.models[tier]
    endpoint = _compatible(provider, model, base_url, env) if base_url else _hosted(provider, model, env)
    return replace(endpoint, effort=effort)


def connect(
    endpoint: Endpoint,
    *,
    timeout: float = 60,
    retries: int = 2,
    note: Callable[[str], None] = lambda _message: None,
    pace: Pace | None = None,
) -> Chat:
    """A chat whose every request ends within `timeout * (retries + 1)` seconds. `note` hears of waits between them."""
    chat = PROVIDERS[endpoint.provider].connect(endpoint, timeout, retries)
    return WholePromptChat(PacedChat(chat, endpoint.label, note, pace or Pace()), endpoint.label)


def _compatible(provider: Provider, model: str, base_url: str, env: Mapping[str, str]) -> Endpoint:
    if provider is not openai.PROVIDER:
        raise NoProvider(
            "A base URL is for an OpenAI-compatible server: name its model as openai:MODEL. "
            f"To send {provider.name} calls elsewhere, set {provider.url_variable}."
        )
    url, version = read_url(base_url, "The base URL")
    return Endpoint(
        provider.name,
        model,
        url,
        read_key(env, COMPATIBLE_KEY_VARIABLE) or PLACEHOLDER_KEY,
        COMPATIBLE_KEY_VARIABLE,
        compatible=True,
        headers=read_headers(env, _COMPATIBLE_HEADERS_VARIABLE),
        api_version=version,
    )


def _hosted(provider: Provider, model: str, env: Mapping[str, str]) -> Endpoint:
    variable = _key_variable(provider, env) or provider.key_variables[0]
    key = read_key(env, variable)
    if not key and not provider.is_cloud:
        raise NoProvider(f"{provider.name} needs a key: set {variable}. The providers are: {_CHOICES}.")
    site = provider.site(env)
    url, version = read_url(env.get(provider.url_variable, "").strip() or site.url, provider.url_variable)
    return Endpoint(
        provider.name,
        model,
        url,
        key,
        variable,
        headers=read_headers(env, provider.headers_variable),
        api_version=version,
        region=site.region,
        project=site.project,
    )


def _first_with_key(env: Mapping[str, str]) -> str:
    for provider in _KEYED:
        if _key_variable(provider, env):
            return provider.name
    raise NoProvider(
        f"No model key is set. Set the key of one of: {_CHOICES}; name {_CLOUDS}; "
        "or give the base URL of an OpenAI-compatible server."
    )


def _key_variable(provider: Provider, env: Mapping[str, str]) -> str | None:
    return next((variable for variable in provider.key_variables if env.get(variable, "").strip()), None)
