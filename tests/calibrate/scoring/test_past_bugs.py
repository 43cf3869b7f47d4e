"""Scores of reviews that hold many past bugs."""

from calibrate.analysis.compare import compare
from calibrate.schema.suite import Case, Suite
from calibrate.scoring.clusters import group_sizes
from tests.made import finding, plant, report_of, review

CATCHES = [[True, True, False], [False, False, False], [True, False, True]] * 4


def run(commit, view, catches=CATCHES, **gates):
    reviews = []
    for case, row in enumerate(catches):
        plants = [plant(10 * (index + 1), source="history") for index in range(len(row))]
        found = [finding(p.line, **{p.id: caught}) for p, caught in zip(plants, row, strict=True)]
        reviews.append(review(plants, found, case=case, commit=commit(case), view=view))
    return report_of(reviews, **gates)


def two_commits(case):
    return f"c{case % 2}"


def test_reviews_of_one_snapshot_count_as_much_as_those_of_different_commits():
    def figures(commit, view):
        old = run(commit, view, confidence=0.95)
        change = compare(old, run(commit, view, CATCHES[::-1]), 0.1, with_precision=True)
        rates = (old.recall_interval, old.precision_interval, old.gates[0].range)
        return (*rates, change.recall_delta_interval, change.precision.interval)

    apart = figures(str, None)
    assert figures(two_commits, "snapshot") == figures(two_commits, "function") == apart
    assert figures(two_commits, "introducing") == figures(two_commits, None)
    assert all(a != b for a, b in zip(figures(two_commits, None), apart, strict=True))


def test_a_run_that_recorded_no_views_compares_with_one_that_did():
    without, viewed = run(two_commits, None), run(two_commits, "function")
    for old in (without, viewed):  # The old run's groups serve both.
        one, other = (compare(old, new, 0.1, with_precision=True) for new in (without, viewed))
        assert (one.precision, one.recall_delta_interval) == (other.precision, other.recall_delta_interval)


def test_the_forecast_groups_as_the_scores_do():
    past = (plant(1, source="history"), plant(2, source="history"))
    cases = [Case(commit="a" * 7, view="snapshot", plants=past)] * 2
    cases += [Case(commit=commit * 7, plants=(plant(1),)) for commit in "aaab"]
    assert group_sizes(Suite(cases=cases)) == [2, 2, 3, 1]


def test_one_finding_that_identifies_two_bugs_catches_both_and_is_true_once():
    plants = [plant(line, source="history") for line in (1, 2, 3)]
    found = [finding(1, p1=True, p2=True, p3=False), finding(99)]
    report = report_of([review(plants, found, view="snapshot"), review([plant(1)], case=1)])
    assert (report.true_positives, report.false_positives, report.duplicates) == (1, 1, 0)
    assert {view: (each.caught, each.total) for view, each in report.per_view.items()} == {"snapshot": (2, 3)}


def snapshots(found, view="snapshot"):
    """Each has eight bugs, of which the reviewer reports the first few."""
    plants = [plant(10 * n) for n in range(1, 9)]
    return [
        review(plants, [finding(p.line, **{p.id: True}) for p in plants[:caught]], case=case, view=view)
        for case, caught in enumerate(found)
    ]


def test_a_reviewer_that_stops_at_a_few_comments_does_not_fail_on_snapshots():
    def verdict(reviews):
        made = report_of(reviews, min_recall=0.5)
        return made.verdict, made.gates[0].comment_cap

    assert verdict(snapshots([3, 3, 3, 2])) == ("inconclusive", 3)
    assert verdict(snapshots([3, 1, 2, 2])) == verdict(snapshots([3, 3, 3], "introducing")) == ("fail", None)
    assert verdict(snapshots([5, 5, 5])) == ("pass", None)
    known = [each.model_copy(update={"format": "pr-agent"}) for each in snapshots([3])]
    assert verdict(known) == ("inconclusive", 3) and verdict(snapshots([3])) == ("fail", None)
