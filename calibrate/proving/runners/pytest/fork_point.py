"""A pytest plugin whose import pauses pytest, and returns once in a fork for each run that is asked for.

By then pytest has loaded itself and read its settings, but no installed plugin and no conftest.py. Like the probe, it
runs in the project's own Python. `calibrate.system.fork_server` is the other end.
"""

from __future__ import annotations

import gc
import importlib
import os
import socket
import sys
import types


def _holds_project_code() -> bool:
    """As when the project is a dependency of pytest, or is loaded by `-p`, a .pth file or sitecustomize."""
    files = set()
    for each in gc.get_objects():  # Code may have been loaded with no entry in sys.modules.
        if type(each) is types.FunctionType:
            files.add(each.__code__.co_filename)
        elif type(each) is dict:
            files.add(each["__file__"] if type(each.get("__file__")) is str else "<none>")
    root = os.path.join(os.getcwd(), "")
    return any(
        os.path.abspath(file).startswith(root) or os.path.realpath(file).startswith(root)
        for file in files
        if not file.startswith("<")
    )


def _can_fork() -> bool:
    """A fork would lose other threads, and share open files with the next."""
    # The three streams, the channel, and the listing itself.
    return len(os.listdir("/proc/self/task")) == 1 and len(os.listdir("/proc/self/fd")) == 5


def _serve(channel: socket.socket) -> None:
    """Returns only in a fork."""
    if _holds_project_code() or not _can_fork():
        os._exit(1)
    sys.stdout.flush()
    sys.stderr.flush()
    gc.collect()
    gc.freeze()  # Or each fork's collections would copy every page.
    channel.send(b"%d" % os.getpid())
    while True:
        _, outputs, _, _ = socket.recv_fds(channel, 32, 2)
        if not outputs:  # The other end has closed, or was killed.
            os._exit(0)
        pid = os.fork()
        for number, output in enumerate(outputs, 1):
            if pid == 0:
                os.dup2(output, number)
            os.close(output)
        if pid == 0:
            os.setsid()
            channel.send(b"%d" % os.getpid())
            importlib.invalidate_caches()
            return
        channel.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


if "_FORK_CHANNEL" in os.environ:
    try:
        with socket.socket(fileno=int(os.environ.pop("_FORK_CHANNEL"))) as _channel:
            _serve(_channel)
    except BaseException:  # The server must never go on to run the tests itself.
        os._exit(1)
