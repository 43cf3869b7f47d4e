"""Figures on suites of past bugs, and the sheets that a model needs to label them blind.

Usage: python benchmarks/past_bugs.py count SUITE...
       python benchmarks/past_bugs.py join FOLDER CLONE=SUITE...    one repository and one suite, FOLDER/suite.json
       python benchmarks/past_bugs.py sheet FOLDER                  40 of its bugs as their commits, to be labelled
       python benchmarks/past_bugs.py agree FOLDER LABELS           LABELS is {"COMMIT": "CATEGORY, or no-bug"}
       python benchmarks/past_bugs.py outside REPORT                missed bugs, beside the findings that locate none
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from common import git

SAMPLE = 40


def load(path: str | Path) -> dict:
    return json.loads(Path(path).read_text())


def plants_of(suite: dict) -> list[dict]:
    return [plant for case in suite["cases"] for plant in case["plants"]]


def count(*suites: str) -> None:
    everything = []
    for path in suites:
        suite = load(path)
        everything += (plants := plants_of(suite))
        views = Counter(case["view"] for case in suite["cases"] for _ in case["plants"])
        other = sum(plant["category"] == "other" for plant in plants)
        print(f"{path}: {suite['commitsSeen']} commits, {len(plants)} bugs, {len(suite['cases'])} reviews")
        print(f"  {dict(views)}, {other} other")
    print(
        len(everything),
        Counter(plant["proof"] for plant in everything),
        Counter(plant["category"] for plant in everything),
    )


def join(folder: str, *pairs: str) -> None:
    root, suites = Path(folder), []
    root.mkdir(exist_ok=True)
    git(root, "init", "-q")
    for number, (clone, suite) in enumerate(pair.split("=") for pair in pairs):
        git(root, "fetch", "-q", "--no-tags", str(Path(clone).resolve()), f"HEAD:refs/heads/project-{number}")
        suites.append(load(suite))
    cases = [case for suite in suites for case in suite["cases"]]
    (root / "suite.json").write_text(
        json.dumps({"schemaVersion": suites[0]["schemaVersion"], "cases": cases})
    )


def sample(folder: str) -> list[dict]:
    return random.Random(0).sample(
        sorted(plants_of(load(Path(folder, "suite.json"))), key=lambda p: p["fixedBy"]), SAMPLE
    )


def sheet(folder: str) -> None:
    for plant in sample(folder):
        shown = git(Path(folder), "show", "--first-parent", "-m", "-U12", "--format=%B", plant["fixedBy"])
        print(f"======== {plant['fixedBy'][:10]}\n{shown[:9000]}")


def agree(folder: str, labels: str) -> None:
    pairs = [(plant["category"], load(labels)[plant["fixedBy"][:10]]) for plant in sample(folder)]
    print(
        f"{sum(label == 'no-bug' for _, label in pairs)} no bug; {sum(ours == label for ours, label in pairs)} agree"
    )
    print(Counter(pair for pair in pairs if pair[0] != pair[1]).most_common())


def outside(path: str) -> None:
    report = load(path)
    for number in range(len(report["reviews"])):
        missed = [p for p in report["plants"] if p["review"] == number and p["status"] == "missed"]
        unmatched = [
            f for f in report["findings"] if f["review"] == number and f["outcome"] != "true-positive"
        ]
        for plant in missed if unmatched else ():
            print(f"BUG {number}-{plant['id']} {plant['file']}:{plant['line']} {plant['defect']}")
            print(f"faulty:\n{plant['mutated']}\nfixed:\n{plant['original']}")
        for finding in unmatched if missed else ():
            judged = [verdict["plant"] for verdict in finding["verdicts"]]
            print(f"FINDING {number} {finding['file']}:{finding['line']} (already judged against {judged})")
            print(finding["text"])


{"count": count, "join": join, "sheet": sheet, "agree": agree, "outside": outside}[sys.argv[1]](*sys.argv[2:])
