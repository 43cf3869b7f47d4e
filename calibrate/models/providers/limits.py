"""Reads a provider's rate limit from its answer."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from judges.chat import NoAnswer

if TYPE_CHECKING:
    from httpx2 import Response

_OVERLOADED = (503, 529)


class RateLimited(NoAnswer):
    """Nothing was done or charged. `wait` is in seconds, and None when the server names none."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


def is_limit(response: "Response") -> bool:
    status = response.status_code
    return status == 429 or (status in _OVERLOADED and "retry-after" in response.headers)


async def leave_limits_to_us(response: "Response") -> None:
    """A hook for the SDKs. They would wait unseen, on the call's own time, while other threads go on asking."""
    if is_limit(response):
        response.headers["x-should-retry"] = "false"


def is_daily(response: "Response") -> bool:
    """Google names a wait of seconds even then."""
    violations = (each for detail in _details(response) for each in _objects(detail.get("violations")))
    return any("PerDay" in str(each.get("quotaId")) for each in violations)


def wait_asked(response: "Response") -> float | None:
    after = response.headers.get("retry-after", "")
    delays = (str(detail.get("retryDelay")).removesuffix("s") for detail in _details(response))
    stated = [
        *((delay, 1) for delay in delays),
        (response.headers.get("retry-after-ms", ""), 1000),
        (after, 1),
    ]
    for number, in_a_second in stated:
        with suppress(ValueError):
            if 0 < (seconds := float(number) / in_a_second) < math.inf:
                return seconds
    with suppress(ValueError):
        if (seconds := parsedate_to_datetime(after).timestamp() - time.time()) > 0:
            return seconds
    return None


def _details(response: "Response") -> list[dict[str, Any]]:
    """Google's, which its OpenAI-compatible address wraps in an array."""
    try:
        bodies = _objects(response.json())
    except ValueError:
        return []
    errors = (error for body in bodies for error in _objects(body.get("error")))
    return [detail for error in errors for detail in _objects(error.get("details"))]


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
