"""Counts the past bugs that are shown in their own pull request, and draws a sample for a blind check.

Usage: python benchmarks/origins.py count SUITE...
       python benchmarks/origins.py sheet SIZE CLONE SUITE [CLONE SUITE]...

The sheet says where each bug is said to be, and nothing of the evidence for it. Whoever checks it reads the clone.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from calibrate.schema.suite import NO_ORIGIN


def count(*paths: str) -> None:
    for path in paths:
        suite = json.loads(Path(path).read_text())
        evidence = Counter(plant["originEvidence"] for case in suite["cases"] for plant in case["plants"])
        lost = Counter(each["reason"] for each in suite["dropped"] if each["reason"].startswith(NO_ORIGIN))
        views = Counter(case["view"] for case in suite["cases"])
        shown, fair = evidence.total(), evidence.total() + lost.total()
        print(f"{path}: {shown} of {fair} ({shown / fair:.0%}), by {dict(evidence)}; reviews: {dict(views)}")
        print(*(f"  {number} {reason}" for reason, number in lost.most_common()), sep="\n")


def sheet(size: str, *pairs: str) -> None:
    facts = ("file", "line", "function", "defect", "fixedBy")
    bugs = [
        {"clone": clone, "change": case["commit"], **{name: plant[name] for name in facts}}
        for clone, path in zip(pairs[::2], pairs[1::2], strict=True)
        for case in json.loads(Path(path).read_text())["cases"]
        for plant in case["plants"]
    ]
    for bug in random.Random(0).sample(bugs, int(size)):
        print(json.dumps(bug))


{"count": count, "sheet": sheet}[sys.argv[1]](*sys.argv[2:])
