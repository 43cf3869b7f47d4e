import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.schema.finding import Finding
from calibrate.scoring.gates import evaluate, overall
from calibrate.scoring.intervals import normal_quantile, wilson
from calibrate.scoring.locate import distance
from calibrate.scoring.matching import largest_matching
from calibrate.scoring.rates import precision, recall
from calibrate.scoring.score import score
from calibrate.settings.options import GateOptions
from tests.made import finding, plant, report_of, review


@pytest.mark.parametrize(
    ("line", "end", "expected"),
    [
        (50, None, 0),
        (47, None, 3),
        (53, None, 3),
        (46, None, None),
        (54, None, None),
        (21, 50, 0),
        (20, 50, None),
        (0, 0, None),
    ],
)
def test_locating(line, end, expected):
    assert distance(Finding(file="a.py", line=line, end_line=end, text=""), plant(50)) == expected


def test_removed_code_is_located_anywhere_in_its_function():
    removed = plant(50, function_lines=(30, 60))
    assert [distance(finding(line), removed) for line in (29, 30, 60, 61)] == [None, 20, 10, None]


def test_repeating_a_true_finding_does_not_raise_precision():
    scored = score(review([plant(10)], [*[finding(10, p10=True)] * 20, finding(99)]))
    assert precision([scored]).value == 0.5 and scored.outcomes.count("duplicate") == 19


def test_one_finding_near_two_plants_is_one_true_positive():
    scored = score(review([plant(10), plant(12)], [finding(11, p10=True, p12=True)]))
    assert (recall([scored]).value, precision([scored]).hits, precision([scored]).value) == (1, 1, 1)


def test_a_false_finding_counts_for_its_nearest_plant_only():
    scored = score(review([plant(10, "a"), plant(13, "b")], [finding(12, p10=False, p13=False)]))
    assert (precision([scored], "a").value, precision([scored], "b").value) == (None, 0)


@given(st.dictionaries(st.sampled_from("abcd"), st.lists(st.integers(0, 4), unique=True)))
def test_the_matching_is_a_largest_one(options):
    matched = largest_matching(options)
    choices = itertools.product(*([None, *findings] for findings in options.values()))
    assert len(matched) == max(len(set(choice) - {None}) for choice in choices)
    assert len(set(matched.values())) == len(matched) and all(f in options[p] for f, p in matched.items())


answers = st.dictionaries(st.sampled_from(["p10", "p11", "p12"]), st.sampled_from([True, False, None]))


@given(st.lists(answers, max_size=6), st.randoms())
def test_scores_do_not_depend_on_the_order_of_findings(rows, random):
    plants = [plant(10, "a"), plant(11, "b"), plant(12, "a")]
    findings = [finding(11, **row) for row in rows]
    first, second = (
        score(review(plants, each)) for each in (findings, random.sample(findings, len(findings)))
    )
    assert first.statuses == second.statuses and sorted(first.outcomes) == sorted(second.outcomes)
    assert all(precision([first], name) == precision([second], name) for name in (None, "a", "b"))


@pytest.mark.parametrize(
    ("options", "lower_bound", "expected"),
    [
        ({"min_recall": 1 / 3}, True, "pass"),
        ({"min_recall": 0.5}, True, "inconclusive"),
        ({"min_recall": 0.5}, False, "fail"),
        ({"min_recall": 0.7}, True, "fail"),
        ({"min_recall": 0, "min_category_recall": "a=1"}, False, "pass"),
        ({"min_recall": 0, "min_category_recall": "*=0.1"}, False, "fail"),
        ({"min_recall": 0, "min_category_recall": "*=0.1,b=0"}, False, "pass"),
        ({"min_recall": 0, "min_category_precision": "*=0.5,b=0"}, False, "fail"),
        ({"min_recall": 0, "min_category_precision": "*=0.5,b=0", "min_precision": 0.3}, False, "pass"),
    ],
)
def test_gates(options, lower_bound, expected):
    plants = [plant(10, "a"), plant(20, "b"), plant(30, "b")]
    reviewed = review(plants, [finding(10, p10=True), finding(20, p20=False), finding(99)])
    judging = report_of([]).model_copy(update={"recall_is_lower_bound": lower_bound})
    assert (
        overall(evaluate([reviewed], GateOptions(**options, precision_basis="strict"), judging)) == expected
    )


def test_a_null_precision_fails_any_floor_above_zero():
    verdicts = [report_of([review([plant(10)])], min_precision=floor).verdict for floor in (0, 0.01)]
    assert verdicts == ["pass", "fail"]


def test_wilson_matches_known_values():
    z = normal_quantile(0.95)
    assert wilson(0.5, 8, z) == pytest.approx((0.2152, 0.7848), abs=1e-4)
    assert wilson(0, 10, z) == pytest.approx((0, 0.2775), abs=1e-4)
