"""Advice names a step that is still open."""

import pytest

from calibrate.analysis.compare import compare
from calibrate.errors import CalibrationError
from calibrate.render.summary import facts, next_steps
from calibrate.schema.judging import AssessorInfo, ModelInfo
from tests.made import finding, plant, report_of, review

DISTRUSTED = AssessorInfo(model=ModelInfo(name="command"), trusted=False)


def noisy(assessor=None):
    return report_of([review([plant(10)], [finding(50)])], assessor=assessor)


@pytest.mark.parametrize(
    ("proof", "advice"), [("witnessed", "--require-proof"), ("differs", "--witness-cmd")]
)
def test_one_who_ran_the_tests_is_not_told_to(proof, advice):
    report = report_of([review([plant(10, proof=proof), plant(20, proof="unproven")])])
    assert [advice in step for step in next_steps(report) if "harmless" in step] == [True]


@pytest.mark.parametrize("assessor", [None, DISTRUSTED])
def test_one_who_assessed_is_not_told_to(assessor):
    report = noisy(assessor)
    assert any("--assess" in step for step in next_steps(report)) == (assessor is None)
    with pytest.raises(CalibrationError, match="failed the controls" if assessor else "Make it with"):
        compare(report, report, 0.1, True, "assessed")


def test_a_crash_is_quoted_once(shop):
    message = shop.cli(
        "run", "--judge", "offline", "--json", "--review-cmd", "sh -c 'echo error: no $0 >&2; exit 1' key"
    ).json["error"]["message"]
    assert message.count("error: no key") == 1


def test_repeats_are_not_passed_off_as_more_plants():
    assert "repeats" not in facts(noisy())["Plants"]
    assert "each counts in 2 repeats" in facts(noisy().model_copy(update={"repeats": 2}))["Plants"]
