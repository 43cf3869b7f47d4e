"""The one HTTP client: it pages, keeps to a host's limits, and sends the token to that host alone."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from itertools import count
from typing import TYPE_CHECKING, Any

from calibrate.errors import CalibrationError
from calibrate.system.pool import pause
from calibrate.system.redaction import HIDDEN
from calibrate.system.text import clip

if TYPE_CHECKING:
    import httpx2

PAGE_SIZE, MOST_PAGES, TIMEOUT_SECONDS = 100, 200, 30
MOST_TRIES, LONGEST_WAIT, HOUR = 5, 3700, 3600


class ForgeError(CalibrationError):
    """`status` is None when the host gave no answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__("system", message)
        self.status = status


@contextmanager
def ignore_status(*statuses: int) -> Iterator[None]:
    """Like `suppress`, for the host's answers with these statuses."""
    try:
        yield
    except ForgeError as error:
        if error.status not in statuses:
            raise


class Api:
    """Safe to share among threads, which then wait together."""

    def __init__(
        self,
        token: str,
        *,
        write_pause: float = 0,
        creations_an_hour: int | None = None,
        note: Callable[[str], None] = lambda _message: None,
    ) -> None:
        import httpx2

        if not (token.isascii() and token.isprintable() and token == token.strip()):
            raise CalibrationError(
                "usage", "The token holds a line end or another stray character. Set it again."
            )
        # No redirect is followed: that of a renamed repository leads to one that was never checked.
        self._http = httpx2.Client(timeout=TIMEOUT_SECONDS, headers={"User-Agent": "review-calibration"})
        self._token, self._write_pause, self._note = token, write_pause, note
        self._lock = threading.Lock()
        self._held_until = self._next_write = 0.0
        self._creations: deque[float] = deque(maxlen=creations_an_hour or 0)

    def get(self, url: str, **query: str) -> Any:
        return self._json(self.send("GET", url, query=query))

    def find(self, url: str, *absent: int) -> Any:
        """None for what is not there, which the statuses in `absent` also mean."""
        with ignore_status(404, *absent):
            return self.get(url)
        return None

    def write(self, method: str, url: str, body: Mapping[str, Any] | None = None) -> Any:
        response = self.send(method, url, body=body)
        return self._json(response) if response.content else None

    def pages(self, url: str, size: str = "per_page", key: str | None = None, **query: str) -> Iterator[Any]:
        """Pages are asked for by number, so a link from the host is never an address for the token."""
        seen = 0
        for page in range(1, MOST_PAGES + 1):
            response = self.send("GET", url, query={**query, size: str(PAGE_SIZE), "page": str(page)})
            document = self._json(response)
            entries = (document[key] if key else document) or []
            yield from entries
            seen += len(entries)
            if not entries or not _has_more(response, seen, len(entries)):
                return
        raise ForgeError(f"{url} has more than {MOST_PAGES} pages.")

    def send(
        self,
        method: str,
        url: str,
        *,
        query: Mapping[str, str] | None = None,
        body: Mapping[str, Any] | None = None,
        authorization: str | None = None,
    ) -> "httpx2.Response":
        import httpx2

        headers = {"Authorization": authorization or f"Bearer {self._token}"}
        for attempt in count(1):
            self._await_turn(method)
            try:
                response = self._http.request(method, url, params=query or None, json=body, headers=headers)
            except (httpx2.HTTPError, httpx2.InvalidURL) as cause:
                error, wait = ForgeError(self._shown(f"{method} {url} got no answer: {cause}")), None
            else:
                if response.is_success:
                    return response
                error, wait = self._refusal(method, url, response), _limit_wait(response, attempt)
            # A limit means that nothing was done. After any other failure, a POST may have been.
            if wait is None and method != "POST" and (error.status or 500) >= 500:
                wait = 0.25 * 3 ** (attempt - 1)
            if wait is None or attempt == MOST_TRIES or wait > LONGEST_WAIT:
                break
            if wait >= 10:
                self._note(f"The host asks for a pause of {wait:.0f} s.")
            with self._lock:
                self._held_until = max(self._held_until, time.monotonic() + wait)
        raise error

    def _await_turn(self, method: str) -> None:
        for_allowance = 0.0
        with self._lock:
            turn = max(time.monotonic(), self._held_until)
            if method != "GET":
                turn = max(turn, self._next_write)
                if method == "POST" and self._creations and len(self._creations) == self._creations.maxlen:
                    for_allowance = max(0, self._creations[0] + HOUR - turn)
                    turn += for_allowance
                self._creations.extend([turn] if method == "POST" else [])
                self._next_write = turn + self._write_pause
        if for_allowance >= 10:
            self._note(f"The host's hourly allowance of writes is used up. Waiting {for_allowance:.0f} s.")
        pause(turn - time.monotonic())

    def _json(self, response: "httpx2.Response") -> Any:
        try:
            return response.json()
        except ValueError:
            raise ForgeError(f"{response.url} did not answer with JSON. Check the host's address.") from None

    def _refusal(self, method: str, url: str, response: "httpx2.Response") -> ForgeError:
        said = "it has moved; use its new name or address" if response.is_redirect else response.text
        return ForgeError(
            f"{method} {url} gave HTTP {response.status_code}: {clip(self._shown(said), 300)}",
            response.status_code,
        )

    def _shown(self, text: str) -> str:
        return text.replace(self._token, HIDDEN)


def _has_more(response: "httpx2.Response", seen: int, on_page: int) -> bool:
    headers = response.headers
    if "x-next-page" in headers:
        return bool(headers["x-next-page"])
    if "link" in headers:
        return "next" in response.links
    if headers.get("x-total-count", "").isdigit():
        return seen < int(headers["x-total-count"])
    return on_page == PAGE_SIZE


def _limit_wait(response: "httpx2.Response", attempt: int) -> float | None:
    """Seconds to wait, if the refusal is a rate limit."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdigit():
        return float(after)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(1.0, int(headers["x-ratelimit-reset"]) - time.time())
    is_limit = response.status_code == 429 or "rate limit" in response.text.lower()
    return 60.0 * 2 ** (attempt - 1) if is_limit else None
