"""Times `plan --source history` against an earlier release, then a second plan, and gives its peak memory.

Usage: python benchmarks/mining_speed.py CLONE COMMITS [EARLIER_COMMAND|-] [OPTIONS OF plan]
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
from common import COMMAND


def timed(command: str, store: str) -> tuple[float, int, float]:
    """Seconds, bugs, and the most megabytes that the command and its own workers held at once."""
    args = [
        command,
        "plan",
        "--source",
        "history",
        "--last",
        sys.argv[2],
        "--store",
        store,
        "--json",
        *sys.argv[4:],
    ]
    with tempfile.TemporaryFile() as out:
        started, peak = time.monotonic(), 0
        process = psutil.Popen(args, cwd=sys.argv[1], stdout=out, stderr=subprocess.DEVNULL)
        while True:
            with suppress(psutil.Error):
                own = [
                    process,
                    *(child for child in process.children() if child.cmdline() == process.cmdline()),
                ]
                peak = max(peak, sum(each.memory_full_info().pss for each in own))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
                break
        seconds = time.monotonic() - started
        out.seek(0)
        return seconds, sum(len(case["plants"]) for case in json.load(out)["cases"]), peak / 1e6


with tempfile.TemporaryDirectory() as store:
    first, bugs, megabytes = timed(COMMAND, store)
    second, _, _ = timed(COMMAND, store)
    print(f"first plan: {first:.1f} s, {bugs} bugs, {megabytes:.0f} MB")
    print(f"second plan: {second:.1f} s, {second / first:.0%} of that")
    if sys.argv[3:4] not in ([], ["-"]):
        earlier, its_bugs, _ = timed(sys.argv[3], store)
        each = earlier / its_bugs / (first / bugs)
        print(f"earlier release: {earlier:.1f} s, {its_bugs} bugs")
        print(f"{earlier / first:.1f} times as fast, and {each:.1f} times for each bug")
