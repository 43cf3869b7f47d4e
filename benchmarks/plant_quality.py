"""In a project's latest commits of about 100 lines of code: do plants compile, leave tells, and vary?

Usage: python benchmarks/plant_quality.py CLONE...
"""

import io
import json
import statistics
import subprocess
import sys
import tempfile
import tokenize
from collections import Counter
from pathlib import Path

from common import RUFF, source_commits

from calibrate.pipeline.context import Context
from calibrate.planning.files import changed_sources
from calibrate.planning.plan import plan
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from mutants.apply import apply_edits
from mutants.generate import SourceFile, find_candidates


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


def code_lines(source: SourceFile) -> int:
    """Changed lines other than blanks, comments and docstrings."""
    tokens = tokenize.tokenize(io.BytesIO(source.data).readline)
    return len(
        source.lines & {t.start[0] for t in tokens if t.type in (tokenize.NAME, tokenize.OP, tokenize.NUMBER)}
    )


def measure(repo: Path, folder: Path) -> None:
    plants, offered, categories = 0, [], []
    for commit, lines in source_commits(repo, 45, least_lines=80):
        context = Context.open(repo, Options(commit=commit, allow_empty=True, include="*.py"), Listener())
        sources, _ = changed_sources(context.options, context.changes[commit])
        if lines > 400 or not 75 <= sum(map(code_lines, sources)) <= 140:
            continue
        suite = plan(context.plan_job)
        offered.append(len({candidate.category for candidate in find_candidates(sources)[0]}))
        categories.append(len({plant.category for plant in suite.plants}))
        for plant in suite.plants:
            before = context.changes[commit].read(plant.file)
            after = apply_edits(plant.file, before, [plant]).data
            compile(after, plant.file, "exec")
            (folder / f"before{plants}.py").write_bytes(before)
            (folder / f"after{plants}.py").write_bytes(after)
            plants += 1
    messages = pyflakes_messages(folder)
    tells = [new for n in range(plants) if (new := messages[f"after{n}.py"] - messages[f"before{n}.py"])]
    print(f"{repo.name}: {plants} plants compile; {len(tells)} add an F message {tells};", end=" ")
    print(f"{len(offered)} commits offer a median of {statistics.median(offered)} categories,", end=" ")
    print(f"and one review holds {statistics.median(categories)} {sorted(categories)}")


for clone in sys.argv[1:]:
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(clone), Path(temporary))
