"""Chooses a model and connects to it. An SDK is imported only when the first question is asked."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from judges.chat import Chat
from judges.providers import anthropic, gemini, openai
from judges.providers.endpoint import PLACEHOLDER_KEY, Endpoint, NoProvider, Provider
from judges.providers.families import family

__all__ = ["COMPATIBLE_KEY_VARIABLE", "PROVIDERS", "Endpoint", "NoProvider", "connect", "family", "resolve"]

PROVIDERS = {provider.name: provider for provider in (anthropic.PROVIDER, openai.PROVIDER, gemini.PROVIDER)}
"""In the order in which keys are looked for."""

COMPATIBLE_KEY_VARIABLE = "REVIEW_CALIBRATION_API_KEY"

_CHOICES = ", ".join(f"{name} ({provider.key_variables[0]})" for name, provider in PROVIDERS.items())


def resolve(
    spec: str | None, *, tier: str = "cheap", base_url: str | None = None, env: Mapping[str, str]
) -> Endpoint:
    """The endpoint for `NAME[:MODEL]`; with no spec, that of the first provider whose key is set."""
    name, colon, model = (part.strip() for part in (spec or "").partition(":"))
    if spec is None:
        name = "openai" if base_url else _first_with_key(env)
    provider = PROVIDERS.get(name.lower())
    if provider is None:
        raise NoProvider(f"Unknown provider {name!r}. Write NAME or NAME:MODEL, with one of: {_CHOICES}.")
    if tier not in provider.models:
        raise NoProvider(f"Unknown tier {tier!r}. Choose one of: {', '.join(provider.models)}.")
    if colon and not model:
        raise NoProvider(f"No model follows the colon in {spec!r}. Write {name} or {name}:MODEL.")
    model = model or provider.models[tier]

    if base_url:
        if provider is not openai.PROVIDER:
            raise NoProvider(
                "A base URL is for an OpenAI-compatible server: name its model as openai:MODEL. "
                f"To send {provider.name} calls elsewhere, set {provider.url_variable}."
            )
        key = _key(env, COMPATIBLE_KEY_VARIABLE) or PLACEHOLDER_KEY
        url = _checked_url(base_url, "The base URL")
        return Endpoint(provider.name, model, url, key, COMPATIBLE_KEY_VARIABLE, compatible=True)

    variable = _key_variable(provider, env)
    if variable is None:
        raise NoProvider(
            f"{provider.name} needs a key: set {provider.key_variables[0]}. The providers are: {_CHOICES}."
        )
    url = _checked_url(
        env.get(provider.url_variable, "").strip() or provider.default_url, provider.url_variable
    )
    return Endpoint(provider.name, model, url, _key(env, variable), variable)


def connect(endpoint: Endpoint, *, timeout: float = 60, retries: int = 2) -> Chat:
    """A chat whose every question ends within `timeout * (retries + 1)` seconds."""
    return PROVIDERS[endpoint.provider].connect(endpoint, timeout, retries)


def _first_with_key(env: Mapping[str, str]) -> str:
    for name, provider in PROVIDERS.items():
        if _key_variable(provider, env):
            return name
    raise NoProvider(
        f"No model key is set. Set the key of one of: {_CHOICES}; "
        "or give the base URL of an OpenAI-compatible server."
    )


def _key_variable(provider: Provider, env: Mapping[str, str]) -> str | None:
    return next((variable for variable in provider.key_variables if env.get(variable, "").strip()), None)


def _key(env: Mapping[str, str], variable: str) -> str:
    key = env.get(variable, "").strip()
    # The HTTP library would quote such a key in its error.
    if not (key.isascii() and key.isprintable()):
        raise NoProvider(f"{variable} holds a line break or a character that no key has. Set it again.")
    return key


def _checked_url(url: str, source: str) -> str:
    """The messages leave the address out, since a bad one may hold a secret."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise NoProvider(f"{source} is not an http or https address, such as http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise NoProvider(
            f"{source} holds a user name, password or query, which reports would show. "
            "Leave that out, and give the key in its environment variable."
        )
    return url
