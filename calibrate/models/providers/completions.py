"""The Chat Completions protocol, which OpenAI, Gemini and compatible servers share."""

from typing import TYPE_CHECKING, Any

from calibrate.models.providers.adapting import AdaptingChat, Part
from calibrate.models.providers.call import call, tokens_used
from calibrate.models.providers.endpoint import PLACEHOLDER_KEY, Endpoint
from calibrate.models.providers.limits import leave_limits_to_us
from judges.chat import Answer, Chat, NoAnswer, OutOfTokens, Question

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion

_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


def completions_chat(
    endpoint: Endpoint, timeout: float, retries: int, *, cap: str, takes_effort: bool
) -> Chat:
    """`cap` is the name to try first for the limit on output tokens."""
    headers = dict(endpoint.headers)
    # Azure's dated API takes a key only in a header of its own.
    if endpoint.api_version and endpoint.key != PLACEHOLDER_KEY:
        headers = {"api-key": endpoint.key, **headers}

    async def replace_headers(request: Any) -> None:
        # The SDK adds the OpenAI organisation, project and custom headers of the environment to
        # every request, wherever it goes. Starting afresh also holds for any that it adds in future.
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "Accept": "application/json",
                "Authorization": f"Bearer {endpoint.key}",
                "Content-Length": str(len(request.content)),
                "Content-Type": "application/json",
                "User-Agent": "review-calibration",
            }
        )
        request.headers.update(headers)

    is_openai = endpoint.provider == "openai" and not endpoint.compatible

    def send(question: Question, rejected: frozenset[Part]) -> Answer:
        import openai

        fields: dict[str, Any] = {_OTHER_CAP[cap] if "cap" in rejected else cap: question.max_tokens}
        if effort := endpoint.effort or (takes_effort and "effort" not in rejected and question.effort):
            fields["reasoning_effort"] = effort
        if "schema" not in rejected:
            schema = {"name": "answer", "strict": True, "schema": dict(question.schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}

        async def ask() -> Answer:
            async with openai.AsyncOpenAI(
                api_key=endpoint.key,
                base_url=endpoint.base_url,
                default_headers=headers,
                default_query=endpoint.query,
                timeout=timeout,
                max_retries=retries,
                http_client=openai.DefaultAsyncHttpxClient(
                    follow_redirects=False,
                    event_hooks={
                        "request": [] if is_openai else [replace_headers],
                        "response": [leave_limits_to_us],
                    },
                ),
            ) as client:
                completion = await client.chat.completions.create(
                    model=endpoint.model,
                    messages=[
                        {"role": "system", "content": question.system},
                        {"role": "user", "content": question.user},
                    ],
                    **fields,
                )
            return _read(completion)

        return call(endpoint, ask, timeout, retries)

    return AdaptingChat(send, endpoint, "cap", "effort", "schema")


def _read(completion: "ChatCompletion") -> Answer:
    tokens = tokens_used(completion.usage, ("prompt_tokens",), "completion_tokens")
    if not completion.choices:
        raise NoAnswer(f"gave no answer: {getattr(completion, 'error', 'no choices')}", tokens=tokens)
    choice = completion.choices[0]
    if "content_filter" in str(choice.finish_reason) or choice.message.refusal:
        raise NoAnswer("refused to answer", tokens=tokens)
    # Compatible servers have their own words for a normal end, or none.
    if choice.finish_reason in ("length", "error", "abort"):
        kind = OutOfTokens if choice.finish_reason == "length" else NoAnswer
        raise kind(f"was cut off (finish reason: {choice.finish_reason})", tokens=tokens)
    text = choice.message.content or ""
    if not text.strip():
        raise NoAnswer("gave an empty answer", tokens=tokens)
    return Answer(text, tokens)
