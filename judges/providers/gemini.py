"""Gemini, through its OpenAI-compatible address."""

from typing import Any

from judges.chat import Chat, Question
from judges.providers.completions import completions_chat
from judges.providers.endpoint import Endpoint, Provider


def _parameters(question: Question) -> dict[str, Any]:
    effort = {"reasoning_effort": question.effort} if question.effort else {}
    return {"max_tokens": question.max_tokens, **effort}


def _connect(endpoint: Endpoint, timeout: float, retries: int) -> Chat:
    return completions_chat(endpoint, timeout, retries, _parameters)


PROVIDER = Provider(
    name="gemini",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    url_variable="GEMINI_BASE_URL",
    default_url="https://generativelanguage.googleapis.com/v1beta/openai/",
    models={
        "cheap": "gemini-3.5-flash-lite",
        "mid": "gemini-3.8-flash",
        "frontier": "gemini-3.1-pro-preview",
    },
    connect=_connect,
)
