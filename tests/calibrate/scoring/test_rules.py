"""Each statistical rule, on a case that is small enough to work out on paper."""

import itertools
from math import sqrt

import pytest

from calibrate.analysis.compare import compare
from calibrate.analysis.paired import Paired, category_deltas, precision_delta, recall_delta, smallest_drop
from calibrate.schema.finding import Finding
from calibrate.scoring.baseline import preexisting
from calibrate.scoring.filters import passes_filters
from calibrate.scoring.intervals import Group, change_interval, rate_interval, wilson
from calibrate.scoring.rates import precision, recall
from calibrate.scoring.score import score
from tests.made import finding, plant, report, report_of, review

# From a table: the normal quantile at 95%, and Student's by degrees of freedom.
Z, T = 1.960, {4: 2.776, 5: 2.571, 8: 2.306, 13: 2.160}


def near(expected):
    return pytest.approx(expected, abs=0.001)


def groups(*hits, size):
    return [Group(each, size, size) for each in hits]


def paired(rows):
    return [Paired(str(commit), "a", *pair) for commit, row in enumerate(rows) for pair in row]


def half_width(change):
    return change.interval[1] - change.delta


def test_a_rate_over_few_commits_takes_students_quantile():
    assert rate_interval(groups(*[1] * 5, size=1)) == near(wilson(1, 5, T[8]))


def test_a_rate_with_no_miss_assumes_that_plants_correlate():
    assert rate_interval(groups(*[6] * 10, size=6)) == near(wilson(1, 60 / (1 + 0.3 * 5), T[13]))


def test_the_assumption_weighs_a_commit_by_its_plants():
    typical = (9 * 9 + 1 * 1) / 10
    expected = wilson(1, 10 / (1 + 0.3 * (typical - 1)), T[5])
    assert rate_interval([Group(9, 9, 9), Group(1, 1, 1)]) == near(expected)


def test_commits_that_fall_whole_count_as_one_plant_each_less_one():
    assert rate_interval(groups(*[8, 0] * 5, size=8)) == near(wilson(0.5, 9, T[13]))


def test_even_commits_are_worth_no_more_than_their_plants():
    assert rate_interval(groups(*[1] * 10, size=2)) == near(wilson(0.5, 20, T[13]))


def test_a_change_over_few_commits_takes_students_quantile_and_two_made_up_plants():
    assert half_width(recall_delta(paired([[(1, 1)]] * 10), 0.1)) == near(T[13] * sqrt(2) / 10)


def test_a_change_in_no_plant_assumes_that_plants_correlate():
    change = recall_delta(paired([[(1, 1)] * 6] * 10), 0.1)
    assert half_width(change) == near(T[13] * sqrt(2 * (1 + 0.3 * 5)) / 60)


def test_commits_that_change_whole_count_as_one_plant_each_less_one():
    change = recall_delta(paired([[(1, 0)] * 8, [(0, 1)] * 8] * 5), 0.1)
    assert half_width(change) == near(T[13] / sqrt(9))


def test_changes_that_cancel_within_commits_are_no_surer_than_independent_ones():
    change = recall_delta(paired([[(1, 0), (0, 1)]] * 10), 0.1)
    assert half_width(change) == near(T[13] * sqrt(20 + 2) / 20)


def test_commits_with_no_finding_are_no_evidence_of_a_change():
    old, new, empty = groups(5, 5, size=6), groups(2, 3, size=6), groups(*[0] * 40, size=0)
    assert change_interval(old + empty, new + empty, 5) == change_interval(old, new, 5)


def test_the_two_sides_of_precision_count_as_independent():
    change = precision_delta(groups(*[1] * 10, size=2), groups(*[1] * 10, size=2), 0.1)
    assert half_width(change) == near(T[13] * sqrt(2 * 0.25 / 20 + 2 / 20**2))


def test_one_of_many_categories_needs_a_clearer_drop():
    dropped = paired([[(1, 0)]] * 8 + [[(1, 1)]] * 22)
    others = [Paired(str(n), name, 1, 1) for name in "bcdefghijkl" for n in range(30)]
    assert category_deltas(dropped, 0.1)["a"].verdict == "regressed"
    assert category_deltas(dropped + others, 0.1)["a"].verdict == "inconclusive"


def test_no_worse_needs_the_whole_interval_above_the_margin():
    same = paired([[(1, 1)]] * 10)  # The interval reaches down to -0.305.
    assert [recall_delta(same, margin).verdict for margin in (0.3, 0.31)] == ["inconclusive", "no-worse"]


def test_the_smallest_drop_is_one_that_shows_four_times_in_five():
    # The textbook's (1.96 + 0.84) * sqrt((0.3 - drop**2) / 400) is 0.076.
    assert smallest_drop([1] * 400) == 0.08


def test_repeats_add_no_plants_and_no_findings():
    def rates(repeats):
        scored = [
            score(review([plant(10), plant(20)], [finding(10, p10=True), finding(99)], repeat=n))
            for n in range(repeats)
        ]
        return recall(scored).interval(), precision(scored).interval()

    assert rates(3) == rates(1)


@pytest.mark.parametrize(("commits", "totals"), [("aab", [2, 1]), ("aaa", [1, 1, 1])])
def test_plants_are_grouped_by_commit_or_else_by_review(commits, totals):
    scored = [score(review([plant(10)], case=case, commit=commit)) for case, commit in enumerate(commits)]
    assert [group.total for group in recall(scored).groups] == totals


def test_confidence_holds_the_interval_against_the_floor():
    reviews = [review([plant(10)], [finding(10, p10=True)])]
    verdicts = [report_of(reviews, min_recall=0.5, confidence=level).verdict for level in (None, 0.95)]
    assert verdicts == ["pass", "inconclusive"]


def test_which_finding_is_the_duplicate_does_not_depend_on_their_order():
    for findings in itertools.permutations(
        finding(*said, p10=True) for said in ((9, "z"), (9, "y"), (10, "x"))
    ):
        scored = score(review([plant(10)], findings))
        assert findings[scored.outcomes.index("true-positive")].text == "y"


def test_which_finding_the_baseline_excuses_does_not_depend_on_their_order():
    for findings in itertools.permutations([finding(13, p10=False), finding(14), finding(15)]):
        excused = preexisting(score(review([plant(10)], findings)), [finding(14)])
        assert [findings[index].line for index in excused] == [14]


@pytest.mark.parametrize("top", [1, 2, 3])
def test_top_keeps_located_findings_first_in_any_order(top):
    places = [("b.py", 1), ("b.py", 2), ("a.py", None), (None, None)]
    for order in itertools.permutations(places):
        kept = passes_filters([Finding(file=file, line=line, text="") for file, line in order], None, top)
        assert set(itertools.compress(order, kept)) == set(places[:top])


def test_top_puts_severity_before_place():
    findings = [Finding(file="a.py", line=1, text=""), Finding(text="", severity="high")]
    assert passes_filters(findings, None, 1) == [False, True]


def test_only_a_run_of_one_review_takes_its_plants_as_independent():
    def reviews(others):
        bunched = [plant(10 * n, "security", source="model") for n in range(1, 6)]
        caught = review(bunched, [finding(p.line, **{p.id: True}) for p in bunched])
        return [caught, *(review([plant(10)], case=n, commit=f"c{n}") for n in range(1, others + 1))]

    gate = {"min_category_recall": {"security": 0.5}, "confidence": 0.95}
    alone, among = (report_of(reviews(others), **gate) for others in (0, 40))
    for run, expected in ((alone, wilson(1, 5, Z)), (among, wilson(1, 5 / (1 + 0.3 * 4), T[4]))):
        assert run.per_category["security"].recall_interval == near(expected)
        assert run.per_category["security"].precision_interval == near(expected)
        assert run.per_source["model"].recall_interval == near(expected)
    assert (alone.verdict, among.verdict) == ("pass", "inconclusive")


def test_a_lone_plant_has_the_same_interval_in_any_run():
    assert rate_interval([Group(1, 1, 1), Group(0, 0, 0)]) == near(wilson(1, 1, Z))


def test_a_loss_in_one_review_is_no_surer_than_the_same_loss_over_five_commits():
    def loss(commits, unchanged=40):
        def category(commit, index):
            return "security" if commit < commits else "abcd"[index]

        old, new = (
            report([[caught] * (5 // commits)] * commits + [[True] * 4] * unchanged, category)
            for caught in (True, False)
        )
        return compare(old, new, 0.2, False)

    bunched, spread = loss(1), loss(5)
    tops = [each.per_category["security"].recall_delta_interval[1] for each in (bunched, spread)]
    assert tops[0] > tops[1] and bunched.verdict == "no-worse"
    assert loss(1, unchanged=0).verdict == "regressed"


def test_a_run_is_not_one_group_because_its_other_reviews_failed():
    def run(caught):
        plants = [plant(10 * n) for n in range(1, 6)]
        found = [finding(p.line, **{p.id: caught}) for p in plants]
        return report_of([review(plants, found), review([plant(10)], case=1, commit="c1", error="crashed")])

    assert run(True).recall_interval == near(wilson(1, 5 / (1 + 0.3 * 4), T[4]))
    assert compare(run(True), run(True), 0, False).recall_delta_interval == (-1, 1)


def test_one_miss_is_little_evidence_that_misses_do_not_bunch():
    seen, assumed = 60 / 59, 1 + 0.3 * 5
    expected = wilson(59 / 60, 60 / ((1 * seen + 4 * assumed) / 5), T[13])
    assert rate_interval(groups(5, *[6] * 9, size=6)) == near(expected)
