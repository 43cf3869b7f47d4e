import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.analysis.compare import compare
from calibrate.analysis.paired import Paired, recall_delta, smallest_drop
from calibrate.errors import CalibrationError
from calibrate.scoring.intervals import Group, rate_interval, student_quantile
from tests.made import report


@pytest.mark.parametrize(
    ("confidence", "freedom", "known"), [(0.95, 5, 2.571), (0.95, 30, 2.042), (0.995, 5, 4.773)]
)
def test_student_quantiles(confidence, freedom, known):
    assert student_quantile(confidence, freedom) == pytest.approx(known, rel=0.005)


commits = st.lists(
    st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=6), min_size=1, max_size=8
)


@given(commits)
def test_intervals_hold_their_estimate_and_have_width(rows):
    groups = [Group(sum(old for old, _ in row), len(row), len(row)) for row in rows]
    change = recall_delta([Paired(str(n), "a", *pair) for n, row in enumerate(rows) for pair in row], 0.1)
    for (low, high), point in ((rate_interval(groups), change.old), (change.interval, change.delta)):
        assert low <= point <= high and low < high


def test_plants_that_fall_together_widen_the_interval():
    mixed, bunched = rate_interval([Group(4, 8, 8)] * 10), rate_interval([Group(8, 8, 8), Group(0, 8, 8)] * 5)
    assert bunched[0] < mixed[0] - 0.08


@pytest.mark.parametrize("size", [5, 30])
def test_coverage_with_uneven_commits(size):
    draw = random.Random(size)

    def holds():
        rates = [draw.betavariate(2.1, 0.9) for _ in range(size)]
        low, high = rate_interval(
            [Group(sum(draw.random() < rate for _ in range(6)), 6, 6) for rate in rates]
        )
        return low <= 0.7 <= high

    assert sum(holds() for _ in range(1000)) >= 930


def test_a_larger_suite_shows_a_smaller_drop():
    assert smallest_drop([1]) is None
    assert 0.05 < smallest_drop([4] * 100) < smallest_drop([4] * 50) < 0.15


def test_verdicts_and_how_many_more_plants():
    def versus(commits):
        old, new = [[True, True, False, False]] * commits, [[True, False, True, False]] * commits
        return compare(report(old), report(new), 0.1, False)

    few = versus(10)
    assert (few.verdict, len(few.newly_missed), len(few.newly_caught)) == ("inconclusive", 10, 10)
    assert versus(10 + few.more_plants_needed // 4).verdict == "no-worse"


def test_one_category_can_regress_alone():
    def category(commit, index):
        return ("security", "other")[min(index, 1)]

    old, new = (report([[caught, not caught, True, True]] * 40, category) for caught in (True, False))
    result = compare(old, new, 0.1, False)
    assert (result.recall_delta, result.verdict, result.per_category["security"].verdict) == (
        0,
        "regressed",
        "regressed",
    )
    assert "security recall went from 100% to 0%" in result.summary


def test_precision_counts_only_when_asked():
    old, new = (report([[True, True, False]] * 40, noise=noise) for noise in (0, 1))
    assert [compare(old, new, 0.1, asked).verdict for asked in (False, True)] == ["no-worse", "regressed"]


def test_a_reviewer_cannot_skip_its_hard_cases():
    old = report([[True] * 4] * 40)
    assert (
        compare(old, report([[True] * 4] * 39 + [[True, True, True, None]]), 0.1, False).verdict == "no-worse"
    )
    with pytest.raises(CalibrationError, match="could not be judged"):
        compare(old, report([[True, True, True, None]] * 40), 0.1, False)


def test_a_ceiling_is_warned_of():
    assert "cannot tell good reviewers apart" in report([[True] * 4] * 5).warnings[0]
    assert report([[True, False]] * 5).warnings == ()
