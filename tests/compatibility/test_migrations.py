"""What the first release left unsaid is filled in by the loader, and by nothing else."""

import copy
import json
import shutil
from contextlib import suppress

import pytest

from calibrate.analysis.compare import compare
from calibrate.analysis.pool import pool
from calibrate.analysis.rank import rank
from calibrate.errors import CalibrationError
from calibrate.schema.comparison import Comparison
from calibrate.schema.loader import load_if_intact, versioned
from calibrate.schema.migrations import STEPS
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.schema.stored import RunPlan, StoredReview
from calibrate.schema.suite import Suite
from calibrate.scoring.report import redecided
from calibrate.settings.options import GateOptions
from calibrate.store.runs import StoredRun
from tests.project import FIXTURES

FIRST = FIXTURES / "releases/8b9565d"
FINISHED, UNFINISHED = sorted(FIRST.glob("store/runs/*"))
FILES = {
    Suite: FIRST / "suite.json",
    RunPlan: FINISHED / "plan.json",
    Report: FINISHED / "report.json",
    StoredReview: UNFINISHED / "review-0-0-0.json",
    Comparison: FIXTURES / "formats/v1/comparison.json",
    Ranking: FIXTURES / "formats/v2/ranking.json",
}
UNREADABLE = (
    "The reviewer's output holds neither findings nor a clean verdict, and is scored as no findings: Hi"
)


def document(kind):
    return json.loads(FILES[kind].read_text())


def opened(kind, document):
    return versioned(kind, document, "old.json", "file")


def with_unreadable_review():
    """The first release's report, had its reviewer printed a banner for case 7, whose two plants it missed."""
    report = document(Report)
    report["reviews"][7] |= {"warnings": [UNREADABLE], "format": "prose"}
    report["findings"] = [each for each in report["findings"] if each["review"] != 7]
    return report


@pytest.mark.parametrize("kind", STEPS)
def test_a_migrated_document_is_current(kind):
    once = opened(kind, with_unreadable_review() if kind is Report else document(kind))
    assert opened(kind, once.model_dump(mode="json")) == once


@pytest.mark.parametrize("kind", STEPS)
@pytest.mark.parametrize("wrong", [None, 7, "text", [7], [{}], {"case": []}])
def test_a_malformed_document_is_refused_or_opened_and_never_a_crash(kind, wrong):
    whole = document(kind)
    for key, value in whole.items():
        inner = value[0] if isinstance(value, list) and value else value
        names = inner if isinstance(inner, dict) else ()
        broken = [{**inner, name: wrong} for name in names]
        for each in (wrong, *([one] if isinstance(value, list) else one for one in broken)):
            with suppress(CalibrationError):
                opened(kind, copy.deepcopy({**whole, key: each}))


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, ("read", None, False)),
        ({"format": "codex"}, ("read", "rules-1", False)),
        ({"format": "prose", "warnings": ["The reviewer printed nothing, which…"]}, ("silent", None, False)),
        ({"format": "prose", "warnings": [UNREADABLE]}, ("unreadable", "rules-1", True)),
        ({"output": "unreadable"}, ("unreadable", None, False)),  # Later releases: `--unreadable miss`.
    ],
)
def test_a_stored_review_says_how_it_was_read(facts, expected):
    stored = document(StoredReview)
    stored["review"] |= {"findings": [], **facts}
    review = opened(StoredReview, stored).review
    assert (review.output, review.reader, review.error is not None) == expected


# As 8b9565d wrote it; as 50bc189 printed it; and as 50bc189 wrote it after `--resume`.
@pytest.mark.parametrize("later", [{}, {"unreadable": None}, {"unreadable": "fail"}])
def test_unreadable_output_is_never_counted_as_misses(later):
    old = with_unreadable_review() | later
    old["reviews"][7] |= {"output": "unreadable"} if later else {}
    report, whole = opened(Report, old), opened(Report, document(Report) | {"runId": "whole"})
    assert "scored as misses" in report.warnings[-1] and report.warnings[:-1] == whole.warnings

    pooled = pool([("old", report)], GateOptions(min_recall=0), None, "pooled")
    assert (pooled.total, pooled.unjudged_plants, pooled.failed_reviews) == (14, 2, 1)
    assert sorted(row.total for row in rank([report, whole], 0.1).reviewers) == [14, 16]
    assert compare(whole, report, 0.01, False).new.recall == 3 / 14


def test_its_own_recall_stays_as_it_was_released_in_every_category():
    shown = redecided(opened(Report, with_unreadable_review()), None)
    assert shown.total == sum(row.total for row in shown.per_category.values()) == 16


@pytest.mark.parametrize(("triage", "verdict"), [("published", "valid"), ("declined", "invalid")])
def test_a_decision_becomes_evidence(triage, verdict):
    old = document(Report)
    old["findings"][0]["triage"] = triage
    finding = redecided(opened(Report, old), None).findings[0]
    assert (finding.triage, finding.assessment.verdict, finding.assessment.evidence) == (
        triage,
        verdict,
        "decision",
    )


def test_stored_reviews_take_their_views_from_the_plan(tmp_path):
    run = StoredRun(shutil.copytree(FINISHED, tmp_path / "run"))
    views = [None] * 8 + ["function", "introducing"]
    assert [review.view for review in run.reviews()] == views
    for review in run.reviews():
        run.save_review(review.model_copy(update={"view": None}))
    run.report_path.rename(tmp_path / "report.json")
    assert [review.view for review in run.reviews()] == views

    (tmp_path / "report.json").rename(run.report_path)
    run.plan_path.write_text("{")
    assert {review.view for review in run.report().reviews} == {None}


@pytest.mark.parametrize(
    "text", [None, "{", "[]", '{"schemaVersion": 9, "cases": []}', '{"schemaVersion": 2}']
)
def test_a_file_that_may_be_lost_is_passed_over(tmp_path, text):
    if text:
        (tmp_path / "suite.json").write_text(text)
    assert load_if_intact(Suite, tmp_path / "suite.json") is None
