"""Failed, silent and unreadable reviews, in gates and in comparisons."""

import pytest

from calibrate.analysis.compare import compare
from calibrate.analysis.pool import pool
from calibrate.errors import CalibrationError
from calibrate.pipeline.merge import merge
from calibrate.schema.loader import versioned
from calibrate.schema.report import Report
from calibrate.schema.run_info import Shard
from calibrate.settings.options import GateOptions
from tests.made import finding, labelled, plant, report_of, review

FAILED, SILENT, UNREADABLE = {"error": "crashed"}, {"output": "silent"}, {"output": "unreadable"}


def reviews(*odd, **facts):
    """Forty perfect reviews, but for the first few, which have no findings and the facts in `odd`."""
    plants = [plant(10 * n) for n in range(1, 5)]
    found = [finding(p.line, **{p.id: True}) for p in plants]
    return [
        review(
            plants,
            [] if n < len(odd) else found,
            case=n,
            commit=f"c{n}",
            **(odd[n] if n < len(odd) else facts),
        )
        for n in range(40)
    ]


def run(*odd, warnings=(), **facts):
    return report_of(reviews(*odd, **facts), warnings)


def stored(*odd, warnings=()):
    """As an earlier release may have scored it."""
    report = run(*[{}] * len(odd), warnings=warnings)
    changed = tuple(each.model_copy(update=facts) for each, facts in zip(report.reviews, odd, strict=True))
    return report.model_copy(update={"reviews": changed})


def refusal(call, *args, **more):
    with pytest.raises(CalibrationError) as caught:
        call(*args, **more)
    return caught.value


@pytest.mark.parametrize("failed", [1, 20])
@pytest.mark.parametrize("gate", [{"min_precision": 0.95}, {"min_category_precision": {"off-by-one": 0.1}}])
def test_no_precision_gate_passes_beside_a_failed_review(failed, gate):
    error = refusal(report_of, reviews(*[FAILED] * failed), **gate)
    assert error.code == "reviewer-failed" and "any number of false findings" in error.message


def test_a_failed_review_leaves_the_precision_of_other_categories_alone():
    other = review([plant(10, "security")], case=40, commit="c40", **FAILED)
    result = report_of([*reviews(), other], min_category_precision={"off-by-one": 0.95})
    assert (result.verdict, result.gates[-2].range) == ("pass", (1, 1))


def test_a_precision_gate_that_fails_at_best_still_fails():
    noisy = review([plant(10)], [finding(99)] * 100, case=40, commit="c40")
    result = report_of([*reviews(FAILED), noisy], min_precision=0.95)
    assert (result.verdict, result.gates[-2].range) == ("fail", (0, 160 / 260))
    assert result.precision == 156 / 256


def test_compare_cannot_clear_the_precision_of_a_run_with_a_failed_review():
    assert compare(run(), run(FAILED), 0.1, False).verdict == "no-worse"
    assert "any number of false findings" in refusal(compare, run(), run(FAILED), 0.1, True).message
    assert compare(run(FAILED), run(), 0.1, True).verdict == "no-worse"


@pytest.mark.parametrize("odd", [[SILENT] * 40, [UNREADABLE] * 40, [SILENT, UNREADABLE, FAILED, FAILED] * 10])
@pytest.mark.parametrize("choice", ["fail", "miss"])
def test_a_run_that_shows_no_review_is_not_compared(odd, choice):
    empty = stored(*odd, warnings=["It printed a banner."]).model_copy(update={"unreadable": choice})
    for name, pair in (("Old", (empty, run())), ("New", (run(), empty)), ("Every", (empty, empty))):
        error = refusal(compare, *pair, 0.1, False)
        assert error.code == "reviewer-failed" and f"{name} run: It printed a banner." in error.message


@pytest.mark.parametrize("odd", [[SILENT] * 40, [SILENT] * 39 + [FAILED]])
def test_a_run_of_silence_is_not_scored(odd):
    assert "printed nothing" in refusal(run, *odd).message


def test_silence_is_not_merged_or_pooled():
    silent = stored(*[SILENT] * 40)
    shard = silent.model_copy(update={"shard": Shard(index=1, count=1)})
    assert "printed nothing" in refusal(merge, [("a", shard)], GateOptions(), None).message
    named = [("mute", silent), ("other", labelled(None, [[True]], suite="other"))]
    assert (
        "printed nothing in any finished review of mute"
        in refusal(pool, named, GateOptions(), None, "id").message
    )


@pytest.mark.parametrize("format", ["linter", "mypy"])
def test_a_linters_silence_is_compared_and_pooled(format):
    silent = stored(*[SILENT] * 40).model_copy(update={"format": format})
    assert compare(run(), silent, 0.1, False).verdict == "regressed"
    assert pool([("a", silent)], GateOptions(), None, "id").recall == 0


@pytest.mark.parametrize("odd", [[{}] * 40, [SILENT] * 20])
def test_clean_verdicts_and_some_silence_are_misses(odd):
    assert compare(run(), run(*odd), 0.1, False).verdict == "regressed"


def released(*odd):
    """As the first release wrote it: only a warning tells that the output was unreadable."""
    document = run(*odd).model_dump(mode="json", exclude={"unreadable"})
    for each in document["reviews"]:
        if each.pop("output") == "unreadable":
            each["warnings"] = ["The reviewer's output holds neither findings nor a clean verdict"]
    return versioned(Report, document, "report.json", "report")


def test_no_verdict_hangs_on_output_that_a_release_scored_as_misses():
    half = released(*[UNREADABLE] * 20)
    for pair in ((run(), half), (half, run(*[{}] * 20))):
        assert "20 reviews could not be read" in refusal(compare, *pair, 0.1, False).message
    result = compare(run(), released(UNREADABLE), 0.1, False)
    assert (result.verdict, result.newly_missed) == ("no-worse", ())
    assert (result.new.recall, result.new.failed_reviews) == (1, 1)


def test_unreadable_output_is_a_miss_for_one_who_chose_so():
    half = run(*[UNREADABLE] * 20).model_copy(update={"unreadable": "miss"})
    result = compare(run(), half, 0.1, False)
    assert (result.verdict, result.new.recall) == ("regressed", 0.5)


def test_both_runs_warnings_carry_over():
    result = compare(run(warnings=["Zero.", "One."]), run(warnings=["One.", "Two."]), 0.1, False)
    assert [each for each in result.warnings if each.endswith(("Zero.", "One.", "Two."))] == [
        "Every run: One.",
        "Old run: Zero.",
        "New run: Two.",
    ]


@pytest.mark.parametrize(
    ("old", "new", "warns"),
    [("rules-1", "rules-2", True), ("rules-2", "rules-2", False), (None, "rules-2", False)],
)
def test_prose_that_was_read_differently_is_warned_of(old, new, warns):
    result = compare(run(reader=old), run(reader=new), 0.1, False)
    assert result.verdict == "no-worse"
    assert any("rescore --reread" in warning for warning in result.warnings) == warns
