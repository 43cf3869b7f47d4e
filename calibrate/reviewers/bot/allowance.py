"""A bot's allowance of reviews: how long it asks us to wait, and whose turn it then is."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from calibrate.reviewers.bot.preset import Preset
from calibrate.reviewers.bot.progress import plain, shows
from calibrate.schema.hosted import Post
from calibrate.system.pool import pause

MOST_WAITS, LONGEST_WAIT = 5, 2 * 3600
"""For one review."""
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_AMOUNT = r"(\d{1,6}) (hour|minute|second)s?"


def wait_asked(preset: Preset, posts: Sequence[Post], now: datetime) -> float | None:
    """The seconds that are left of the wait in the newest quota notice that names one."""
    notices = (post for post in posts if any(shows(post, sign) for sign in preset.quota))
    for post in sorted(notices, key=lambda post: _time_of(post, now), reverse=True):
        for phrase in preset.wait:
            if said := re.search(
                rf"{re.escape(plain(phrase))}:?(?:,?(?: and)? {_AMOUNT})+", plain(post.body)
            ):
                seconds = sum(int(number) * _SECONDS[unit] for number, unit in re.findall(_AMOUNT, said[0]))
                # It may be from yesterday's run, and the host's clock may be ahead of ours.
                return max(0.0, seconds - max(0.0, (now - _time_of(post, now)).total_seconds()))
    return None


def _time_of(post: Post, otherwise: datetime) -> datetime:
    return datetime.fromisoformat(post.at).astimezone(UTC) if post.at else otherwise


class Turns:
    """Once a limit is met, reviews go one at a time: an allowance refills gradually, and all would race for it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.is_limited = False

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self.is_limited:
            yield
            return
        while not self._lock.acquire(blocking=False):
            pause(0.05)
        try:
            yield
        finally:
            self._lock.release()
