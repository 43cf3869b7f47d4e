"""Work on all cores ends, whatever becomes of a worker."""

import subprocess
import sys

import pytest

SCRIPT = """
import os, time
from calibrate.errors import CalibrationError
from calibrate.system import pool

def work(number):
    if number == 0:
        {fault}
    time.sleep(0.2)
    return "x" * 1_000_000

pool.cores = lambda: 2
with pool.on_all_cores(work, range(4)) as results:
    list(results)
"""


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("raise CalibrationError('git', 'No blob.')", "CalibrationError: No blob."),
        ("os._exit(9)", "terminated abruptly"),
    ],
)
def test_a_failing_worker_ends_the_work(fault, said):
    script = SCRIPT.format(fault=fault)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert said in done.stderr.splitlines()[-1]
