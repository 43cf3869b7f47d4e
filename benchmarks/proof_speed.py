"""How much faster is a proof with pytest than the whole suite, and do forks prove the same plants as cold starts?

Usage: python benchmarks/proof_speed.py CLONE 'PYTEST COMMAND' [EVERY_NTH_PLANT]

The plants are those of operator_strength.py that a test reaches. Runs of the suite take turns with the proofs.
"""

import os
import shlex
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from operator_strength import sample

from calibrate.pipeline.context import Context
from calibrate.proving.checkout_pool import CheckoutPool
from calibrate.proving.prover import Prover
from calibrate.proving.runners import runner_for
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from calibrate.system.signals import interruptible

SUITE_RUNS = 5


def clocks() -> tuple[float, float]:
    """Wall time, and the CPU time of this process and all below it, which load changes less."""
    own = psutil.Process()
    return time.monotonic(), sum(sum(each.cpu_times()[:4]) for each in (own, *own.children()))


@contextmanager
def timed(spans: list[list[float]]) -> Iterator[None]:
    before = clocks()
    yield
    spans.append([end - start for start, end in zip(before, clocks(), strict=True)])


def measure(clone: str, command: str, step: str = "1") -> None:
    context, argv = Context.open(Path(clone), Options(), Listener()), shlex.split(command)
    plants, lines = sample(context)[:: int(step)], defaultdict(set)
    for plant in plants:
        lines[plant.file].add(plant.line)
    seconds, trials, loads = defaultdict(list), defaultdict(list), []
    with CheckoutPool(context.proof, context.changes["HEAD"], reuse=True) as pool:
        # Behind another program, pytest always starts cold.
        commands = {"forked": argv, "cold": ["env", *argv]}
        provers = {way: Prover(pool, runner_for(words), lines) for way, words in commands.items()}
        plants = [plant for plant in plants if provers["cold"].reaching(plant)]
        for number, plant in enumerate(plants):
            if number * SUITE_RUNS // len(plants) == len(seconds["suite"]):
                with pool.checkout({}) as original, timed(seconds["suite"]):
                    original.run(argv)
            for way, prover in provers.items():
                with timed(seconds[way]):
                    trials[way].append(prover.trial(plant))
            loads.append(os.getloadavg()[0])
    print(f"{Path(clone).name}: {len(plants)} plants, load {min(loads):.1f} to {max(loads):.1f}")
    for index, clock in enumerate(("wall", "CPU")):
        medians = {way: median(span[index] for span in spans) for way, spans in seconds.items()}
        for way, value in medians.items():
            print(f"{clock}, {way}: median {value:.2f} s, {medians['suite'] / value:.1f} times as fast")
    print("witnessed:", {way: sum(each.outcome == "failed" for each in trials[way]) for way in trials})
    differ = [
        (plant.id, *pair) for plant, *pair in zip(plants, *trials.values(), strict=True) if len(set(pair)) > 1
    ]
    print(f"another outcome or witness: {differ or 'none'}")


with interruptible():
    measure(*sys.argv[1:])
