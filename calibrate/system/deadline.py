"""Work that is given up, child processes included, when its time is over."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from calibrate.system.pool import cancelled, parallel
from calibrate.system.process import POLL_SECONDS

Result = TypeVar("Result")


class OutOfTime(Exception):
    pass


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Raises `OutOfTime`. The work stops at its next child process, or where it asks `cancelled`."""
    if seconds <= 0:
        raise OutOfTime
    ended, results = threading.Event(), []

    def watch() -> None:
        # In short waits, since Ctrl-C may come before the work has started.
        while not (ended.wait(POLL_SECONDS) or cancelled()):
            if time.monotonic() >= deadline:
                raise OutOfTime

    def do() -> None:
        try:
            results.append(work())
        finally:
            ended.set()

    deadline = time.monotonic() + seconds
    parallel(lambda task: task(), [watch, do], 2)
    return results[0]
