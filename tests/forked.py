"""Starts the command by forking a server that has done its imports, which are most of a short run's time."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *(
            f"calibrate.cli.{name}"
            for name in ("measure", "stored", "examine", "publishing", "runs", "triage")
        ),
        *("git", "mutants.python.front_end", "mutants.python.worlds", "pyflakes.checker"),
    ]
)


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
