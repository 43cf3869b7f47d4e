"""For each operator: how many plants a project's tests fail on, and how many crash on any call.

Usage: python benchmarks/operator_strength.py run CLONE 'PYTEST COMMAND' RESULTS.jsonl
       python benchmarks/operator_strength.py table RESULTS.jsonl...

Plants lie in the lines that the last 300 commits changed, or anywhere in the package for an operator that finds
too few there. They are tested at HEAD.
"""

import json
import random
import shlex
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from common import git

from calibrate.git.change import hunks
from calibrate.pipeline.context import Context
from calibrate.proving.checkout_pool import CheckoutPool
from calibrate.proving.prover import Prover
from calibrate.proving.runners import runner_for
from calibrate.proving.runners.runner import Request
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from calibrate.system.signals import interruptible
from mutants.eligibility import path_skip_reason
from mutants.generate import SourceFile, examined, find_candidates
from mutants.plant import Plant

PER_OPERATOR = 3
COMMITS = 300


def sample(context: Context) -> list[Plant]:
    change, repo = context.changes["HEAD"], context.repo
    old = repo.entries(git(repo.root, "rev-list", "--first-parent", "-n", str(COMMITS), "HEAD").split()[-1])
    sources = []
    for path, entry in change.entries.items():
        if (
            path.endswith(".py")
            and not path_skip_reason(path)
            and path.startswith(("src/", f"{repo.root.name}/"))
        ):
            spans = hunks(repo.git, old[path].blob, entry.blob, change.read(path)) if path in old else None
            lines = None if spans is None else frozenset(line for span in spans for line in span)
            sources.append(SourceFile(path, change.read(path), lines))
    candidates = []
    for files in (sources, [replace(source, lines=None) for source in sources]):
        found = find_candidates(files)[0]
        candidates += random.Random(0).sample(found, len(found))
    chosen = defaultdict(list)
    for candidate in candidates:
        if len(chosen[candidate.operator]) < PER_OPERATOR:
            plant = examined(candidate, change.read(candidate.file)).render()
            chosen[candidate.operator] += (
                [plant] if isinstance(plant, Plant) and plant not in chosen[candidate.operator] else []
            )
    return [plant for plants in chosen.values() for plant in plants]


def crashes_always(pool: CheckoutPool, argv: list[str], plant: Plant, tests: list[str] | None) -> bool:
    """Every one of the nearest tests that reach the plant ends in an exception that is no failed assertion."""
    probed = runner_for(argv).run(pool, pool.files_of(plant), Request(tests=tests and tests[:30]), 20)
    crashed = {each.test for each in probed.failures if each.error not in ("AssertionError", "Failed")}
    return not probed.built or (bool(crashed) and crashed >= probed.seconds.keys())


def run(clone: str, command: str, results: str) -> None:
    context, argv = Context.open(Path(clone), Options(), Listener()), shlex.split(command)
    plants, lines = sample(context), defaultdict(set)
    for plant in plants:
        lines[plant.file].add(plant.line)
    with CheckoutPool(context.proof, context.changes["HEAD"], reuse=True) as pool, open(results, "w") as out:
        witness = Prover(pool, runner_for(argv), lines)
        for plant in plants:
            failed, stages = witness.trial(plant).outcome == "failed", witness.reaching(plant)
            crash = failed and crashes_always(pool, argv, plant, stages[0].tests)
            facts = {"project": Path(clone).name, "failed": failed, "reached": bool(stages), "crash": crash}
            print(json.dumps({**plant.model_dump(), **facts}), file=out, flush=True)


def table(*results: str) -> None:
    rows = [json.loads(line) for path in results for line in Path(path).read_text().splitlines()]
    print("| Operator | Plants | Reached by a test | Tests fail | Crash on any call |\n|---|--:|--:|--:|--:|")
    for name in [*sorted({row["operator"] for row in rows}), "all"]:
        group = [row for row in rows if name in (row["operator"], "all")]
        counts = (sum(row[field] for row in group) for field in ("reached", "failed", "crash"))
        print(f"| {name} | {len(group)} | {' | '.join(map(str, counts))} |")


if __name__ == "__main__":
    with interruptible():
        {"run": run, "table": table}[sys.argv[1]](*sys.argv[2:])
