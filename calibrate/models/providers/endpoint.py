"""What is known of a provider, and where one model is reached."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from judges.chat import Chat

PLACEHOLDER_KEY = "no-key"
"""For servers that need none. Given no key at all, an SDK takes one from the environment."""


class NoProvider(Exception):
    """No model can be chosen. The message names the cause and the choices."""


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    base_url: str
    key: str = field(repr=False)
    """Empty where the cloud's own library signs in."""
    key_variable: str
    """The environment variable that the key comes from."""
    compatible: bool = False
    """A server of the user's choice that only speaks the provider's protocol."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """For a gateway. Their values are secrets."""
    api_version: str | None = None
    region: str = ""
    project: str = ""
    effort: str | None = None
    """The user's choice, which replaces each question's and is always sent."""

    @property
    def label(self) -> str:
        return f"{self.model} at {urlsplit(self.base_url).netloc}"

    @property
    def query(self) -> dict[str, str]:
        return {"api-version": self.api_version} if self.api_version else {}


@dataclass(frozen=True)
class Address:
    """Where a provider serves its models by default."""

    url: str
    region: str = ""
    project: str = ""


@dataclass(frozen=True)
class Provider:
    name: str
    key_variables: tuple[str, ...]
    url_variable: str
    headers_variable: str
    site: Callable[[Mapping[str, str]], Address]
    """Takes the environment."""
    connect: Callable[[Endpoint, float, int], Chat]
    """Takes the endpoint, the seconds allowed for one attempt, and the number of retries."""
    models: Mapping[str, str] = field(default_factory=dict)
    """The default model of each tier. A cloud has none, since its names differ by account and region."""

    @property
    def is_cloud(self) -> bool:
        return not self.models
