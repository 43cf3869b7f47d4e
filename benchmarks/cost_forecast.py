"""Whether a forecast from one small run holds what the whole run then takes, and what our own calls cost.

Usage: python -m benchmarks.cost_forecast runs CLONE SUITE terse|talkative SMALL_RUNS
       python -m benchmarks.cost_forecast simulate CLONE SUITE terse|talkative TRIALS
"""

import json
import os
import shlex
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.common import tool
from calibrate.analysis.extrapolate import amount_for
from calibrate.git.change import Changes
from calibrate.git.repository import Repository
from calibrate.pipeline.diff_size import diff_size
from calibrate.schema.loader import load_versioned
from calibrate.schema.suite import Suite
from tests import scripted_reviewer
from tests.model_server import ModelServer
from tests.scripted_model import MODEL, ScriptedModel


def runs(repo: Path, path: Path, kind: str, small_runs: int) -> None:
    """Each small run has a store of its own and other cases. The whole run follows the last."""
    model = ScriptedModel(json.loads(path.read_text()), seconds=0.2)
    reviewer = shlex.join(
        [sys.executable, scripted_reviewer.__file__, kind, str(path), "{diff}", "4", "SEED"]
    )
    with ModelServer(model) as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(server.env("anthropic"))

        def run(store: int, seed: int, *more: str) -> dict:
            os.environ["SEED"] = str(seed)
            options = ("--suite", path, "--review-cmd", reviewer, "--model", MODEL, "--jobs", 4)
            document = tool(repo, "run", *options, "--store", f"{folder}/{store}", *more)[1]
            assert "error" not in document, document
            return document

        blind, forecasts = run(0, 0, "--dry-run"), []
        for number in range(small_runs):
            run(number, number, *blind["trial"].replace(" 1/", f" {number + 1}/").split())
            forecasts.append(run(number, number, "--dry-run"))
        before, started = len(model.calls), time.monotonic()
        report = run(small_runs - 1, small_runs)
        minutes, bill = (time.monotonic() - started) / 60, model.bill(before)
    own = sum(each["dollars"] for each in bill.values())
    truth = {
        "dollars": report["reviewUsage"]["costUsd"] + own,
        "own dollars": own,
        "minutes": minutes,
        "judge calls": bill["judge"]["calls"],
    }
    findings = report["findingsPerReview"]
    print(
        f"{kind}: {blind['reviews']} reviews, {findings:.1f} findings each; blind, {blind['judgeCalls']} judge calls"
    )
    for each in forecasts:
        ranges = (each["dollars"], each["ownCalls"]["dollars"], each["minutes"], each["judgeCallsRange"])
        cells = (
            f"{name} {true:.2f} {'in' if low <= true <= high else 'OUTSIDE'} {low:.2f}-{high:.2f}"
            for (name, true), (low, high) in zip(truth.items(), ranges, strict=True)
        )
        off = sum(each["dollars"]) / 2 / truth["dollars"] - 1
        print(f"  from {each['earlierReviews']}: {'; '.join(cells)}; the middle is off by {off:+.0%}")
    for role, each in bill.items():
        counted = (report["judgeUsage"] if role == "judge" else report["assessor"]["usage"])["costUsd"]
        print(
            f"  {role}: {each['calls']} calls of {each['tokens'] // each['calls']} tokens, "
            f"{each['read'] / each['tokens']:.0%} from the cache; billed ${each['dollars']:.3f}, "
            f"reported ${counted:.3f}, with no cache ${each['uncached']:.3f}",
            flush=True,
        )


def held_and_near(kind: str, sizes: list[int], trials: int, chance: Random) -> tuple[int, int]:
    """How often the range from eight reviews held the whole run's amount, and its middle was within 30%."""
    held = near = 0
    for _ in range(trials):
        seen = [(size, scripted_reviewer.effort(kind, size, chance)) for size in chance.sample(sizes, 8)]
        true = sum(scripted_reviewer.effort(kind, size, chance) for size in sizes)
        guess = amount_for(seen, sizes)
        held += guess.low <= true <= guess.high
        near += abs((guess.low + guess.high) / 2 / true - 1) <= 0.3
    return held, near


def simulate(repo: Path, path: Path, kind: str, trials: int) -> None:
    """The reviewer's dollars alone, on the suite's own diff sizes."""
    changes, chance = Changes(Repository.find(repo)), Random(1)
    sizes = [
        diff_size(changes[case.commit], case, False) for case in load_versioned(Suite, path, "suite").cases
    ]
    held, near = held_and_near(kind, sizes, trials, chance)
    print(
        f"{kind}: the range held in {held / trials:.0%}, and its middle was within 30% in {near / trials:.0%}"
    )


if __name__ == "__main__":
    mode, clone, suite, voice, number = sys.argv[1:]
    {"runs": runs, "simulate": simulate}[mode](Path(clone), Path(suite).absolute(), voice, int(number))
