"""Noise, severity and evidence in the verdicts of a run, a comparison and a ranking."""

import random

import pytest

from calibrate.analysis.compare import compare
from calibrate.analysis.rank import rank
from calibrate.errors import CalibrationError
from calibrate.schema.finding import Usage
from calibrate.schema.judging import AssessorInfo, ModelInfo
from calibrate.schema.review import Assessment
from calibrate.scoring.gates import bugs_needed
from tests.made import finding, plant, report, report_of, review

TRUSTED = AssessorInfo(model=ModelInfo(name="command"), trusted=True)


def checked(line, verdict, text=None):
    said = Assessment(verdict=verdict, evidence="model") if verdict else None
    return finding(line, text or f"remark{line}").model_copy(update={"assessment": said})


def run(label, caught, extra=(), reviews=12, cost=None, **options):
    """Each review has four bugs, of which `caught` are found, and a finding for each verdict in `extra`."""
    plants = [plant(10 * n) for n in range(1, 5)]
    findings = [finding(p.line, f"bug{p.line}", **{p.id: True}) for p in plants[:caught]]
    findings += [checked(1000 + 10 * n, verdict) for n, verdict in enumerate(extra)]
    made = [
        review(plants, findings, case=n, commit=f"c{n}", usage=Usage(cost_usd=cost)) for n in range(reviews)
    ]
    return named(label, made, **{"min_recall": 0.5, **options})


def named(label, reviews, **options):
    return report_of(reviews, assessor=TRUSTED, **options).model_copy(
        update={"label": label, "run_id": label}
    )


def test_noise_is_what_is_invalid_trivial_or_said_before():
    findings = [
        finding(10, "first", p10=True),
        finding(10, "second", p10=True),
        checked(100, "valid", "the cache is never cleared after a write"),
        checked(101, "valid", "the cache is not cleared after any write"),
        checked(102, "valid", "another real defect altogether"),
        checked(200, "invalid"),
        checked(300, "trivial"),
        checked(400, "unknown"),
        checked(500, None),
        checked(500, None),
    ]
    made = report_of([review([plant(10)], findings), review([plant(10)], case=1)])
    assert [each.noise for each in made.findings] == [
        *(None, "repeat", None, "repeat", None, "invalid", "trivial", "unchecked", "unchecked", "repeat")
    ]
    assert (made.noise_per_review, made.findings_per_review) == ((2.5, 3.5), 5)


def test_each_place_of_a_past_bug_is_worth_one_comment():
    bug = plant(10).model_copy(update={"places": (*plant(10).places, *plant(500).places)})
    said = [finding(line, f"at{line}", p10=True) for line in (10, 500, 501)]
    assert [each.noise for each in report_of([review([bug], said)]).findings] == [None, None, "repeat"]


@pytest.mark.parametrize(
    ("extra", "verdict"),
    [
        ([None], "pass"),
        (["invalid"] * 5, "pass"),
        (["valid"] * 40, "pass"),
        ([None] * 6, "inconclusive"),
        ([None] * 100, "inconclusive"),
        (["invalid"] * 3 + ["trivial"] * 3, "fail"),
    ],
)
def test_the_default_gate_holds_noise_to_five_a_review(extra, verdict):
    assert run("a", 4, extra).verdict == verdict


def test_a_failed_review_is_tried_as_silent_and_as_the_noisiest():
    def with_failure(noise):
        loud = review([plant(10)], [checked(100 + 10 * n, "invalid") for n in range(noise)])
        return report_of([loud, review([plant(10)], case=1), review([plant(10)], case=2, error="timed out")])

    assert with_failure(7).verdict == "pass" and with_failure(16).verdict == "fail"
    with pytest.raises(CalibrationError, match="the result depends on them"):
        with_failure(9)


def test_a_minor_bug_is_no_miss_when_skipped_and_no_noise_when_found():
    plants = [
        plant(10, severity="high"),
        plant(20),
        *(plant(n, "cosmetic", severity="low") for n in (30, 40)),
    ]
    made = [review(plants, [finding(30, p30=True), finding(10, p10=True)])]
    default, every = report_of(made), report_of(made, min_bug_severity="low")
    assert (default.caught, default.total, default.noise_per_review) == (1, 2, (0, 0))
    assert list(default.per_category) == ["off-by-one"] and (every.caught, every.total) == (2, 4)
    assert {name: (row.caught, row.total) for name, row in default.per_severity.items()} == {
        "high": (1, 1),
        "low": (1, 2),
    }
    assert default.recall_at == {"1": 0, "3": 0.5, "5": 0.5, "10": 0.5}
    with pytest.raises(CalibrationError, match="differ in min-bug-severity"):
        compare(default, every, 0.1, False)
    with pytest.raises(CalibrationError, match="--min-bug-severity low"):
        report_of([review(plants[2:])])


def test_a_pass_needs_enough_bugs_for_its_floor():
    assert list(map(bugs_needed, (0, 0.5, 0.6, 0.8, 0.9, 0.95, 1))) == [0, 1, 2, 4, 9, 19, 1]

    def verdict(caught, missed, floor, repeats=1):
        plants = [plant(10 * n) for n in range(1, caught + missed + 1)]
        found = [finding(p.line, **{p.id: True}) for p in plants[:caught]]
        return report_of([review(plants, found, repeat=n) for n in range(repeats)], min_recall=floor).verdict

    assert [verdict(n, 0, 0.95) for n in (1, 18, 19)] == ["inconclusive", "inconclusive", "pass"]
    assert verdict(1, 0, 0.95, repeats=20) == "inconclusive"
    assert (verdict(1, 0, 1), verdict(1, 1, 0.95)) == ("pass", "fail")


def test_a_catch_away_from_the_bug_is_counted_apart():
    made = report_of([review([plant(10), plant(20)], [finding(10, p10=True), finding(900, p20=True)])])
    assert (made.recall, made.located_recall, made.caught_elsewhere) == (1, 0.5, 1)
    assert [(each.located, each.elsewhere) for each in made.plants] == [(True, False), (False, True)]


def test_the_precision_gate_uses_checked_precision_once_that_is_measured():
    true = run("a", 2, ["valid"] * 6, min_precision=0.9)
    assert (true.verdict, true.precision, true.precision_basis) == ("pass", 0.25, "assessed")
    assert run("a", 2, ["valid"] * 6, min_precision=0.9, precision_basis="strict").verdict == "fail"
    assert report([[True]], noise=1).precision_basis == "strict"


@pytest.mark.parametrize(
    ("old", "new", "verdict", "improved"),
    [
        ((2, []), (4, []), "no-worse", True),
        ((2, []), (4, ["valid"] * 9), "no-worse", True),
        ((2, []), (4, ["invalid"] * 10), "regressed", False),
        ((2, []), (4, [None] * 30), "inconclusive", False),
        ((2, [None] * 3), (4, [None] * 3), "no-worse", False),
        ((4, ["trivial"] * 4), (4, []), "no-worse", True),
    ],
)
def test_compare_weighs_noise(old, new, verdict, improved):
    result = compare(run("old", *old), run("new", *new), 0.1, False)
    assert (result.verdict, result.improved) == (verdict, improved)
    assert ("rescore RUN --assess" in result.summary) == (None in new[1])


def test_a_stricter_assessor_does_not_look_like_a_noisier_reviewer():
    other = TRUSTED.model_copy(update={"model": ModelInfo(name="openai")})
    old, new = run("old", 4, ["valid"] * 4), run("new", 4, ["trivial"] * 4)
    assert compare(old, new, 0.1, False).verdict == "regressed"
    result = compare(old, new.model_copy(update={"assessor": other}), 0.1, False)
    assert (result.verdict, result.noise_delta) == ("no-worse", (-4, 4))
    assert any("different assessors" in each for each in result.warnings)


def test_one_more_stray_remark_in_a_few_reviews_is_no_regression():
    old, new = run("old", 4, ["invalid"], reviews=3), run("new", 4, ["invalid"] * 2, reviews=3)
    assert compare(old, new, 0.1, False).noise_verdict != "regressed"


def test_rank_chooses_nobody_who_floods_fails_or_caught_nothing():
    careful = run("careful", 3, ["valid"])
    others = [run("flood", 4, ["invalid"] * 9), run("unchecked", 4, [None] * 9), run("weak", 1)]
    silent = run("silent", 0, min_recall=0)
    ranking = rank([careful, *others, silent], 0.1)
    assert ranking.recommended == "careful" and "flood failed its noise gate (9 a review)" in ranking.summary
    assert [row.label for row in ranking.reviewers if not row.ruled_out] == ["careful"]
    nobody = rank([*others, silent], 0.1)
    assert nobody.recommended is None and nobody.summary.startswith("Choose none")


def test_of_two_that_catch_as_much_rank_prefers_the_quiet_to_the_cheap():
    ranking = rank([run("cheap", 3, ["trivial"] * 4, cost=0.1), run("quiet", 3, cost=1)], 0.1)
    assert ranking.recommended == "quiet" and "cheap is noisier" in ranking.summary


def test_adding_noise_to_a_review_never_improves_a_verdict():
    def reviews(chance, count):
        skill, talk, cost = chance.random(), chance.choice([0, 1, 4, 9]), chance.choice([1, 2, 3])
        for case in range(count):
            plants = [plant(10 * n, severity=("low", "high", None)[n % 3]) for n in range(1, 6)]
            found = [
                finding(p.line, wording(chance), **{p.id: True}) for p in plants if chance.random() < skill
            ]
            found += [
                remark(chance, ["valid", "valid", "invalid", None]) for _ in range(chance.randint(0, talk))
            ]
            yield review(plants, found, case=case, commit=f"c{case}", usage=Usage(cost_usd=cost))

    def wording(chance):
        return " ".join(chance.sample(["cache", "index", "lock", "file", "retry", "limit"], 2))

    def remark(chance, verdicts):
        return checked(chance.randint(100, 112), chance.choice(verdicts), wording(chance))

    def noisier(chance, each):
        findings = list(each.findings)
        for _ in range(chance.choice([0, 0, 1, 3, 30])):
            is_repeat = findings and chance.random() < 0.4
            added = chance.choice(findings) if is_repeat else remark(chance, ["invalid", "trivial"])
            findings.insert(chance.randint(0, len(findings)), added)
        return each.model_copy(update={"findings": tuple(findings)})

    def standing(own, rivals, gates):
        made = named("own", own, **gates)
        compared = compare(rivals[0], made, 0.3, False)
        return (
            *(["fail", "inconclusive", "pass"].index(gate.result) for gate in made.gates),
            ["regressed", "inconclusive", "no-worse"].index(compared.verdict),
            compared.improved,
            rank([made, *rivals], 0.3).recommended == "own",
            *(-end for end in (*made.noise_per_review, *compared.noise_delta_interval)),
        )

    worsened = set()
    for seed in range(60):
        chance = random.Random(seed)
        count = chance.choice([1, 3, 6])
        gates = {"min_recall": 0.2, "min_precision": chance.choice([0, 0.3, 0.6])}
        rivals = [named(name, list(reviews(chance, count)), **gates) for name in "ab"]
        own = list(reviews(chance, count))
        before = standing(own, rivals, gates)
        after = standing([noisier(chance, each) for each in own], rivals, gates)
        assert all(now <= then for then, now in zip(before, after, strict=True)), (seed, before, after)
        worsened |= {index for index, then in enumerate(before) if after[index] < then}
    assert worsened == set(range(1, 10)), "noise must reach every verdict but recall's"
