"""Times `plan --source history` against plain git on the same commits, then a second plan, and gives its peak memory.

Usage: python benchmarks/mining_speed.py CLONE COMMITS [OPTIONS OF plan]
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from common import COMMAND, git

from calibrate.schema.suite import NO_ORIGIN
from mutants.eligibility import path_skip_reason

CLONE, COMMITS = Path(sys.argv[1]), sys.argv[2]


def timed(store: str) -> tuple[float, dict, float]:
    """Seconds, the suite, and the most megabytes that the command and its own workers held at once."""
    args = [
        COMMAND,
        "plan",
        "--source",
        "history",
        "--last",
        COMMITS,
        "--store",
        store,
        "--json",
        *sys.argv[3:],
    ]
    with tempfile.TemporaryFile() as out:
        started, peak = time.monotonic(), 0
        process = psutil.Popen(args, cwd=CLONE, stdout=out, stderr=subprocess.DEVNULL)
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
        return seconds, json.load(out), peak / 1e6


def seconds_of(*commands: list[str]) -> float:
    started = time.monotonic()
    for command in commands:
        subprocess.run(["git", *command], cwd=CLONE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.monotonic() - started


with tempfile.TemporaryDirectory() as store:
    first, suite, megabytes = timed(store)
    second, _, _ = timed(store)
fixes = [plant["fixedBy"] for case in suite["cases"] for plant in case["plants"]]
fixes += [each["commit"] for each in suite["dropped"] if each["reason"].startswith(NO_ORIGIN)]
blames = [
    ["blame", f"{fix}^", "--", path]
    for fix in fixes
    for path in git(CLONE, "diff", "--name-only", "--diff-filter=M", f"{fix}^", fix).splitlines()
    if not path_skip_reason(path)
]
log, blame = seconds_of(["log", "-p", "--no-merges", "-n", COMMITS]), seconds_of(*blames)
print(f"first plan: {first:.1f} s, {len(fixes)} bugs traced, {megabytes:.0f} MB")
print(
    f"git log -p: {log:.1f} s; git blame: {blame:.1f} s; the plan takes {first / (log + blame):.1f} times both"
)
print(f"second plan: {second:.1f} s, {second / first:.0%} of the first")
