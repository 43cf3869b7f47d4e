"""What the tool adds to the reviewer's own time, and how that grows.

Usage: python benchmarks/many_reviews.py CLONE
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import COMMAND, tool


def timed(repo: Path, folder: Path, reviewer: str, repeats: int) -> tuple[float, float]:
    """Seconds from start to exit, and the largest resident size in MB (as Linux counts it)."""
    options = ["--suite", folder / "suite.json", "--store", folder, "--jobs", "5", "--repeats", str(repeats)]
    started = time.monotonic()
    command = [
        COMMAND,
        "run",
        "--review-cmd",
        reviewer,
        "--judge",
        "offline",
        "--min-recall",
        "0",
        "--json",
        *options,
    ]
    child = subprocess.Popen(command, cwd=repo, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.monotonic() - started, usage.ru_maxrss / 1024


with tempfile.TemporaryDirectory() as temporary:
    repo, folder = Path(sys.argv[1]), Path(temporary)
    _, suite = tool(repo, "plan", "--last", 120, "--store", folder)
    assert len(suite["cases"]) >= 25, "Take a clone whose last 120 commits give 25 reviews."
    (folder / "suite.json").write_text(json.dumps({**suite, "cases": suite["cases"][:25]}))
    seconds, _ = timed(repo, folder, "sh -c 'sleep 5; echo LGTM'", 1)
    print(f"25 reviews of 5 s at --jobs 5: {seconds:.1f} s, {seconds / 25:.2f} times the ideal")
    (few, _), (many, memory) = (timed(repo, folder, "echo LGTM", repeats) for repeats in (1, 10))
    print(
        f"overhead: {few:.1f} s for 25 reviews, {many:.1f} s for 250, {many / few:.1f} times; {memory:.0f} MB"
    )
