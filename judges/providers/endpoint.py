"""What is known of a provider, and where one model is reached."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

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
    key_variable: str
    """The environment variable that the key comes from."""
    compatible: bool = False
    """A server of the user's choice that only speaks the provider's protocol."""


@dataclass(frozen=True)
class Provider:
    name: str
    key_variables: tuple[str, ...]
    url_variable: str
    default_url: str
    models: Mapping[str, str]
    """The default model of each tier."""
    connect: Callable[[Endpoint, float, int], Chat]
    """Takes the endpoint, the seconds allowed for one attempt, and the number of retries."""
