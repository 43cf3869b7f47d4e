"""Bugs that a reviewer could not have reported."""

import pytest

from calibrate.analysis.compare import compare
from calibrate.errors import CalibrationError
from calibrate.render.formats import RENDERERS
from calibrate.render.scorecard import scorecard
from tests.made import finding, plant, report_of, review

PLANTS = [plant(10), plant(20), plant(30, file="dist/b.py"), plant(40, file="dist/b.py")]
FOUND = [finding(each.line, **{each.id: True}) for each in PLANTS[:2]]


@pytest.mark.parametrize(("floor", "verdict"), [(0.5, "pass"), (0.6, "inconclusive")])
def test_plants_that_a_bot_skips_are_no_misses_and_earn_no_pass(floor, verdict):
    report = report_of([review(PLANTS, FOUND, format="bot", not_reviewed=("dist/b.py",))], min_recall=floor)
    assert [each.status for each in report.plants] == ["caught"] * 2 + ["unjudged"] * 2
    assert (report.recall, report.total, report.unjudged_plants, report.verdict) == (1, 2, 2, verdict)
    assert any("files of 2 of them" in said and "dist/b.py" in said for said in report.warnings)


def test_plants_that_both_runs_skip_do_not_hold_up_a_comparison():
    def run(*skipped):
        reviews = (
            review(PLANTS, FOUND, case=n, commit=str(n), format="bot", not_reviewed=skipped)
            for n in range(30)
        )
        return report_of(list(reviews))

    assert compare(run("dist/b.py"), run("dist/b.py"), 0.2, False).verdict == "no-worse"
    with pytest.raises(CalibrationError, match="A bot skips"):
        compare(run("dist/b.py"), run(), 0.2, False)


def test_a_bot_that_skips_every_plant_has_no_recall():
    report = report_of([review(PLANTS[2:], format="bot", not_reviewed=("dist/b.py",))], min_recall=0.5)
    assert (report.recall, report.verdict) == (None, "inconclusive")
    assert "left this file out" in "".join(line.plain for line in scorecard(report))
    assert all(render(report) for render in RENDERERS.values())


@pytest.mark.parametrize(
    ("format", "plants", "findings", "is_warned"),
    [("pr-agent", 4, 2, True), ("pr-agent", 3, 3, False), ("pr-agent", 4, 4, False), ("json", 4, 3, False)],
)
def test_more_plants_than_a_known_cap_are_warned_of(format, plants, findings, is_warned):
    found = [finding(100 * number, str(number)) for number in range(1, findings + 1)]
    report = report_of([review(PLANTS[:plants], found, format=format)])
    assert any("stops at 3 findings" in said for said in report.warnings) == is_warned
