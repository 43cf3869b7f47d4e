"""What the benchmarks share."""

import json
import subprocess
import sys
from pathlib import Path

from mutants.eligibility import path_skip_reason

COMMAND = str(Path(sys.executable).with_name("review-calibration"))
RUFF = str(Path(sys.executable).with_name("ruff"))


def git(repo: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=repo, check=True, capture_output=True, text=True).stdout


def tool(repo: Path, *args: object) -> tuple[int, dict]:
    done = subprocess.run([COMMAND, *map(str, args), "--json"], cwd=repo, capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def source_commits(repo: Path, count: int, least_lines: int = 0) -> list[tuple[str, int]]:
    """The latest commits that change Python source, each with the number of source lines that it adds."""
    found = []
    for entry in git(repo, "log", "--no-merges", "-n", "1500", "--numstat", "--format=%x00%H").split("\0")[
        1:
    ]:
        commit, *rows = filter(None, entry.split("\n"))
        files = [row.split("\t") for row in rows]
        added = [
            int(n) for n, _, path in files if path.endswith(".py") and n != "-" and not path_skip_reason(path)
        ]
        if added and sum(added) >= least_lines:
            found.append((commit, sum(added)))
    return found[:count]
