import pytest

import calibrate
from tests.project import PLANTS


@pytest.fixture
def options(shop):
    return calibrate.Options(plants_file=shop.outside(PLANTS), judge_jobs=1)


def reviewer(checkout):
    assert "age > 18" in checkout.diff.read_text()
    return [
        calibrate.Finding(file=str(checkout.root / "shop.py"), line=7, text="needs if age >= 18:", repro="18")
    ]


def judge(defect, claim):
    return calibrate.Verdict(defect.original.strip() in claim.text, 1, "by quotation")


def test_a_callers_own_reviewer_judge_and_verifier(shop, options, capfd):
    def verifier(finding, checkout):
        return f"> {finding.repro}" in (checkout.root / "shop.py").read_text()

    report = calibrate.run(options, repo=shop.root, reviewer=reviewer, judge=judge, verifier=verifier)
    assert (report.recall, report.gate_pass, report.findings[0].reproduced) == (0.5, True, True)
    assert calibrate.Report.model_validate_json(report.model_dump_json()) == report
    assert capfd.readouterr() == ("", "")


def test_a_reviewer_that_raises_is_not_measured(shop, options):
    with pytest.raises(calibrate.CalibrationError, match="ZeroDivisionError") as raised:
        calibrate.run(options, repo=shop.root, reviewer=lambda checkout: 1 / 0, judge=judge)
    assert raised.value.code == "reviewer-failed"


def test_a_judge_may_slip_once_and_be_asked_again(shop, options):
    seen = set()

    def slipping(defect, claim):
        first = "needs" not in claim.text and claim not in seen
        seen.add(claim)
        return calibrate.Verdict(judge(defect, claim).match != first, 1, "")

    report = calibrate.run(options, repo=shop.root, reviewer=reviewer, judge=slipping)
    assert report.configured_judge_echo_recall == 0 and "wrong at first on 6 of 6" in report.warnings[0]


def test_one_repeated_slip_is_borne_and_shown(shop, options):
    def lax(defect, claim):
        return calibrate.Verdict(defect.line == 18 or judge(defect, claim).match, 1, "")

    assert (
        calibrate.run(options, repo=shop.root, reviewer=reviewer, judge=lax).configured_judge_echo_recall
        == 0.5
    )


def test_a_broken_scorer_stops_the_run_before_the_review(shop, options, monkeypatch):
    monkeypatch.setattr("calibrate.judging.pairs.distance", lambda finding, plant: None)
    with pytest.raises(calibrate.CalibrationError, match="scorer is broken"):
        calibrate.run(options, repo=shop.root, reviewer=lambda checkout: pytest.fail("paid for"), judge=judge)
