"""Gemini, through its OpenAI-compatible address."""

from calibrate.models.providers.completions import completions_chat
from calibrate.models.providers.endpoint import Address, Endpoint, Provider
from judges.chat import Chat


def _connect(endpoint: Endpoint, timeout: float, retries: int) -> Chat:
    return completions_chat(endpoint, timeout, retries, cap="max_tokens", takes_effort=True)


PROVIDER = Provider(
    name="gemini",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    url_variable="GEMINI_BASE_URL",
    headers_variable="GEMINI_CUSTOM_HEADERS",
    site=lambda _env: Address("https://generativelanguage.googleapis.com/v1beta/openai/"),
    models={
        "cheap": "gemini-3.5-flash-lite",
        "mid": "gemini-3.8-flash",
        "frontier": "gemini-3.1-pro-preview",
    },
    connect=_connect,
)
