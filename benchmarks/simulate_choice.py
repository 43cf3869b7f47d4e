"""Holds `rank` and `pool` against simulated reviewers whose recall is known.

Usage: python -m benchmarks.simulate_choice [TRIALS]

The reviewers and plants are those of simulate.py.
"""

import itertools
import random
import sys
from collections import defaultdict

from benchmarks.simulate import MARGIN, PAST_WORLDS, SHAPES, holds, shares_of
from calibrate.analysis.plant_recall import PlantRecall, RunRecall
from calibrate.analysis.standings import RecallBounds, Standings
from calibrate.scoring.intervals import Group, rate_interval


def sizes_of(draw, world, groups):
    return [draw.randint(1, 12 if world in PAST_WORLDS else 8) for _ in range(groups)]


def standings(draw, world, sizes, recalls):
    rows = list(shares_of(draw, world, sizes, recalls))
    groups = list(dict.fromkeys(group for group, _, _ in rows))
    runs = (
        RunRecall(
            [],
            {(n, ""): PlantRecall(group, kind, shares[i]) for n, (group, kind, shares) in enumerate(rows)},
            groups,
        )
        for i in range(len(recalls))
    )
    return Standings([RecallBounds(run, run, run) for run in runs], MARGIN)


def pooled_holds(draw, world, groups, rate):
    """Three suites of uneven size, on which the reviewer is unevenly good. The truth weighs each by its plants."""
    caught, expected = defaultdict(list), []
    for suite, share in enumerate((0.2, 0.3, 0.5)):
        own = min(0.99, max(0.01, rate + draw.uniform(-0.15, 0.15)))
        for group, _, (hit,) in shares_of(
            draw, world, sizes_of(draw, world, max(2, round(groups * share))), [own]
        ):
            caught[suite, group].append(hit)
            expected.append(own)
    interval = rate_interval([Group(sum(each), len(each), len(each)) for each in caught.values()])
    return holds(interval, sum(expected) / len(expected))


def cell(draw, count, world, groups, rate):
    def share_a_rank():
        return set(standings(draw, world, sizes_of(draw, world, groups), [rate] * 5).ranks()) == {1}

    shared = sum(share_a_rank() for _ in range(count))
    held = sum(pooled_holds(draw, world, groups, rate) for _ in range(count))
    return {
        "five equal reviewers share one rank": shared / count,
        "the pooled interval holds the truth": held / count,
    }


def power(draw, count, world):
    """How often one at 50%, among four at 70%, is ranked below the first place, on 50 groups of 4 plants."""
    return (
        sum(standings(draw, world, [4] * 50, [0.7] * 4 + [0.5]).ranks()[-1] > 1 for _ in range(count)) / count
    )


def main(count):
    draw = random.Random(0)
    for shape, (worlds, groups) in SHAPES.items():
        cells = {key: cell(draw, count, *key) for key in itertools.product(worlds, groups, (0.3, 0.7, 0.95))}
        for measure in next(iter(cells.values())):
            ranked = sorted((values[measure], key) for key, values in cells.items())
            print(f"{shape}, {measure}:", "; ".join(f"{share:.1%} at {key}" for share, key in ranked[:3]))
        for world in worlds:
            print(
                f"{shape}, 50% among four at 70% is ranked lower, {world}: {power(draw, count // 5, world):.1%}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
