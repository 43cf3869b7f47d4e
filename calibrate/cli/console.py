"""Results go to stdout; progress, warnings and errors to stderr."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from calibrate.errors import CalibrationError
from calibrate.system.listener import EventListener, Listener
from calibrate.system.redaction import redact
from calibrate.system.text import printable

# In a log, a line now and then takes the place of a bar.
LOG_EVERY_SECONDS = 10

_events: EventListener | None = None


def show(lines: Iterable[Text]) -> None:
    console = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)
    # Never in a log: a break that we made could put a reviewer's `::error` at the start of a line.
    if sys.stdout.isatty() and "CI" not in os.environ:
        lines = [row for line in lines for row in _wrapped(line, console)]
    console.print(Text("\n").join(lines), Text("\n"), sep="", end="")


def _wrapped(line: Text, console: Console) -> Iterator[Text]:
    """Broken between words, with the later rows indented."""
    first, *rest = line.wrap(console, console.width)
    yield first
    if rest:
        indent = min(len(line.plain) - len(line.plain.lstrip()) + 2, console.width // 2)
        remainder = line[len(first.plain) :]
        remainder = remainder[len(remainder.plain) - len(remainder.plain.lstrip()) :]
        yield from (Text(" " * indent) + row for row in remainder.wrap(console, console.width - indent))


def to_json(document: Any) -> str:
    plain = document.model_dump(mode="json") if isinstance(document, BaseModel) else document
    return _inert(json.dumps(plain, indent=2)) + "\n"


def _inert(document: str) -> str:
    """`##[` is a command to a CI runner wherever it stands in the log; the escape means the same to JSON."""
    return document.replace("##[", "##\\u005b")


def error_document(error: CalibrationError) -> dict[str, dict[str, str]]:
    return {"error": {"code": error.code, "message": redact(error.message)}}


def show_json(document: Any) -> None:
    sys.stdout.write(to_json(document))


def speak_json() -> None:
    """`--progress json`: from now on, all that goes to stderr is an event."""
    global _events
    _events = EventListener(lambda event: print(_inert(json.dumps(event)), file=sys.stderr, flush=True))


def speaks_json() -> bool:
    return _events is not None


def new_listener() -> Listener:
    return _events or TerminalListener()


def say(message: str) -> None:
    if _events:
        _events.note(message)
    else:
        print(printable(message), file=sys.stderr, flush=True)


def say_error(error: CalibrationError) -> None:
    if _events:
        _events.event("error", **error_document(error)["error"])
    else:
        say(f"error: {redact(error.message)}")


class TerminalListener(Listener):
    def note(self, message: str) -> None:
        say(message)

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        if total == 0:
            yield lambda _done: None
        elif sys.stderr.isatty():
            from rich import progress as bars

            columns = (
                bars.SpinnerColumn(),
                label,
                bars.BarColumn(),
                bars.MofNCompleteColumn(),
                bars.TimeElapsedColumn(),
            )
            left = ("left", bars.TimeRemainingColumn()) if total > 1 else ()
            with bars.Progress(*columns, *left, console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task(label, total=total)
                yield lambda done: bar.update(task, completed=done)
        else:
            yield _logged_progress(label, total)


def _logged_progress(label: str, total: int) -> Callable[[int], None]:
    started = last = time.monotonic()
    say(f"{label} ({total})…")

    def advance(done: int) -> None:
        nonlocal last
        now = time.monotonic()
        if now - last >= LOG_EVERY_SECONDS and 0 < done < total:
            last = now
            say(f"{label}: {done} of {total}, about {(now - started) / done * (total - done):.0f} s left")

    return advance
