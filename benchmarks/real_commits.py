"""Runs the tool on the latest source commits of real projects, with ruff as the reviewer.

Usage: python benchmarks/real_commits.py CLONE...
"""

import re
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from common import RUFF, source_commits, tool


def in_diff(plant: dict, diff: str) -> bool:
    """Read from the reviewer's own `git diff -U0`, not from anything that the tool says."""
    section = next((part for part in diff.split("diff --git ") if f"+++ b/{plant['file']}\n" in part), "")
    place = plant["places"][0]
    first, last = place["functionLines"] or (place["start"], place["end"])
    hunks = [
        (int(a), int(b or 1)) for a, b in re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))?", section, re.MULTILINE)
    ]
    return any(start <= last and start + max(length, 1) > first - (length == 0) for start, length in hunks)


def measure(repo: Path, seen: Path) -> None:
    keep = f"git diff -U0 {{base}} > {seen}/diff; git archive HEAD | tar -xC {seen}; {RUFF} check --output-format json"
    options = [
        "--review-cmd",
        shlex.join(["sh", "-c", keep]),
        "--review-exit-codes",
        "0,1",
        "--judge",
        "offline",
    ]
    seconds, refusals, plants, shown, widened = [], [], 0, 0, 0
    for commit, _ in source_commits(repo, 20):
        shutil.rmtree(seen)
        seen.mkdir()
        code, report = tool(repo, "run", "--commit", commit, "--store", seen / "store", *options)
        if code == 1:
            refusals.append(f"{commit[:8]} {report['error']['code']}: {report['error']['message'][:200]}")
            continue
        seconds.append(report["seconds"])
        widened += report["scopeWidened"]
        for plant in report["plants"]:
            compile((seen / plant["file"]).read_bytes(), plant["file"], "exec")
            plants += 1
            shown += in_diff(plant, (seen / "diff").read_text(errors="replace"))
    print(
        f"{repo.name}: {len(seconds)} measured ({widened} widened), median {statistics.median(seconds):.1f} s;",
        end=" ",
    )
    print(f"{plants} plants compile, {shown} are in the diff; refused: {refusals}")


for clone in sys.argv[1:]:
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(clone), Path(temporary))
