"""Anthropic's Messages API."""

import re
from typing import TYPE_CHECKING, Any

from judges.chat import Answer, Chat, NoAnswer, Question
from judges.providers.call import call, tokens_used
from judges.providers.endpoint import Endpoint, Provider

if TYPE_CHECKING:
    from anthropic.types import Message

_TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN"
_WITHOUT_EFFORT = re.compile(r"claude-3|(haiku|sonnet)-4-5")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _connect(endpoint: Endpoint, timeout: float, retries: int) -> Chat:
    def chat(question: Question, /) -> Answer:
        import anthropic

        output: Any = {"format": {"type": "json_schema", "schema": dict(question.schema)}}
        if question.effort and not _WITHOUT_EFFORT.search(endpoint.model):
            output["effort"] = question.effort
        is_token = endpoint.key_variable == _TOKEN_VARIABLE

        async def ask() -> Answer:
            async with anthropic.AsyncAnthropic(
                api_key=None if is_token else endpoint.key,
                auth_token=endpoint.key if is_token else None,
                base_url=endpoint.base_url,
                timeout=timeout,
                max_retries=retries,
                http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
            ) as client:
                message = await client.messages.create(
                    model=endpoint.model,
                    max_tokens=question.max_tokens,
                    system=question.system,
                    messages=[{"role": "user", "content": question.user}],
                    output_config=output,
                )
            return _read(message)

        return call(endpoint, ask, timeout, retries)

    return chat


def _read(message: "Message") -> Answer:
    tokens = tokens_used(message.usage, _INPUT_COUNTS, "output_tokens")
    if message.stop_reason == "refusal":
        raise NoAnswer("refused to answer", tokens=tokens)
    if message.stop_reason != "end_turn":
        raise NoAnswer(f"was cut off (stop reason: {message.stop_reason})", tokens=tokens)
    text = "".join(block.text for block in message.content if block.type == "text")
    if not text.strip():
        raise NoAnswer("gave an empty answer", tokens=tokens)
    return Answer(text, tokens)


PROVIDER = Provider(
    name="anthropic",
    key_variables=("ANTHROPIC_API_KEY", _TOKEN_VARIABLE),
    url_variable="ANTHROPIC_BASE_URL",
    default_url="https://api.anthropic.com",
    models={"cheap": "claude-haiku-5-5", "mid": "claude-sonnet-5-6", "frontier": "claude-opus-5-6"},
    connect=_connect,
)
