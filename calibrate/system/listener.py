"""How the pipeline speaks while it works. The base class only remembers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from calibrate.system.redaction import redact

Event = dict[str, Any]


class Listener:
    def __init__(self) -> None:
        self.warnings: list[str] = []

    def note(self, message: str) -> None:
        """Something that is worth saying now and not worth keeping."""

    def event(self, name: str, **facts: object) -> None:
        """Something that only a program follows."""

    def warn(self, message: str) -> None:
        """Something that limits what the result means. It goes into the report."""
        if message not in self.warnings:
            self.warnings.append(message)
            self._warning(message)

    def _warning(self, message: str) -> None:
        self.note(f"warning: {message}")

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with the number of steps done."""
        yield lambda _done: None


class EventListener(Listener):
    """Tells a program everything, as the events of docs/reference/json.md, one at a time."""

    def __init__(self, send: Callable[[Event], object]) -> None:
        super().__init__()
        self._send, self._lock = send, threading.RLock()

    def event(self, name: str, **facts: object) -> None:
        with self._lock:
            self._send({"event": name, **facts})

    def note(self, message: str) -> None:
        self.event("note", message=redact(message))

    def _warning(self, message: str) -> None:
        self.event("warning", message=redact(message))

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        def advance(done: int) -> None:
            if total:
                self.event("progress", stage=label, done=done, total=total)

        advance(0)
        yield advance
