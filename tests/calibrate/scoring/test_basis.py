"""What findings that identify no plant count as."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.analysis.compare import compare
from calibrate.errors import CalibrationError
from calibrate.schema.judging import AssessorInfo, ModelInfo
from calibrate.schema.review import Assessment
from calibrate.scoring.report import redecided
from tests.made import finding, plant, report_of, review

TRUSTED = AssessorInfo(model=ModelInfo(name="command"), trusted=True)


def stray(line, verdict=None, text=None, fixed_by=None, **answers):
    evidence = "later-fix" if fixed_by else "model"
    assessment = verdict and Assessment(verdict=verdict, evidence=evidence, fixed_by=fixed_by)
    return finding(line, text or f"remark{line}", **answers).model_copy(update={"assessment": assessment})


def run(*unmatched, assessor=TRUSTED, cases=1, **options):
    reviews = [
        review([plant(10)], [finding(10, p10=True), *unmatched], case=n, commit=f"c{n}") for n in range(cases)
    ]
    return report_of(reviews, assessor=assessor, **options)


def test_the_strict_rate_stands_and_the_truth_stands_beside_it():
    report = run(
        stray(20, "valid"), stray(30, "invalid"), stray(40, "trivial"), stray(50, "unknown"), stray(60)
    )
    assert (report.precision, report.false_positives, report.unchecked) == (1 / 6, 5, 2)
    assert (report.precision_range, report.assessed_precision) == ((2 / 6, 4 / 6), 2 / 4)
    low, high = report.assessed_precision_interval
    assert low < 2 / 6 and high > 4 / 6


def test_without_an_assessor_the_checked_few_give_no_estimate():
    report = run(stray(20, "valid", fixed_by="f"), stray(30), assessor=None)
    assert (report.precision_range, report.assessed_precision) == ((2 / 3, 1), None)
    assert run(stray(20, "valid", fixed_by="f"), assessor=None).assessed_precision == 1


@pytest.mark.parametrize(
    "repeats",
    [
        [stray(20, "valid"), stray(22, "valid")],
        [
            stray(20, "valid", "the cache is never cleared"),
            stray(90, "valid", "The cache is never cleared here"),
        ],
        [stray(20, "valid", fixed_by="f"), stray(90, "valid", fixed_by="f")],
        [stray(20, "valid"), stray(11, "valid", p10=False)],
    ],
)
def test_repeats_of_one_real_bug_count_once(repeats):
    assert run(*repeats, stray(200, "invalid")).assessed_precision == 2 / 3


def test_two_bugs_side_by_side_are_two_when_two_fixes_say_so():
    both = [stray(20, "valid", fixed_by="f"), stray(21, "valid", fixed_by="g")]
    assert run(*both, stray(200, "invalid")).assessed_precision == 3 / 4


def test_a_category_has_the_findings_that_locate_its_plants():
    [score] = run(
        stray(12, "invalid", p10=False), stray(13, p10=False), stray(90, "invalid")
    ).per_category.values()
    assert (score.precision, score.assessed_precision, score.precision_range) == (
        1 / 3,
        1 / 2,
        (1 / 3, 2 / 3),
    )


@given(
    st.lists(
        st.tuples(st.integers(1, 60), st.sampled_from([None, "valid", "invalid", "trivial", "unknown"]))
    ),
    st.randoms(),
)
def test_the_estimate_lies_in_its_range_whatever_the_order(rows, draw):
    unmatched = [stray(line, verdict, f"remark{n}") for n, (line, verdict) in enumerate(rows)]
    report, shuffled = run(*unmatched), run(*draw.sample(unmatched, len(unmatched)))
    assert (
        report.precision
        <= report.precision_range[0]
        <= report.assessed_precision
        <= report.precision_range[1]
    )
    assert (report.precision_range, report.assessed_precision) == (
        shuffled.precision_range,
        shuffled.assessed_precision,
    )


@pytest.mark.parametrize(
    ("verdict", "basis", "result", "only_unchecked"),
    [
        (None, "strict", "fail", True),
        ("invalid", "strict", "fail", False),
        ("valid", "strict", "fail", False),
        ("valid", "triaged", "fail", False),
        ("valid", "assessed", "pass", False),
        ("trivial", "assessed", "fail", False),
        ("unknown", "assessed", "inconclusive", True),
    ],
)
def test_a_gate_on_each_basis(verdict, basis, result, only_unchecked):
    gate = run(stray(20, verdict), min_precision=0.9, precision_basis=basis).gates[-2]
    assert (gate.result, gate.basis, gate.only_unchecked) == (result, basis, only_unchecked)


def test_a_decision_outranks_the_model_and_gives_way_again():
    def published(finding, *, id, commit_line):
        return Assessment(verdict="valid", evidence="decision")

    decided = redecided(run(stray(20, "invalid")), published)
    assert (decided.assessed_precision, decided.triaged_precision, decided.findings[1].triage) == (
        1,
        1,
        "published",
    )
    undone = redecided(decided, lambda finding, **_: None)
    assert (undone.findings[1].assessment.verdict, undone.assessed_precision, undone.pending) == (
        "invalid",
        0.5,
        1,
    )


def test_compare_says_when_only_unchecked_findings_stand_in_the_way():
    def verdict_of(verdict, basis):
        new = run(stray(20, verdict), stray(30, verdict), cases=60)
        return compare(run(cases=60), new, 0.1, True, basis)

    strict = verdict_of(None, "strict")
    assert strict.verdict == "regressed" and "rescore --assess" in strict.summary
    assert "nothing has checked" not in verdict_of("invalid", "strict").summary
    verdicts = [verdict_of(each, "assessed").verdict for each in ("valid", "unknown", "invalid")]
    assert verdicts == ["no-worse", "inconclusive", "regressed"]


def test_a_basis_needs_its_evidence():
    with pytest.raises(CalibrationError, match="--baseline"):
        run(precision_basis="adjusted")
    with pytest.raises(CalibrationError, match="rescore RUN --assess"):
        compare(run(), run(stray(20), assessor=None), 0.1, True, "assessed")
