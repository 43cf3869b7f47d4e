import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mutants.apply import apply_edits
from mutants.choose import Chooser
from mutants.generate import SourceFile, find_candidates
from mutants.plant import NEAR_LINES

BODY = "    if a is None:\n        return True\n    if not a.ok or b < 2:\n        b -= 1\n    return a[0]\n"
DATA = "".join(f"def f{n}(a, b):\n{BODY}\n" for n in range(20)).encode()


def choose(candidates, *, count, **settings):
    chooser = Chooser(candidates, **settings)
    return chooser.choose(count), chooser.exclusions


def candidates_of(data):
    return find_candidates([SourceFile("a.py", data)])[0]


@pytest.fixture(scope="module")
def candidates():
    return [replace(candidate, render=cache(candidate.render)) for candidate in candidates_of(DATA)]


@given(seed=st.integers(), count=st.integers(0, 30))
def test_no_line_locates_two_plants(candidates, seed, count):
    plants, _ = choose(candidates, count=count, seed=seed)
    assert min(count, 6) <= len(plants) <= count
    applied = apply_edits("a.py", DATA, plants)
    reaches = []
    for plant, (first, last) in zip(plants, applied.spans, strict=True):
        start, end = map(applied.shift, plant.function_lines or (plant.line, plant.line))
        reaches.append({*range(first - NEAR_LINES, last + NEAR_LINES + 1), *range(start, end + 1)})
    assert all(a.isdisjoint(b) for a, b in combinations(reaches, 2))


def test_categories_and_operators_take_turns(candidates):
    plants, _ = choose(candidates, count=8, seed=0)
    counts = Counter(plant.category for plant in plants)
    assert counts.keys() == {candidate.category for candidate in candidates}
    assert counts.total() == 8 and max(counts.values()) - min(counts.values()) <= 1
    assert len({plant.function for plant in plants}) == 8
    for category, planted in counts.items():
        offered = {candidate.operator for candidate in candidates if candidate.category == category}
        assert len({plant.operator for plant in plants if plant.category == category}) == min(
            planted, len(offered)
        )


@pytest.mark.parametrize("category", ["off-by-one", "null-handling", "logic-inversion", "wrong-operator"])
def test_a_named_category_goes_first(candidates, category):
    [plant], _ = choose(candidates, count=1, seed=0, first=["security", category])
    assert plant.category == category


def test_a_function_is_shared_only_when_it_must_be():
    gap = "    g()\n" * 12
    found = candidates_of(
        f"def f():\n    x = a < b\n{gap}    y = a < b\n{gap}def h():\n    z = a < b\n".encode()
    )
    for seed in range(10):
        assert [plant.function for plant in choose(found, count=2, seed=seed)[0]] == ["f", "h"]
        assert [plant.function for plant in choose(found, count=9, seed=seed)[0]] == ["f", "f", "h"]


def test_an_exclusion_is_reported_once():
    plants, [exclusion] = choose(candidates_of(b"def f():\n    return\n    x = not a\n"), count=3, seed=0)
    assert (plants, exclusion.kind, exclusion.line) == ([], "equivalent", 3)


def test_the_seed_alone_decides(candidates):
    def ids(found, seed):
        return [plant.id for plant in choose(found, count=8, seed=seed)[0]]

    script = f"""
from mutants.choose import Chooser
from mutants.generate import SourceFile, find_candidates
print([p.id for p in Chooser(find_candidates([SourceFile("a.py", {DATA!r})])[0], seed=1).choose(8)])
"""
    env = {**os.environ, "PYTHONHASHSEED": "7"}
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env)
    assert other.stdout == f"{ids(candidates, 1)}\n"
    assert ids(candidates, 1) != ids(candidates, -1)
