"""The Chat Completions protocol, which OpenAI, Gemini and compatible servers share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from judges.chat import Answer, Chat, NoAnswer, Question
from judges.providers.call import call, tokens_used
from judges.providers.endpoint import Endpoint

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion


def completions_chat(
    endpoint: Endpoint, timeout: float, retries: int, parameters: Callable[[Question], dict[str, Any]]
) -> Chat:
    """`parameters` gives the request fields on which servers differ."""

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

    is_openai = endpoint.provider == "openai" and not endpoint.compatible

    def chat(question: Question, /) -> Answer:
        import openai

        async def ask() -> Answer:
            async with openai.AsyncOpenAI(
                api_key=endpoint.key,
                base_url=endpoint.base_url,
                timeout=timeout,
                max_retries=retries,
                http_client=openai.DefaultAsyncHttpxClient(
                    follow_redirects=False, event_hooks={"request": [] if is_openai else [replace_headers]}
                ),
            ) as client:
                completion = await client.chat.completions.create(
                    model=endpoint.model,
                    messages=[
                        {"role": "system", "content": question.system},
                        {"role": "user", "content": question.user},
                    ],
                    response_format={
                        "type": "json_schema",
                        "json_schema": {"name": "answer", "strict": True, "schema": dict(question.schema)},
                    },
                    **parameters(question),
                )
            return _read(completion)

        return call(endpoint, ask, timeout, retries)

    return chat


def _read(completion: "ChatCompletion") -> Answer:
    tokens = tokens_used(completion.usage, ("prompt_tokens",), "completion_tokens")
    if not completion.choices:
        raise NoAnswer(f"gave no answer: {getattr(completion, 'error', 'no choices')}", tokens=tokens)
    choice = completion.choices[0]
    if "content_filter" in str(choice.finish_reason) or choice.message.refusal:
        raise NoAnswer("refused to answer", tokens=tokens)
    # Compatible servers have their own words for a normal end, or none.
    if choice.finish_reason in ("length", "error", "abort"):
        raise NoAnswer(f"was cut off (finish reason: {choice.finish_reason})", tokens=tokens)
    text = choice.message.content or ""
    # Some local servers leave a model's reasoning in front of its answer.
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    if not text.strip():
        raise NoAnswer("gave an empty answer", tokens=tokens)
    return Answer(text, tokens)
