"""The brief says only what is known of each miss, and nothing of held-out plants."""

import pytest

from calibrate.analysis.misses import miss_report
from calibrate.errors import CalibrationError
from calibrate.render.misses import ROOM, brief_text
from calibrate.schema.tuning import StoredSplit
from tests.made import finding, plant, report, report_of, review


def test_each_miss_has_its_cause():
    hidden = finding(31, "too small to show").model_copy(update={"filtered": True, "severity": "low"})
    plants = [*map(plant, (10, 20, 30, 40)), plant(50, file="b.py")]
    findings = [finding(20, "rename this", p20=False), hidden, finding(40, p40=True), finding(99, "far off")]
    reviews = [
        review(plants, findings, not_reviewed=("b.py",)),
        review([plant(60)], case=1, output="unreadable"),
    ]
    brief = miss_report(report_of(reviews).model_copy(update={"min_severity": "high"}), [])
    assert {miss.id: (miss.cause, [remark.text for remark in miss.remarks]) for miss in brief.misses} == {
        "p10": ("never-looked", []),
        "p20": ("said-something-else", ["rename this"]),
        "p30": ("filtered-out", ["too small to show"]),
        "p50": ("left-out", []),
        "p60": ("unreadable", []),
    }
    text = brief_text(brief)
    for phrase in (
        "| off-by-one | 5 | 6 |",
        "rename this",
        "never judged",
        "--min-severity high",
        "+ a <= b",
    ):
        assert phrase in text


def test_what_was_not_measured_is_no_miss():
    reviews = [
        review([plant(10), plant(20), plant(30)], [finding(10, p10=None), finding(30, p30=True)]),
        review([plant(40)], case=1, error="crashed"),
    ]
    brief = miss_report(report_of(reviews), [])
    assert ([miss.id for miss in brief.misses], brief.total, brief.unjudged) == (["p20"], 2, 2)


def test_repeats_list_a_plant_once():
    said = [[finding(10, p10=True)], [], [finding(10, p10=False)], [finding(10, p10=False)]]
    reviews = [review([plant(10)], each, repeat=n) for n, each in enumerate(said)]
    brief = miss_report(report_of([*reviews, review([plant(10)], repeat=4, error="crashed")]), [])
    (miss,) = brief.misses
    assert (miss.missed, miss.judged, miss.cause, len(miss.remarks)) == (3, 4, "said-something-else", 1)
    assert "Missed 3 of 4 times" in brief_text(brief)


@pytest.mark.parametrize(
    ("judging", "phrase"),
    [({"recall_is_lower_bound": True}, "quotes the fix"), ({"scorer": "string"}, "scored by location")],
)
def test_a_weak_judge_is_explained(judging, phrase):
    assert phrase in brief_text(miss_report(report([[False]]).model_copy(update=judging), []))
    assert phrase not in brief_text(miss_report(report([[False]]), []))


def test_held_out_plants_are_in_no_text_and_no_count():
    run = report_of(
        [
            review([plant(10, function="f")]),
            review([plant(20, "secret", function="g")], case=1, commit="c1"),
            review([plant(30, "secret", function="h.inner")], case=2, commit="c2"),
        ]
    )
    splits = [StoredSplit(made_at="1", tuning=(), held_back=("commit c1", "function h in a.py"))]
    brief = miss_report(run, splits)
    assert (brief.missed, brief.total, brief.withheld) == (1, 1, 2)
    assert "secret" not in brief.model_dump_json() and "Withheld: 2 plants" in brief_text(brief)
    assert miss_report(run, splits, force=True).missed == 3
    everything = [StoredSplit(made_at="1", tuning=(), held_back=("commit c0",)), *splits]
    for refused, known in ((run, everything), (run.model_copy(update={"part": "holdout"}), [])):
        with pytest.raises(CalibrationError, match="--force"):
            miss_report(refused, known)


def test_the_brief_is_bounded_and_keeps_the_rare_category():
    plants = [plant(10 * n, "common", defect="long " * 900, context="code\n" * 900) for n in range(1, 200)]
    text = brief_text(miss_report(report_of([review([*plants, plant(5000, "rare")])]), []))
    assert len(text) < ROOM + 2000
    assert "### rare" in text and f"And {200 - text.count('### ')} more" in text


def test_text_from_the_reviewer_and_the_code_stays_text():
    markup = "x\n```\n# Title <b> [a](b) @all \x1b[2J"
    planted = plant(10, markup, defect=markup, context=markup, function=markup)
    text = brief_text(miss_report(report_of([review([planted], [finding(10, markup, p10=False)])]), []))
    before, code, after = text.split("````")
    assert "# Title <b>" in code and "\x1b" not in text
    assert not any(live in before + after for live in ("\n# Title", "<b>", "[a](b)", "@all"))
