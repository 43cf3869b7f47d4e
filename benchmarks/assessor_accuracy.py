"""Holds an assessor's verdicts on real findings against labels that were settled by running the code.

Usage: python benchmarks/assessor_accuracy.py sheet REPORT           its unmatched findings, shuffled, to be labelled
       python benchmarks/assessor_accuracy.py agree LABELS REPORT...  LABELS is {"ID": "valid, invalid or trivial"}

`agree` reads reports of `rescore --assess`, and takes from each the first 30 labelled findings that were assessed.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

EACH = 30


def shuffled(path: str) -> list[dict]:
    report = json.loads(Path(path).read_text())
    found = {
        f["id"]: {**f, "commit": report["reviews"][f["review"]]["commit"]}
        for f in report["findings"]
        if f["triage"]
    }
    return random.Random(0).sample([found[key] for key in sorted(found)], len(found))


def sheet(path: str) -> None:
    for finding in shuffled(path):
        print(json.dumps({key: finding[key] for key in ("id", "commit", "file", "commitLine", "text")}))


def agree(labels_path: str, *reports: str) -> None:
    labels, pairs = json.loads(Path(labels_path).read_text()), Counter()
    for path in reports:
        asked = [
            f
            for f in shuffled(path)
            if f["id"] in labels and (f["assessment"] or {}).get("evidence") == "model"
        ]
        own = Counter((labels[f["id"]], f["assessment"]["verdict"]) for f in asked[:EACH])
        print(path, "(label, verdict):", own.most_common())
        pairs += own
    decided = [pair for pair in pairs.elements() if pair[1] != "unknown"]
    right = sum((label == "valid") == (verdict == "valid") for label, verdict in decided)
    false = [verdict for label, verdict in pairs.elements() if label != "valid"]
    print(f"decides {len(decided)} of {pairs.total()}, agrees on {right}")
    print(f"upholds {false.count('valid')} of {len(false)} false ones")


{"sheet": sheet, "agree": agree}[sys.argv[1]](*sys.argv[2:])
