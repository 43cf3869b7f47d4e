"""The one place that starts child processes, other than git: bounded, and leaving no orphan."""

import os
import secrets
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, Protocol

import psutil

from calibrate.system.pool import cancelled
from calibrate.system.signals import uninterrupted
from calibrate.system.text import tail

# Descendants inherit this variable, which finds those that left the process group.
TAG_VARIABLE = "_JOB_TAG"
POLL_SECONDS = 0.1
GRACE_SECONDS = 2.0
MAX_OUTPUT = 64 * 1024 * 1024
KEPT_STDERR = 64 * 1024

Ending = Literal["exited", "not-started", "timed-out", "out-of-memory", "too-much-output"]


@dataclass(frozen=True)
class Finished:
    ending: Ending
    code: int | None
    stdout: bytes
    stderr: bytes
    """Only its end."""
    seconds: float

    @property
    def passed(self) -> bool:
        return self.ending == "exited" and self.code == 0

    @property
    def last_words(self) -> str:
        return tail(self.stdout[-KEPT_STDERR:] + b"\n" + self.stderr)

    def describe(self) -> str:
        """What happened, as the rest of a sentence whose subject is the command."""
        if self.ending == "not-started":
            return f"could not start: {self.stderr.decode(errors='replace')}"
        if self.ending == "timed-out":
            return f"timed out after {self.seconds:.0f} s"
        if self.ending == "out-of-memory":
            return "ran out of memory"
        if self.ending == "too-much-output":
            return f"printed more than {MAX_OUTPUT >> 20} MB"
        if self.code is not None and self.code < 0:
            return f"was ended by signal {-self.code} ({signal.strsignal(-self.code)})"
        return f"exited with code {self.code}"


class Child(Protocol):
    """A process that leads a session of its own."""

    pid: int

    def code_within(self, seconds: float | None) -> int | None:
        """Waits for the exit code. None when the process still runs."""


class Started:
    """A child of this process."""

    def __init__(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], tag: str, **files: Any
    ) -> None:
        env = {**env, "PWD": str(cwd), TAG_VARIABLE: tag}
        self._process = subprocess.Popen(argv, cwd=cwd, env=env, start_new_session=True, **files)
        self.pid = self._process.pid

    def code_within(self, seconds: float | None) -> int | None:
        if self._process.returncode is None:
            # Linux tells at once. Popen's own timed wait sleeps, and notices up to 50 ms late.
            with suppress(AttributeError, OSError), open(os.pidfd_open(self.pid), "rb", buffering=0) as ended:
                readable_within(ended.fileno(), seconds)
                seconds = seconds and 0
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode


def readable_within(descriptor: int, seconds: float | None) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(None if seconds is None else seconds * 1000))


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    stdin: bytes = b"",
    memory_mb: int | None = None,
    tag: str | None = None,
    is_held: Callable[[], bool] = lambda: False,
) -> Finished:
    """Run to the end or to a limit, then end everything that the command started. `is_held` stops its clock."""
    tag = tag or secrets.token_hex(8)
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        source = given if stdin else subprocess.DEVNULL
        return supervise(
            argv[0],
            lambda out, err: Started(argv, cwd, env, tag, stdin=source, stdout=out, stderr=err),
            timeout=timeout,
            memory_mb=memory_mb,
            tag=tag,
            is_held=is_held,
        )


def supervise(
    name: str,
    start: Callable[[IO[bytes], IO[bytes]], Child],
    *,
    timeout: float,
    memory_mb: int | None,
    tag: str,
    is_held: Callable[[], bool] = lambda: False,
) -> Finished:
    """`start` is given the files for stdout and stderr, and its child must carry `tag`."""
    earlier = set(psutil.pids())
    # Files, not pipes: a grandchild that holds one open cannot make us wait.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        clock = _Stopwatch(is_held)
        child = None
        try:
            with uninterrupted():
                child = start(out, err)
            if memory_mb is not None:
                _limit_cpu(child.pid, timeout)
            ending = _watch(child, lambda: clock.read() >= timeout, memory_mb, (out, err))
            seconds = clock.read()
        except (OSError, ValueError) as error:
            if child is not None:
                raise
            cause = f"{name}: {getattr(error, 'strerror', None) or error}"
            return Finished("not-started", None, b"", cause.encode(errors="replace"), 0.0)
        finally:
            if child is not None:
                with uninterrupted():
                    end_group(child)
                    end_tagged(tag, set(psutil.pids()) - earlier)
        if _size(out) > MAX_OUTPUT:
            ending = "too-much-output"
        out.seek(0)
        err.seek(max(0, _size(err) - KEPT_STDERR))
        code = child.code_within(0) if ending == "exited" else None
        return Finished(ending, code, out.read(MAX_OUTPUT), err.read(KEPT_STDERR), seconds)


def end_tagged(tag: str, pids: Iterable[int] | None = None) -> None:
    """Kill the processes that carry `tag`."""
    for pid in psutil.pids() if pids is None else pids:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(TAG_VARIABLE) == tag:
                process.kill()


def _limit_cpu(pid: int, timeout: float) -> None:
    """If we are killed, nobody watches the clock, and a mutant that loops would spin for ever."""
    seconds = int(timeout * (os.cpu_count() or 1)) + 10
    with suppress(psutil.Error, OSError, AttributeError):  # macOS cannot limit another process.
        psutil.Process(pid).rlimit(psutil.RLIMIT_CPU, (seconds, seconds))


def _size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


class _Stopwatch:
    def __init__(self, is_held: Callable[[], bool]) -> None:
        self._is_held, self._read_at, self._seconds = is_held, time.monotonic(), 0.0

    def read(self) -> float:
        before, self._read_at = self._read_at, time.monotonic()
        self._seconds += 0 if self._is_held() else self._read_at - before
        return self._seconds


def _watch(
    child: Child, is_late: Callable[[], bool], memory_mb: int | None, outputs: Sequence[IO[bytes]]
) -> Ending:
    while True:
        # An interrupt inside a timed wait can leave Popen's lock held, and the next wait would never end.
        with uninterrupted():
            if child.code_within(POLL_SECONDS) is not None:
                return "exited"
        if cancelled():
            raise KeyboardInterrupt
        if is_late():
            return "timed-out"
        if any(_size(stream) > MAX_OUTPUT for stream in outputs):
            return "too-much-output"
        # Resident size, polled: an address-space limit breaks Node and the JVM, and macOS ignores it.
        if memory_mb is not None and _resident_bytes(child.pid) > memory_mb << 20:
            return "out-of-memory"


def _resident_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def end_group(child: Child) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if child.code_within(0) is None:
            os.killpg(child.pid, signal.SIGTERM)
            child.code_within(GRACE_SECONDS)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.code_within(None)
