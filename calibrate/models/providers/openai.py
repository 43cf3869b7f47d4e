"""OpenAI, and any server that speaks its protocol."""

from calibrate.models.providers.completions import completions_chat
from calibrate.models.providers.endpoint import Address, Endpoint, Provider
from judges.chat import Chat

_WITHOUT_EFFORT = ("gpt-3", "gpt-4", "chatgpt-")


def _connect(endpoint: Endpoint, timeout: float, retries: int) -> Chat:
    if endpoint.compatible:
        # The older name is the one that all local servers honour.
        return completions_chat(endpoint, timeout, retries, cap="max_tokens", takes_effort=False)
    takes_effort = not endpoint.model.startswith(_WITHOUT_EFFORT)
    return completions_chat(
        endpoint, timeout, retries, cap="max_completion_tokens", takes_effort=takes_effort
    )


PROVIDER = Provider(
    name="openai",
    key_variables=("OPENAI_API_KEY",),
    url_variable="OPENAI_BASE_URL",
    headers_variable="OPENAI_CUSTOM_HEADERS",
    site=lambda _env: Address("https://api.openai.com/v1"),
    models={"cheap": "gpt-6-luna", "mid": "gpt-6.2-sol", "frontier": "gpt-6.3-astra"},
    connect=_connect,
)
