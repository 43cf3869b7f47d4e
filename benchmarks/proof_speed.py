"""How much faster is a proof with pytest than the whole suite, and do forks prove the same plants as cold starts?

Usage: python benchmarks/proof_speed.py CLONE 'PYTEST COMMAND' [EVERY_NTH_PLANT]

The plants are those of operator_strength.py that a test reaches. Runs of the suite take turns with the proofs.
"""

import os
import shlex
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from operator_strength import sample

from calibrate.pipeline.context import Context
from calibrate.proving.bench import Bench
from calibrate.proving.prover import Prover
from calibrate.proving.runners import runner_for
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from calibrate.system.signals import interruptible

SUITE_RUNS = 5


def measure(clone: str, command: str, step: str = "1") -> None:
    context, argv = Context.open(Path(clone), Options(), Listener()), shlex.split(command)
    plants, lines = sample(context)[:: int(step)], defaultdict(set)
    for plant in plants:
        lines[plant.file].add(plant.line)
    seconds, trials, loads = defaultdict(list), defaultdict(list), []
    with Bench(context.proof, context.changes["HEAD"], reuse=True) as bench:
        # Behind another program, pytest always starts cold.
        commands = {"forked": argv, "cold": ["env", *argv]}
        provers = {way: Prover(bench, runner_for(words), lines) for way, words in commands.items()}
        plants = [plant for plant in plants if provers["cold"].reaching(plant)]
        for number, plant in enumerate(plants):
            if number * SUITE_RUNS // len(plants) == len(seconds["suite"]):
                with bench.variant({}) as original:
                    seconds["suite"].append(original.run(argv).seconds)
            for way, prover in provers.items():
                started = time.monotonic()
                trials[way].append(prover.trial(plant))
                seconds[way].append(time.monotonic() - started)
            loads.append(os.getloadavg()[0])
    suite = median(seconds["suite"])
    print(f"{Path(clone).name}: {len(plants)} plants, load {min(loads):.1f} to {max(loads):.1f}")
    print(f"suite: {suite:.1f} s, of {[round(each, 1) for each in seconds['suite']]}")
    for way in provers:
        proof, witnessed = median(seconds[way]), sum(trial.outcome == "failed" for trial in trials[way])
        print(f"{way}: median plant {proof:.2f} s, {suite / proof:.1f} times as fast; {witnessed} witnessed")
    differ = [
        (plant.id, *pair) for plant, *pair in zip(plants, *trials.values(), strict=True) if pair[0] != pair[1]
    ]
    print(f"another outcome or witness: {differ or 'none'}")


with interruptible():
    measure(*sys.argv[1:])
