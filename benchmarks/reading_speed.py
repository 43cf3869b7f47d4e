"""Reads 5 MB and 50 MB of reviewer output in several shapes; exits 1 if time outgrows size."""

import json
import sys
import time
from pathlib import Path

from calibrate.findings import read_review
from calibrate.findings.files import FileIndex

FILE = "src/shop/cart.py"
TREE = FileIndex(Path(__file__).resolve().parents[1] / "fixtures/reviewer-output/project", [FILE], [FILE])
IN_JSON = json.dumps([{"file": FILE, "line": 13, "message": "The last price is skipped."}])
IN_PROSE = f"\n\n{FILE}:13: The last price is skipped.\n"
EVENT = json.dumps({"type": "assistant", "message": {"content": "Reading the next file. " * 8}})
# What is repeated, and the review that follows it.
SHAPES = {
    "logs around JSON": ("[info] 12:00:01 fetched chunk {id: 7} of the diff in 12 ms\n", IN_JSON),
    "JSONL stream": (EVENT + "\n", json.dumps({"type": "result", "is_error": False, "result": IN_JSON})),
    "prose": ("The change moves the totals into one module. " * 6 + "\n\n", IN_PROSE),
    "nested lists": ("- a\n  - b\n    > c `d\n\n", IN_PROSE),
    "one huge line": ("the totals move into one module, ", IN_PROSE),
    "brackets": ("[[[[ {{{{ (((( ]] }} " * 10 + "\n", IN_PROSE),
}
SMALL_MB, LARGE_MB = 5, 50
# Only text under 1 MB is parsed as Markdown, so this shape is read at a hundredth of the size.
SCALE = {"nested lists": 0.01}
NOISE_ALLOWANCE = 1.5


def seconds(filler: str, review: str, megabytes: float) -> float:
    data = (filler * int(megabytes * 10**6 / len(filler)) + review).encode()
    start = time.process_time()
    reading = read_review(data, TREE)
    elapsed = time.process_time() - start
    if [(finding.file, finding.line) for finding in reading.findings] != [(FILE, 13)]:
        sys.exit(f"The finding was not read: {reading.failure}")
    return elapsed


def main() -> int:
    print(f"{'CPU time':18}{SMALL_MB:>5} MB{LARGE_MB:>5} MB   ratio")
    ratios = []
    for name in sys.argv[1:] or SHAPES:
        small, large = (seconds(*SHAPES[name], size * SCALE.get(name, 1)) for size in (SMALL_MB, LARGE_MB))
        ratios.append(large / small)
        print(f"{name:18}{small:6.2f} s{large:6.2f} s{ratios[-1]:8.1f}", flush=True)
    return int(max(ratios) > LARGE_MB / SMALL_MB * NOISE_ALLOWANCE)


if __name__ == "__main__":
    sys.exit(main())
