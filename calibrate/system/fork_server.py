"""A command that pauses early in its start, and forks from there for each run. The limits are `process.run`'s.

The command finds a socket's descriptor in `_FORK_CHANNEL`, and sends a number when it is ready. Each message to it
brings files for stdout and stderr. The fork sends its pid once it leads a session, and the server its exit code.
"""

import shutil
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

import psutil

from calibrate.system.pool import cancelled
from calibrate.system.process import POLL_SECONDS, Finished, Started, end_group, readable_within, supervise
from calibrate.system.signals import uninterrupted

_ANSWER_SECONDS = 10.0


class ServerLost(Exception):
    """The server did not start or has gone, so nothing is known of the run."""


class ForkServer(ExitStack):
    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], tag: str) -> None:
        """Raises `ServerLost`."""
        super().__init__()
        self._name, self._tag = argv[0], tag
        began = time.monotonic()
        with ExitStack() as stack:
            self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            stack.enter_context(self._channel)
            silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with theirs, uninterrupted():
                env = {**env, "_FORK_CHANNEL": str(theirs.fileno())}
                try:
                    server = Started(argv, cwd, env, tag, pass_fds=[theirs.fileno()], **silent)
                except (OSError, ValueError):
                    raise ServerLost from None
                stack.callback(_end, server)
            while not readable_within(self._channel.fileno(), POLL_SECONDS):
                if cancelled():
                    raise KeyboardInterrupt
                if time.monotonic() > began + _ANSWER_SECONDS:
                    raise ServerLost
            if _receive(self._channel, 0) != server.pid or not _is_the_command(server.pid, argv, env):
                raise ServerLost
            self.push(stack.pop_all())
        self.start_seconds = time.monotonic() - began

    def run(self, timeout: float, memory_mb: int | None) -> Finished:
        """Raises `ServerLost`, once the fork and all that it started have been ended."""
        forks: list[_Fork] = []

        def start(out: IO[bytes], err: IO[bytes]) -> _Fork:
            forks.append(_Fork(self._channel, out, err))
            return forks[0]

        finished = supervise(self._name, start, timeout=timeout, memory_mb=memory_mb, tag=self._tag)
        if not forks or forks[0].lost:
            raise ServerLost
        return finished


class _Fork:
    def __init__(self, channel: socket.socket, out: IO[bytes], err: IO[bytes]) -> None:
        socket.send_fds(channel, [b"fork"], [out.fileno(), err.fileno()], socket.MSG_NOSIGNAL)
        pid = _receive(channel, _ANSWER_SECONDS)
        if pid is None or pid <= 1:
            raise ServerLost
        self.pid, self.lost = pid, False
        self._channel = channel
        self._code: int | None = None

    def code_within(self, seconds: float | None) -> int | None:
        if self._code is None and (seconds is None or readable_within(self._channel.fileno(), seconds)):
            self._code = _receive(self._channel, _ANSWER_SECONDS)
            if self._code is None:
                self._code, self.lost = 1, True
        return self._code


def _receive(channel: socket.socket, seconds: float) -> int | None:
    with suppress(OSError, ValueError):
        if readable_within(channel.fileno(), seconds):
            return int(channel.recv(32))
    return None


def _is_the_command(pid: int, argv: Sequence[str], env: Mapping[str, str]) -> bool:
    """A script that hands over to another program may have work to do first, which forks would skip."""
    with suppress(psutil.Error):
        running = psutil.Process(pid).cmdline()
        script = shutil.which(argv[0], path=env.get("PATH")) or argv[0]
        return running == list(argv) or running[-len(argv) :] == [script, *argv[1:]]
    return False


def _end(server: Started) -> None:
    with uninterrupted():
        end_group(server)
