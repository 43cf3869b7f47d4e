"""OpenAI, and any server that speaks its protocol."""

from typing import Any

from judges.chat import Chat, Question
from judges.providers.completions import completions_chat
from judges.providers.endpoint import Endpoint, Provider

_WITHOUT_EFFORT = ("gpt-3", "gpt-4", "chatgpt-")


def _connect(endpoint: Endpoint, timeout: float, retries: int) -> Chat:
    def parameters(question: Question) -> dict[str, Any]:
        if endpoint.compatible:
            # The older name is the one that all local servers honour.
            return {"max_tokens": question.max_tokens}
        fields: dict[str, Any] = {"max_completion_tokens": question.max_tokens}
        if question.effort and not endpoint.model.startswith(_WITHOUT_EFFORT):
            fields["reasoning_effort"] = question.effort
        return fields

    return completions_chat(endpoint, timeout, retries, parameters)


PROVIDER = Provider(
    name="openai",
    key_variables=("OPENAI_API_KEY",),
    url_variable="OPENAI_BASE_URL",
    default_url="https://api.openai.com/v1",
    models={"cheap": "gpt-6-luna", "mid": "gpt-6.2-sol", "frontier": "gpt-6.3-astra"},
    connect=_connect,
)
