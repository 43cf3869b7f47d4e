"""How the pipeline speaks while it works. The base class only remembers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Listener:
    def __init__(self) -> None:
        self.warnings: list[str] = []

    def note(self, message: str) -> None:
        """Something that is worth saying now and not worth keeping."""

    def warn(self, message: str) -> None:
        """Something that limits what the result means. It goes into the report."""
        if message not in self.warnings:
            self.warnings.append(message)
            self.note(f"warning: {message}")

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with the number of steps done."""
        yield lambda _done: None
