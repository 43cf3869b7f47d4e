"""Past bugs that a reviewer reports outside the functions of their fix."""

import random

import pytest

from calibrate.analysis.compare import compare
from calibrate.errors import CalibrationError
from calibrate.judging.second_look import MOST_FOR_A_BUG, worth_a_second_look
from calibrate.judging.setup import configure_judge
from calibrate.judging.stage import JudgingStage
from calibrate.models.resolve import Models
from calibrate.schema.review import JudgedFinding
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from judges.reference import reference_judge
from judges.verdict import Unjudged, Verdict
from tests.made import finding, plant, report_of, review

BUG = plant(10, source="history", function="split_rows", defect="The last row is lost.")
TRUE = JudgedFinding(file="caller.py", line=70, text="split_rows loses the last row. TRUE")
NOISE = [finding(100 + 10 * n, f"The name helper{n} is unclear.") for n in range(20)]


def careful(defect, claim):
    if "STUMPED" in claim.text:
        raise Unjudged("no answer")
    return Verdict(True, 1, "") if "TRUE" in claim.text else reference_judge(defect, claim)


def judged(findings, judge=careful, plants=(BUG,), **options):
    options = Options(**options)
    stage = JudgingStage(
        configure_judge(options, Models(options, None, None), judge), options, options, None, Listener()
    )
    return stage.judge_all([review(plants, findings)], [])


def test_a_bug_that_is_reported_in_its_caller_is_caught():
    seen = []
    reviews, judging = judged([*NOISE, TRUE], lambda *pair: seen.append(pair[1]) or careful(*pair))
    report = report_of(reviews)
    assert (report.recall, report.located_recall, report.caught_elsewhere, judging.second_look) == (
        1,
        0,
        1,
        True,
    )
    assert (seen[0].text, seen[0].line) == (f"In caller.py, line 70: {TRUE.text}", None)


def test_a_no_changes_no_figure_and_a_flood_buys_no_more_calls():
    reviews, _ = judged(NOISE)
    assert sum(len(each.rejected_afar) for each in reviews[0].findings) == MOST_FOR_A_BUG
    after, before = (
        report_of(each).model_dump(exclude={"findings"}) for each in (reviews, [review([BUG], NOISE)])
    )
    assert after == before


def test_no_answer_is_no_miss():
    reviews, _ = judged([finding(11), finding(90, "STUMPED")], plants=[BUG, plant(200)])
    assert [each.status for each in report_of(reviews).plants] == ["unjudged", "missed"]
    with pytest.raises(CalibrationError, match="did not answer"):
        report_of(reviews, min_recall=0.5)


def test_a_judge_that_was_only_asked_this_must_still_pass_its_controls():
    with pytest.raises(CalibrationError, match="oracle control"):
        judged([TRUE], lambda *_: Verdict(False, 1, "never"))


@pytest.mark.parametrize(
    "how",
    [
        {"plants": [plant(10)]},
        {"judge": None, "scorer": "string"},
        {"min_severity": "high"},
    ],
)
def test_other_plants_and_filtered_findings_and_scoring_by_location_get_none(how):
    (only,), _ = judged([TRUE.model_copy(update={"severity": "low"})], **how)
    assert only.findings[0].verdicts == only.findings[0].rejected_afar == ()


def test_a_caught_bug_and_a_credited_finding_get_none():
    other = plant(50, source="history")
    assert worth_a_second_look(review([BUG, other], [finding(10, p10=True), finding(99)])) == [(1, other)]


def test_the_order_of_the_findings_does_not_choose():
    def chosen(seed):
        findings = random.Random(seed).sample([*NOISE, TRUE], len(NOISE) + 1)
        return tuple(findings[index].text for index, _ in worth_a_second_look(review([BUG], findings)))

    assert len(set(map(chosen, range(20)))) == 1


def test_compare_says_when_only_one_run_had_it():
    reviews = [review([BUG], [finding(10, p10=True)], case=n, commit=f"c{n}") for n in range(3)]
    old = report_of(reviews)
    new = old.model_copy(update={"second_look": True})
    assert [
        any("Only the new run" in each for each in compare(*pair, 0.1, False).warnings)
        for pair in ((old, new), (new, new))
    ] == [True, False]
