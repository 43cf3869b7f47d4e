"""How fast a model may be asked, as its callers have learnt. Processes share it through a file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from calibrate.system.atomic import save


class Traffic(BaseModel):
    held_until: float = 0
    """On the monotonic clock, which a machine's processes share."""
    at_once: float | None = None
    """None until a limit is met."""
    waits: list[float] = []
    """Those since the last answer."""
    running: list[str] = []
    """The caller of each call that is under way."""
    queued: list[str] = []

    def has_room(self, now: float) -> bool:
        return self.held_until <= now and (self.at_once is None or len(self.running) + 1 <= self.at_once)


class Pace:
    def __init__(self, file: Path | None = None, caller: str = "") -> None:
        self.caller, self._file = caller, file
        self._lock, self._traffic = threading.Lock(), Traffic()

    def read(self) -> Traffic:
        if self._file:
            with suppress(FileNotFoundError):
                return Traffic.model_validate_json(self._file.read_bytes())
        return self._traffic

    @contextmanager
    def changed(self) -> Iterator[Traffic]:
        with self._lock:
            if not self._file:
                yield self._traffic
                return
            with FileLock(self._file.with_suffix(".lock")):
                traffic = self.read().model_copy(deep=True)
                yield traffic
                save(self._file, traffic.model_dump_json())

    def is_held(self) -> bool:
        """Whether this caller does nothing but wait."""
        traffic = self.read()
        return self.caller in traffic.queued and self.caller not in traffic.running

    def leave(self) -> None:
        """For a caller that has ended. If it was killed, its calls would keep their places for ever."""
        with self.changed() as traffic:
            traffic.running = [each for each in traffic.running if each != self.caller]
            traffic.queued = [each for each in traffic.queued if each != self.caller]
