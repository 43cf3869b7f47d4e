"""Starts the command by forking a server that has done its imports, which are most of a short run's time."""

import marshal
import multiprocessing
import os
import socketserver
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])
# It imports as little as it can, since its start is all that it costs.
_RELAY = """#!{python} -IS
import _socket, marshal, posix, sys
link = _socket.socket(_socket.AF_UNIX)
link.connect({address!r})
link.sendall(marshal.dumps((sys.argv[1:], posix.getcwd(), posix.environ)))
link.shutdown(_socket.SHUT_WR)
code, out, err = marshal.loads(b"".join(iter(lambda: link.recv(65536), b"")))
sys.stdout.write(out)
sys.stderr.write(err)
sys.exit(code)
"""


@contextmanager
def forked_program():
    """A folder for PATH, whose `review-calibration` is a fork too: for shell scripts that call it many times."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            args, cwd, env = marshal.loads(self.rfile.read())
            env = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
            self.wfile.write(marshal.dumps(run_forked(args, cwd, env)))

    with (
        tempfile.TemporaryDirectory() as folder,
        socketserver.ThreadingUnixStreamServer(f"{folder}/s", Handler) as server,
    ):
        program = Path(folder, "review-calibration")
        program.write_text(_RELAY.format(python=sys.executable, address=server.server_address))
        program.chmod(0o755)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield folder
        finally:
            server.shutdown()


def run_forked(args, cwd, env, prelude=""):
    """`prelude` is Python that the process runs first."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, "out"), Path(folder, "err")]
        child = _FORKS.Process(
            target=_be_the_command, args=(list(map(str, args)), cwd, env, streams, prelude)
        )
        child.start()
        child.join(200)
        child.kill()
        return child.exitcode, *(path.read_text() for path in streams)


def _be_the_command(args, cwd, env, streams, prelude):
    from calibrate.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["review-calibration", *args]
    exec(prelude, {})
    sys.exit(main())
