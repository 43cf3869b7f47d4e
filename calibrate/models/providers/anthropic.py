"""Anthropic's Messages API."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from calibrate.models.providers.adapting import AdaptingChat, Part
from calibrate.models.providers.call import call, tokens_used
from calibrate.models.providers.endpoint import Address, Endpoint, Provider
from calibrate.models.providers.limits import leave_limits_to_us
from judges.chat import Answer, Chat, NoAnswer, OutOfTokens, Question

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic
    from anthropic.types import Message

HEADERS_VARIABLE = "ANTHROPIC_CUSTOM_HEADERS"
_TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN"
_WITHOUT_EFFORT = re.compile(r"claude-3|(haiku|sonnet)-4-5")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def messages_chat(client_of: Callable[..., Any], endpoint: Endpoint, timeout: float, retries: int) -> Chat:
    """`client_of` takes the endpoint, and the arguments that all of the SDK's clients share."""

    def send(question: Question, rejected: frozenset[Part]) -> Answer:
        import anthropic

        output: dict[str, Any] = {}
        if "schema" not in rejected:
            output["format"] = {"type": "json_schema", "schema": dict(question.schema)}
        takes_effort = "effort" not in rejected and not _WITHOUT_EFFORT.search(endpoint.model)
        if effort := endpoint.effort or (takes_effort and question.effort):
            output["effort"] = effort

        async def ask() -> Answer:
            async with client_of(
                endpoint,
                base_url=endpoint.base_url,
                default_headers=dict(endpoint.headers),
                default_query=endpoint.query,
                # Left at its default, the SDK refuses a call of over 21,333 tokens that does not stream.
                timeout=timeout,
                max_retries=retries,
                http_client=anthropic.DefaultAsyncHttpxClient(
                    follow_redirects=False, event_hooks={"response": [leave_limits_to_us]}
                ),
            ) as client:
                message = await client.messages.create(
                    model=endpoint.model,
                    max_tokens=question.max_tokens,
                    system=question.system,
                    messages=[{"role": "user", "content": _content(question)}],
                    output_config=output or anthropic.omit,
                )
            return _read(message)

        return call(endpoint, ask, timeout, retries)

    return AdaptingChat(send, endpoint, "effort", "schema")


def _content(question: Question) -> Any:
    """Other providers cache a shared start by themselves."""
    if not question.shared:
        return question.user
    start, rest = question.user[: question.shared], question.user[question.shared :]
    return [
        {"type": "text", "text": start, "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": rest},
    ]


def _client(endpoint: Endpoint, **shared: Any) -> "AsyncAnthropic":
    import anthropic

    is_token = endpoint.key_variable == _TOKEN_VARIABLE
    return anthropic.AsyncAnthropic(
        api_key=None if is_token else endpoint.key, auth_token=endpoint.key if is_token else None, **shared
    )


def _read(message: "Message") -> Answer:
    tokens = tokens_used(message.usage, _INPUT_COUNTS, "output_tokens")
    if message.stop_reason == "refusal":
        raise NoAnswer("refused to answer", tokens=tokens)
    if message.stop_reason != "end_turn":
        kind = OutOfTokens if message.stop_reason == "max_tokens" else NoAnswer
        raise kind(f"was cut off (stop reason: {message.stop_reason})", tokens=tokens)
    text = "".join(block.text for block in message.content if block.type == "text")
    if not text.strip():
        raise NoAnswer("gave an empty answer", tokens=tokens)
    return Answer(text, tokens)


PROVIDER = Provider(
    name="anthropic",
    key_variables=("ANTHROPIC_API_KEY", _TOKEN_VARIABLE),
    url_variable="ANTHROPIC_BASE_URL",
    headers_variable=HEADERS_VARIABLE,
    site=lambda _env: Address("https://api.anthropic.com"),
    models={"cheap": "claude-haiku-5-5", "mid": "claude-sonnet-5-6", "frontier": "claude-opus-5-6"},
    connect=lambda *settings: messages_chat(_client, *settings),
)
