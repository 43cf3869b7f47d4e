"""A reviewer whose price, time and findings vary with the diff and by chance.

Usage: scripted_reviewer.py terse|talkative SUITE DIFF SECONDS SEED
SECONDS scales its time. SEED names an environment variable, so that the command stays the same from run to run.
"""

import json
import os
import re
import sys
import time
from pathlib import Path
from random import Random


def effort(kind, lines, chance):
    """About 1 for a small diff. One grows with the diff's root, the other in line with it."""
    grown = 0.5 + (lines / 200) ** 0.6 if kind == "terse" else 0.8 + lines / 500
    return grown * chance.lognormvariate(0, 0.25)


def added_lines(diff):
    file, number = None, 0
    for row in diff.split("\n"):
        if row.startswith("+++ "):
            file = row[6:]
        elif hunk := re.match(r"@@ -\S+ \+(\d+)", row):
            number = int(hunk[1])
        elif row[:1] in ("+", " "):
            if row[0] == "+":
                yield file, number, row[1:]
            number += 1


def main(kind, suite, path, seconds, seed):
    diff = Path(path).read_text(errors="replace")
    chance, added = Random(os.environ[seed] + diff), list(added_lines(diff))
    lines, files = len(re.findall(r"(?m)^[+-](?!\+\+ |-- )", diff)), {file for file, *_ in added}
    found = []
    for plant in (plant for case in json.loads(Path(suite).read_text())["cases"] for plant in case["plants"]):
        if plant["file"] in files and Path(plant["file"]).is_file():
            there = Path(plant["file"]).read_text(errors="replace").split("\n")[plant["line"] - 1 :]
            if there[:1] == plant["mutated"].split("\n")[:1] and chance.random() < 0.6:
                found.append((plant["file"], plant["line"], f"Caught: {plant['defect'][:200]}"))
    remarks = chance.expovariate(1) if kind == "terse" else 3 + 8 * effort(kind, min(lines, 600), chance)
    places = [each for each in added if "test" not in each[0] and "." in each[0]] or added
    for file, line, code in chance.choices(places, k=round(remarks)) if places else ():
        found.append((file, line, f"Worry: `{code.strip()[:80]}` may misbehave when it is empty."))
    time.sleep(float(seconds) * effort(kind, lines, chance))
    findings = [
        {"file": file, "line": line, "message": f"{text} ({chance.randrange(10**6)})"}
        for file, line, text in found
    ]
    work = effort(kind, lines, chance)
    tokens = {
        "input_tokens": int(1e6 * work),
        "cache_read_tokens": int(7e5 * work),
        "output_tokens": int(4e4 * work),
    }
    spent = {"cost_usd": work} if kind == "terse" else {"model": "claude-sonnet-5-6", "usage": tokens}
    print(json.dumps({"findings": findings, **spent}))


if __name__ == "__main__":
    main(*sys.argv[1:])
