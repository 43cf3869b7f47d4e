"""What the tool plants in a project's latest commits: do plants compile, leave tells, and vary?

Usage: python benchmarks/plant_quality.py CLONE...
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import RUFF, source_commits

from calibrate.context import Context
from calibrate.listener import Listener
from calibrate.options import Options
from calibrate.planning.plan import plan
from mutants.apply import apply_edits


def pyflakes_messages(folder: Path) -> dict[str, Counter]:
    command = [
        RUFF,
        "check",
        "--isolated",
        "--no-cache",
        "--select",
        "F",
        "--target-version",
        "py313",
        "--output-format",
        "json",
    ]
    found: dict[str, Counter] = {path.name: Counter() for path in folder.iterdir()}
    for message in json.loads(subprocess.run([*command, folder], capture_output=True).stdout):
        found[Path(message["filename"]).name][message["code"]] += 1
    return found


def measure(repo: Path, folder: Path) -> None:
    plants, categories = 0, []
    for commit, lines in source_commits(repo, 20, least_lines=70):
        context = Context.open(repo, Options(commit=commit, allow_empty=True, include="*.py"), Listener())
        suite = plan(context)
        if lines <= 150:
            categories.append(len({plant.category for plant in suite.plants}))
        for plant in suite.plants:
            before = context.change(commit).read(plant.file)
            after = apply_edits(plant.file, before, [plant]).data
            compile(after, plant.file, "exec")
            (folder / f"before{plants}.py").write_bytes(before)
            (folder / f"after{plants}.py").write_bytes(after)
            plants += 1
    messages = pyflakes_messages(folder)
    tells = [new for n in range(plants) if (new := messages[f"after{n}.py"] - messages[f"before{n}.py"])]
    print(f"{repo.name}: {plants} plants compile; {len(tells)} add an F message {tells};", end=" ")
    print(
        f"commits of 70 to 150 lines give a median of {statistics.median(categories)} categories {sorted(categories)}"
    )


for clone in sys.argv[1:]:
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(clone), Path(temporary))
