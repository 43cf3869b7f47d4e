"""`rank`, and `compare`'s word on a better reviewer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.analysis.compare import compare
from calibrate.analysis.rank import rank
from calibrate.errors import CalibrationError
from calibrate.render.plot import recall_against_cost
from tests.made import labelled


def catching(tenths, commits=40, shift=0):
    """That many of every ten plants, in turn over the commits. `shift` makes them other ones."""
    return [[(commit * 3 + index + shift) % 10 < tenths for index in range(10)] for commit in range(commits)]


def ranks(ranking):
    return [(row.label, row.rank) for row in ranking.reviewers]


def test_compare_says_when_the_new_one_is_better():
    old, new = labelled("old", catching(5)), labelled("new", catching(8))
    better = compare(old, new, 0.1, False)
    assert (better.verdict, better.improved) == ("no-worse", True)
    assert better.summary.startswith("The new reviewer (new) is better: recall went from 50% to 80%")
    assert not compare(new, old, 0.1, False).improved
    same = compare(old, labelled("new", catching(5)), 0.1, False)
    assert (same.verdict, same.improved) == ("no-worse", False) and "is no worse" in same.summary


def test_a_gain_that_hangs_on_failed_reviews_or_costs_precision_is_no_improvement():
    old = labelled("old", catching(7, 100))
    skipping = labelled("new", [*catching(8, 87), *[None] * 13])
    result = compare(old, skipping, 0.2, False)
    assert result.recall_delta_interval[0] > 0 and (result.verdict, result.improved) == ("no-worse", False)
    assert not compare(old, labelled("new", catching(9, 100), noise=9), 0.1, True).improved


def test_those_that_cannot_be_told_apart_share_a_rank():
    runs = [labelled("weak", catching(3)), labelled("a", catching(8)), labelled("b", catching(8, shift=1))]
    ranking = rank(runs, 0.1)
    assert ranks(ranking) == [("a", 1), ("b", 1), ("weak", 3)]
    assert [(p.first, p.second, p.better) for p in ranking.pairs] == [
        ("a", "b", None),
        ("a", "weak", "a"),
        ("b", "weak", "b"),
    ]
    assert ranking.pairs[0].together.recall == pytest.approx(0.9)
    assert ranking.pairs[0].together.gain == pytest.approx(0.1)
    assert len(ranking.none_caught) == 40 and ranking.all_together.recall == pytest.approx(0.9)
    assert rank(runs[::-1], 0.1) == ranking


def test_two_are_ranked_by_the_interval_of_compare_and_more_by_a_wider_one():
    a, b, c = (labelled(name, catching(7, shift=n)) for n, name in enumerate("abc"))
    alone = rank([a, b], 0.1).pairs[0].recall_delta_interval
    assert alone == compare(b, a, 0.1, False).recall_delta_interval
    among = rank([a, b, c], 0.1).pairs[0].recall_delta_interval
    assert among[0] < alone[0] and alone[1] < among[1]


def test_the_cheapest_that_is_no_worse_is_recommended():
    nearly = [[*row[:-1], row[-1] and number > 5] for number, row in enumerate(catching(8))]
    runs = [
        labelled("big", catching(8), 2.0),
        labelled("mid", nearly, 0.5),
        labelled("tiny", catching(4), 0.01),
    ]
    ranking = rank(runs, 0.1)
    assert ranking.recommended == "mid" and ranking.reviewers[0].label == "big"
    assert ranking.summary == (
        "Choose mid: it is the cheapest that is no worse than the best, big. "
        "It caught 79% against 80%, for $0.50 a review against $2.00."
    )
    plot = recall_against_cost(ranking)
    assert [(mark.text, mark.x, mark.stands_out) for mark in plot.marks] == [
        ("A", 1, False),
        ("B", 0.25, True),
        ("C", 0.005, False),
    ]
    assert plot.ticks[-1] == (1, "$2.00")


def test_a_shared_rank_alone_does_not_make_the_cheaper_no_worse():
    ranking = rank([labelled("big", catching(8, 4), 2.0), labelled("small", catching(7, 4, 4), 0.1)], 0.1)
    assert ranks(ranking) == [("big", 1), ("small", 1)] and ranking.recommended == "big"
    assert "may be as good, but that is not shown; about" in ranking.summary


def test_of_two_that_caught_as_many_the_cheaper_is_chosen():
    runs = [labelled("a", catching(8, 2), 2.0), labelled("b", catching(8, 2, 1), 0.1)]
    assert rank(runs, 0.1).recommended == "b"


def test_a_cost_that_was_not_reported_is_not_zero():
    ranking = rank([labelled("priced", catching(8), 1.0, 5), labelled("quiet", catching(8), None, 60)], 0.1)
    assert ranking.recommended == "priced" and ranking.reviewers[1].cost_per_review is None
    assert recall_against_cost(ranking).against == "Time a review"
    nearly = [[False] * 10, *catching(8, 100)[1:]]
    faster = rank([labelled("priced", catching(8, 100), 1.0, 60), labelled("quiet", nearly, None, 5)], 0.1)
    assert (
        faster.summary.startswith("Choose quiet: it is the fastest")
        and "not all report a cost" in faster.summary
    )


def test_a_reviewer_that_floods_is_not_recommended_past_its_gate():
    flood = labelled("flood", catching(10), noise=30, min_precision=0.5)
    ranking = rank([flood, labelled("calm", catching(7), min_precision=0.5)], 0.1)
    assert ranks(ranking) == [("flood", 1), ("calm", 2)] and ranking.recommended == "calm"
    assert "as much or more, flood failed its precision gate" in ranking.summary


def test_failing_the_hard_cases_wins_nothing():
    honest = labelled("honest", [*catching(9, 20), *catching(3, 20)], 1.0)
    ranking = rank([honest, labelled("skips", [*catching(10, 20), *[None] * 20], 0.1)], 0.1)
    assert ranks(ranking) == [("skips", 1), ("honest", 1)] and ranking.recommended == "honest"
    assert ranking.none_caught == () and "might be told apart" in ranking.warnings[0]


def test_what_cannot_be_ranked_is_refused():
    one = labelled("one", catching(5, 2))
    for other, phrase in (
        (one, "given twice"),
        (labelled("two", catching(5, 2), suite="other"), "suites differ"),
        (labelled("two", catching(5, 2)).model_copy(update={"top": 3}), "differ in top"),
    ):
        with pytest.raises(CalibrationError, match=phrase):
            rank([one, other], 0.1)
    assert rank([one], 0.1).recommended == "one"
    twins = rank([one, one.model_copy(update={"run_id": "again"})], 0.1)
    assert [row.label for row in twins.reviewers] == ["one (run again)", "one (run suite-one)"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 10), st.integers(0, 9), st.floats(0, 3)), min_size=2, max_size=4))
def test_ranks_follow_from_the_pairs(reviewers):
    runs = [labelled(f"r{n}", catching(t, 6, shift), cost) for n, (t, shift, cost) in enumerate(reviewers)]
    ranking = rank(runs, 0.1)
    for row in ranking.reviewers:
        lost = [
            p for p in ranking.pairs if row.label in (p.first, p.second) and p.better not in (None, row.label)
        ]
        assert row.rank == 1 + len(lost)
        assert row.label != ranking.recommended or row.rank == 1
        assert row.recall <= ranking.all_together.recall + 1e-9
    assert len(ranking.none_caught) == round(60 * (1 - ranking.all_together.recall))
