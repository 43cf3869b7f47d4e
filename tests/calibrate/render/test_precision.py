"""What each format says of findings that identify no plant."""

import re

import pytest

from calibrate.render.formats import RENDERERS
from calibrate.render.precision import likely_bugs
from calibrate.render.runs import whole_run
from calibrate.schema.review import Assessment
from calibrate.store.decisions import unmatched
from tests.made import finding, plant, report_of, review


def checked(line, text, verdict="valid", evidence="later-fix", at_head=True, **answers):
    said = Assessment(verdict=verdict, evidence=evidence, reason="Because.")
    return finding(line, text, **answers).model_copy(update={"assessment": said, "at_head": at_head})


def run_with(*findings):
    return report_of([review([plant(10)], [finding(10, p10=True), *findings])])


def shown(name, report):
    text = (
        "\n".join(line.plain for line in whole_run(report)) if name == "terminal" else RENDERERS[name](report)
    )
    return " ".join(text.replace("\\", "").split())


each_format = pytest.mark.parametrize("name", ["terminal", "html", "markdown", "junit"])


@each_format
def test_an_unchecked_finding_gives_a_range_and_is_not_called_false(name):
    text = shown(name, run_with(finding(50, "Something")))
    assert "50% to 100%, depending on 1 unchecked finding" in text
    assert not re.search(r"false[ -](positive|finding)|\d false", text)


@each_format
def test_the_estimate_leads_and_real_bugs_are_listed(name):
    text = shown(
        name, run_with(checked(50, "Overflows"), checked(70, "Leaks"), checked(90, "Nit", "trivial"))
    )
    assert text.index("an estimated 75%, 95% interval") < text.index("25% (1 identifies a plant, 3 do not)")
    assert "Overflows" in text.lower().partition("likely real bugs")[2].title()


@pytest.mark.parametrize("name", ["terminal", "html", "markdown"])
def test_the_three_answers_lead_and_the_categories_come_last(name):
    plants = [plant(10, "minor", severity="medium"), plant(20, "grave", severity="high")]
    wrong = [checked(line, f"Claim{line}", "invalid", "model") for line in (50, 70)]
    text = shown(name, report_of([review(plants, [*wrong, checked(90, "Nit", "trivial", "model")])]))
    parts = ["0 of 2", "3 of 3 findings a review", "no price reported", "a.py:20", "a.py:10"]
    parts += ["invalid (2): not true", "trivial (1)", "Category |" if name == "markdown" else "By category"]
    places = [text.index(each) for each in parts]
    assert places == sorted(places) and "precision" not in text[places[-1] :].lower()


def test_the_evidence_is_listed_under_a_plain_label():
    assert "**Checked:** by a later fix, 1 valid" in shown("markdown", run_with(checked(50, "Overflows")))


def test_only_bugs_that_are_still_there_are_listed_and_a_planted_one_is_not_called_yours():
    report = run_with(
        checked(50, "Fixed since", at_head=False),
        checked(70, "Still there today", at_head=True),
        checked(71, "Still there today, too", at_head=True),
        checked(90, "Made up", "invalid", at_head=True),
        checked(11, "An effect of the plant", evidence="model", p10=False),
    )
    assert [each.text for each, _ in likely_bugs(report)] == ["Still there today"]


def test_assessments_order_the_queue_and_decide_nothing():
    report = run_with(checked(50, "No", "invalid"), finding(70, "Open"), checked(90, "Yes", evidence="model"))
    assert [each.text for each in unmatched([report], only_pending=True)] == ["Yes", "Open", "No"]
