"""A small part of benchmarks/simulate.py. The bounds leave room for the noise of so few trials."""

import random

import pytest

from benchmarks import simulate, simulate_choice


@pytest.mark.parametrize("key", [("extreme", 5, 0.7), ("extreme", 15, 0.95), ("past, extreme", 6, 0.3)])
def test_intervals_and_verdicts_keep_their_error_rates(key):
    shares = simulate.cell(random.Random(0), 300, *key)
    assert shares["recall interval holds the truth"] >= 0.92
    assert shares["the same, with 3 repeats"] >= 0.92
    assert shares["change interval holds the truth"] >= 0.92
    assert shares["equal reviewers called regressed"] <= 0.05
    assert shares["a drop of the margin called no-worse"] <= 0.06


def test_a_real_drop_is_seen():
    assert simulate.power(random.Random(0), 100, "uneven") >= 0.8


def test_equal_reviewers_share_a_rank_and_pooled_intervals_hold():
    shares = simulate_choice.cell(random.Random(0), 150, "past, extreme", 15, 0.7)
    assert min(shares.values()) >= 0.92
    assert simulate_choice.power(random.Random(0), 20, "uneven") >= 0.8
