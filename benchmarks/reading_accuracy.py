"""How many labelled reviews are read exactly, and how many outputs that are no review are scored.

Usage: python benchmarks/reading_accuracy.py labelled FOLDER [OPTIONS OF parse]
       python benchmarks/reading_accuracy.py no-review FOLDER [OPTIONS OF parse]

For `labelled`, each subfolder holds output.txt and expected.json: {"files": [...], "findings": [{"file", "lines",
"contains", "optional"}]}. A review is read exactly when its findings pair off with the labelled ones, each in its
file, at one of its lines and with its phrase, and only optional ones are left over. For `no-review`, each file is an
output about fixtures/reviewer-output/project.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import tool

from calibrate.scoring.matching import largest_matching


def fits(label: dict, finding: dict) -> bool:
    if " ".join(label["contains"].split()) not in " ".join(finding["text"].split()):
        return False
    return finding["file"] == label["file"] and (finding["line"] in label["lines"] or not label["lines"])


def labelled(folder: Path, options: list[str]) -> Counter[str]:
    expected = json.loads((folder / "expected.json").read_text())
    with tempfile.TemporaryDirectory() as temporary:
        for name in expected["files"]:
            path = Path(temporary, name.lstrip("/"))
            if path.resolve().is_relative_to(temporary) and not any(
                f.startswith(f"{name}/") for f in expected["files"]
            ):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
        code, read = tool(Path(temporary), "parse", folder.resolve() / "output.txt", *options)
    labels, findings = (
        sorted(expected["findings"], key=lambda label: label["optional"]),
        read.get("findings", []),
    )
    pairs = largest_matching(
        {str(n): [i for i, f in enumerate(findings) if fits(label, f)] for n, label in enumerate(labels)}
    )
    required = {str(n) for n, label in enumerate(labels) if not label["optional"]}
    lost, extra = len(required - set(pairs.values())), len(findings) - len(pairs)
    print(
        f"{folder.name}: {'not measured' if code else f'{lost} of {len(required)} lost or misplaced, {extra} extra'}"
    )
    if code:
        return Counter(reviews=1, unmeasured=1)
    return Counter(
        reviews=1, exact=int(not lost and not extra), findings=len(required), lost=lost, extra=extra
    )


def no_review(path: Path, options: list[str]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as temporary:
        shutil.copytree(
            Path(__file__).parents[1] / "fixtures/reviewer-output/project", temporary, dirs_exist_ok=True
        )
        code, _ = tool(Path(temporary), "parse", path.resolve(), *options)
    if code == 0:
        print(f"{path.name}: scored")
    return Counter(outputs=1, scored=int(code == 0))


measure = {"labelled": labelled, "no-review": no_review}[sys.argv[1]]
with ThreadPoolExecutor(40 if "--reader-cmd" in sys.argv else 2) as pool:
    results = pool.map(
        lambda path: measure(path, sys.argv[3:] or ["--reader", "rules"]), sorted(Path(sys.argv[2]).iterdir())
    )
    print(dict(sum(results, Counter())))
