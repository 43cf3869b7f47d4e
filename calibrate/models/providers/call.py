"""One SDK call, bounded in time, whose every failure is a `NoAnswer` that shows no key."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from calibrate.models.providers.endpoint import PLACEHOLDER_KEY, Endpoint
from calibrate.models.providers.limits import RateLimited, is_daily, is_limit, wait_asked
from judges.chat import Answer, NoAnswer, Tokens

if TYPE_CHECKING:
    from httpx2 import Response

_MAX_MESSAGE = 450
# Shorter keys are stand-ins such as "x", and hiding those would garble the text.
_MIN_SECRET = 6
_NO_CREDIT = re.compile(
    r"credit balance|insufficient.(funds|balance|credit)|billing.(hard.limit|not.active)|usage limits"
    r"|budget.(has been )?exceeded",
    re.IGNORECASE,
)


class BadRequest(NoAnswer):
    """The server objects to something in the request. `detail` is all that it said."""

    def __init__(self, message: str, detail: str) -> None:
        super().__init__(message)
        self.detail = detail


def call(endpoint: Endpoint, ask: Callable[[], Awaitable[Answer]], timeout: float, retries: int) -> Answer:
    """Runs `ask` for at most `timeout` seconds for each attempt that the SDK may make.

    The SDKs limit each read, not the whole, and sleep as long as Retry-After says. Only their async
    clients can be stopped in the middle of either.
    """

    async def bounded() -> Answer:
        async with asyncio.timeout(timeout * (retries + 1)):
            return await ask()

    try:
        if _inside_event_loop():
            with ThreadPoolExecutor(1) as pool:
                answer = pool.submit(lambda: asyncio.run(bounded())).result()
        else:
            answer = asyncio.run(bounded())
    except Exception as error:
        failure = error if isinstance(error, NoAnswer) else _explain(error, endpoint)
    else:
        return Answer(_hide_key(answer.text, endpoint), answer.tokens)
    # Raised out here so that the SDK's error, which may quote the key, is not chained to it.
    said = _hide_headers(_hide_key(str(failure), endpoint), endpoint)
    message = " ".join(f"{endpoint.label} {said}".split())[:_MAX_MESSAGE]
    if isinstance(failure, BadRequest):
        raise BadRequest(message, failure.detail)
    if isinstance(failure, RateLimited):
        raise RateLimited(message, failure.wait)
    raise type(failure)(message, tokens=failure.tokens, fatal=failure.fatal)


def tokens_used(usage: object, inputs: tuple[str, ...], output: str) -> Tokens:
    """Adds up the named counts. Servers leave out any of them, or all. Gemini counts thinking only in the total."""

    def count(name: str, within: object = usage) -> int:
        value = getattr(within, name, None)
        return value if isinstance(value, int) and value > 0 else 0

    read, details = sum(map(count, inputs)), getattr(usage, "prompt_tokens_details", None)
    return Tokens(
        read,
        max(count(output), count("total_tokens") - read if read else 0),
        count("cache_read_input_tokens") or count("cached_tokens", details),
        count("cache_creation_input_tokens") or count("cache_write_tokens", details),
    )


def _inside_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _hide_key(text: str, endpoint: Endpoint) -> str:
    if endpoint.key == PLACEHOLDER_KEY or len(endpoint.key) < _MIN_SECRET:
        return text
    return text.replace(endpoint.key, "[key]")


def _hide_headers(text: str, endpoint: Endpoint) -> str:
    # Word by word, since a server may quote a token without the `Bearer` before it.
    words = (word for _, value in endpoint.headers for word in value.split() if len(word) >= _MIN_SECRET)
    for word in sorted(words, key=len, reverse=True):
        text = text.replace(word, "[header]")
    return text


def _explain(error: Any, endpoint: Endpoint) -> NoAnswer:
    # Each SDK has error classes of its own, under the same names.
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if "APIStatusError" in kinds:
        return _explain_status(error.response, str(error), endpoint)
    if kinds & {"TimeoutError", "APITimeoutError"}:
        return NoAnswer("timed out: it was too slow, or asked for too long a wait before a retry")
    if not endpoint.key and re.search("credential|token", f"{error} {error.__cause__}", re.IGNORECASE):
        cause = error.__cause__ or error
        return NoAnswer(f"has no credentials; sign in, or set {endpoint.key_variable} ({cause})", fatal=True)
    if "APIConnectionError" in kinds:
        return NoAnswer(f"cannot be reached; check the address and the network ({error.__cause__ or error})")
    return NoAnswer(f"gave no readable reply; check the base URL ({type(error).__name__}: {error})")


def _explain_status(response: "Response", detail: str, endpoint: Endpoint) -> NoAnswer:
    status = response.status_code
    # Gemini answers 400 to a bad key, and some compatible servers do to an unknown model.
    bad_request = detail if status == 400 else ""
    if status in (401, 403) or re.search(r"api.key", bad_request, re.IGNORECASE):
        advice = f"refused the key (HTTP {status}); check {endpoint.key_variable}"
    elif status == 404 or re.search(r"model_not_found|(invalid|unknown) model", bad_request, re.IGNORECASE):
        advice = f"was not found (HTTP {status}); check the base URL, or name a model as NAME:MODEL"
    elif 300 <= status < 400:
        advice = f"redirects (HTTP {status}), and a key is never sent on; use the final address"
    elif status == 402 or "insufficient_quota" in detail or _NO_CREDIT.search(bad_request):
        advice = f"has no credit left for this key (HTTP {status})"
    elif is_limit(response) and is_daily(response):
        advice = f"has used up its daily quota (HTTP {status}); go on tomorrow, or raise the quota"
    # OpenAI answers 429 to a prompt that is larger than a whole minute's allowance, which no wait mends.
    elif is_limit(response) and "Request too large" not in detail:
        return RateLimited(f"is rate limited (HTTP {status}): {detail}", wait_asked(response))
    elif status in (400, 422):
        return BadRequest(f"answered HTTP {status}: {detail}", detail)
    else:
        return NoAnswer(f"answered HTTP {status}: {detail}")
    return NoAnswer(f"{advice}: {detail}", fatal=True)
