"""Holds the early verdicts of `run --against` against simulated reviewers, and counts the reviews that it saves.

Usage: python -m benchmarks.simulate_stopping [TRIALS]

Recall is drawn as in simulate.py. A review's noise is a Poisson count, whose rate differs between commits.
"""

import itertools
import random
import sys
from collections import Counter
from functools import partial
from math import exp

from benchmarks.simulate import MARGIN, plants
from calibrate.analysis.deltas import Deltas
from calibrate.analysis.noise_change import noise_change
from calibrate.analysis.paired import category_deltas, recall_delta
from calibrate.analysis.sequential import stages, sure_at
from calibrate.schema.review import ReviewInfo
from calibrate.scoring.intervals import DEFAULT_CONFIDENCE
from calibrate.scoring.noise import RunNoise

# The bugs of a review.
SHAPES = {"1 to 6": (1, 2, 3, 4, 5, 6), "1 or 2": (1, 1, 1, 2)}
# Recall before and after, and the noise a review after. It was 1 before.
CHANGES = {
    "equal": (0.7, 0.7, 1),
    "a drop of the margin": (0.7, 0.6, 1),
    "a drop of 15 points": (0.7, 0.55, 1),
    "a drop of 40 points": (0.7, 0.3, 1),
    "three times the noise": (0.7, 0.7, 3),
}


def poisson(draw, rate):
    count, product = 0, draw.random()
    while product > exp(-rate):
        count, product = count + 1, product * draw.random()
    return count


def trial(draw, reviews, world, shape, change):
    """The verdict, and the share of the reviews that it took."""
    before, after, louder = CHANGES[change]
    rows = plants(draw, world, draw.choices(SHAPES[shape], k=reviews), before, after)
    groups = list(dict.fromkeys(row.group for row in rows))
    rates = {group: draw.gammavariate(2, 0.5) for group in groups}
    noise = [{group: poisson(draw, rate * times) for group, rate in rates.items()} for times in (1, louder)]

    def compared(seen, confidence):
        own = [row for row in rows if row.group in seen]
        infos = [ReviewInfo(case=case, commit=group) for case, group in enumerate(seen)]
        old, new = (RunNoise(infos, [(side[group],) * 2 for group in seen]) for side in noise)
        recall, categories = (each(own, MARGIN, seen, confidence) for each in (recall_delta, category_deltas))
        return Deltas({}, recall, None, categories, noise_change(old, new, confidence))

    seen = []
    for more, look in stages(groups, str(draw.random())):
        seen += more
        if look and (sure := sure_at(look, partial(compared, seen))):
            return sure.verdict, len(seen) / len(groups)
    return compared(seen, DEFAULT_CONFIDENCE).verdict, 1


def cell(count, *key):
    draw = random.Random(repr(key))
    trials = [trial(draw, *key) for _ in range(count)]
    verdicts = Counter(verdict for verdict, _ in trials)
    saved = 1 - sum(share for _, share in trials) / count
    return {
        "regressed": verdicts["regressed"] / count,
        "no-worse": verdicts["no-worse"] / count,
        "saved": saved,
    }


if __name__ == "__main__":
    for key in itertools.product((80, 20), ("mild", "extreme"), SHAPES, CHANGES):
        # An error rate takes more trials than a mean saving does.
        is_error = key[-1] in ("equal", "a drop of the margin")
        figures = cell((int(sys.argv[1]) if sys.argv[1:] else 1000) // (1 if is_error else 5), *key)
        print(*key, *(f"{name} {share:.1%}" for name, share in figures.items()), sep="; ", flush=True)
