"""Holds the intervals and `compare`'s verdicts against simulated reviewers whose recall is known.

Usage: python benchmarks/simulate.py [TRIALS] [commits|past-bugs]

A plant is caught when the reviewer's skill beats a sum of normal terms: the commit's difficulty, the plant's,
how this reviewer gets on with this commit, and luck. So the true recall is known exactly.
For past bugs the review takes the place of the commit, and a few reviews share a commit, which adds a small term.
"""

import itertools
import random
import sys
from collections import defaultdict
from math import hypot
from statistics import NormalDist

from calibrate.analysis.paired import Paired, category_deltas, joint_verdict, recall_delta
from calibrate.scoring.clusters import group_cases
from calibrate.scoring.intervals import Group, rate_interval

MARGIN = 0.1
# Standard deviations of (commit, plant, reviewer with commit), beside a luck of 1.
WORLDS = {"mild": (0.3, 0.5, 0.0), "uneven": (0.7, 1.0, 0.3), "extreme": (1.5, 1.0, 0.7)}
# The same for past bugs, with the review for the commit.
PAST_WORLDS = {"past, uneven": (0.8, 1.0, 0.3), "past, extreme": (1.5, 1.0, 0.7)}
SHARED_COMMIT_SD, REVIEWS_A_COMMIT = 0.25, 3
SHAPES = {"commits": (WORLDS, (5, 15, 50)), "past-bugs": (PAST_WORLDS, (6, 15, 40))}


def plants(draw, world, sizes, old, new, repeats=1):
    return [
        Paired(group, kind, *shares)
        for group, kind, shares in shares_of(draw, world, sizes, (old, new), repeats)
    ]


def shares_of(draw, world, sizes, recalls, repeats=1):
    """For each plant: its group, its category, and the share of repeats in which each reviewer caught it."""
    group_sd, plant_sd, fit_sd = (WORLDS | PAST_WORLDS)[world]
    view, shared_sd, together = (
        ("snapshot", SHARED_COMMIT_SD, REVIEWS_A_COMMIT) if world in PAST_WORLDS else (None, 0, 1)
    )
    spread = NormalDist(0, hypot(1, group_sd, plant_sd, fit_sd, shared_sd))
    skills = [spread.inv_cdf(p) for p in recalls]
    commits = [str(case // together) for case in range(len(sizes))]
    shared = {commit: shared_sd and draw.gauss(0, shared_sd) for commit in dict.fromkeys(commits)}
    groups = group_cases({case: (commit, view) for case, commit in enumerate(commits)})
    for case, (commit, size) in enumerate(zip(commits, sizes, strict=True)):
        hard = shared[commit] + draw.gauss(0, group_sd)
        abilities = [skill - hard - draw.gauss(0, fit_sd) for skill in skills]
        for _ in range(size):
            own = draw.gauss(0, plant_sd)
            shares = (sum(draw.gauss(own, 1) < each for _ in range(repeats)) / repeats for each in abilities)
            yield groups[case], str(draw.randrange(8)), list(shares)


def verdict(rows):
    return joint_verdict([recall_delta(rows, MARGIN)], list(category_deltas(rows, MARGIN).values()))


def holds(interval, truth):
    assert interval[0] < interval[1], "an interval of zero width"
    return interval[0] <= truth <= interval[1]


def trial(draw, world, groups, rate):
    sizes = [draw.randint(1, 12 if world in PAST_WORLDS else 8) for _ in range(groups)]
    dropped, equal = plants(draw, world, sizes, rate, rate - MARGIN), plants(draw, world, sizes, rate, rate)

    def covers(rows, repeats):
        caught = defaultdict(list)
        for row in rows:
            caught[row.group].append(row.old)
        return holds(
            rate_interval([Group(sum(c) * repeats, len(c) * repeats, len(c)) for c in caught.values()]), rate
        )

    change = recall_delta(dropped, MARGIN)
    return {
        "recall interval holds the truth": covers(equal, 1),
        "the same, with 3 repeats": covers(plants(draw, world, sizes, rate, rate, 3), 3),
        "change interval holds the truth": holds(change.interval, -MARGIN),
        "equal reviewers called regressed": verdict(equal) == "regressed",
        "a drop of the margin called no-worse": change.verdict == "no-worse"
        and verdict(dropped) == "no-worse",
    }


def cell(draw, count, *key):
    trials = [trial(draw, *key) for _ in range(count)]
    return {measure: sum(each[measure] for each in trials) / count for measure in trials[0]}


def power(draw, count, world):
    """How often a drop from 70% to 55%, on 50 groups of 4 plants, is called regressed."""
    return sum(verdict(plants(draw, world, [4] * 50, 0.7, 0.55)) == "regressed" for _ in range(count)) / count


def main(count, shape):
    worlds, groups = SHAPES[shape]
    draw = random.Random(0)
    cells = {key: cell(draw, count, *key) for key in itertools.product(worlds, groups, (0.3, 0.7, 0.95))}
    for measure in next(iter(cells.values())):
        ranked = sorted((values[measure], key) for key, values in cells.items())
        print(f"{measure}: {ranked[0][0]:.1%} at {ranked[0][1]} to {ranked[-1][0]:.1%} at {ranked[-1][1]}")
    for name in worlds:
        print(f"70% to 55% on 50 groups of 4 plants called regressed, {name}: {power(draw, count, name):.1%}")


if __name__ == "__main__":
    for each in sys.argv[2:] or SHAPES:
        print(each)
        main(int(sys.argv[1]) if sys.argv[1:] else 2000, each)
