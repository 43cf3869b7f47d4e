"""A signal while the command is still importing."""

import json
import signal
import subprocess
import sys

import pytest

import calibrate

STARTER = """
import signal, sys

class Signalling:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            signal.raise_signal(int(sys.argv[2]))

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Signalling())
from calibrate.cli import dispatch
sys.exit(dispatch(["schema", "--json"]))
"""


@pytest.mark.parametrize(
    ("module", "number"),
    [
        ("pydantic", signal.SIGINT),
        ("typer", signal.SIGTERM),
        ("calibrate.cli.commands.schema", signal.SIGINT),
    ],
)
def test_a_signal_during_start_up_is_an_ordinary_error(module, number):
    done = subprocess.run(
        [sys.executable, "-c", STARTER, module, str(int(number))], capture_output=True, text=True
    )
    assert done.stderr == "error: Interrupted before a result was reached.\n"
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (1, "interrupted")


def test_every_public_name_can_be_found():
    assert all(getattr(calibrate, name) and name in dir(calibrate) for name in calibrate.__all__)
    assert not hasattr(calibrate, "nothing")
