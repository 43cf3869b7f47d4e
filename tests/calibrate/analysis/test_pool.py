"""`pool`."""

import pytest

from calibrate.analysis.compare import compare
from calibrate.analysis.pool import pool
from calibrate.analysis.rank import rank
from calibrate.errors import CalibrationError
from calibrate.render.formats import RENDERERS
from calibrate.render.scorecard import scorecard
from calibrate.settings.options import GateOptions
from tests.made import labelled

API, WEB, CLI = [[True, True, False]] * 4, [[True, False]] * 3, [[False]] * 2


def pooled(*reports, label=None, **floors):
    named = [(f"{each.run_id}.json", each) for each in reports]
    return pool(named, GateOptions(**floors), label, f"pool-{reports[0].label}")


def runs(label="one", **more):
    rows = {"api": API, "web": WEB, "cli": CLI}
    return [labelled(label, catches, suite=name, **more) for name, catches in rows.items()]


def test_each_run_keeps_its_figures_and_the_whole_is_gated():
    parts = runs(noise=1)
    whole = pooled(*parts, min_recall=0.5)
    assert (whole.caught, whole.total, whole.false_positives, whole.verdict) == (11, 20, 9, "pass")
    for part in parts:
        line = whole.per_suite[part.suite]
        assert dict(line) == {name: getattr(part, name) for name in type(line).model_fields}
    assert pooled(*parts, min_recall=0.6).verdict == "fail"
    assert "caught 11 of 20 planted bugs in 3 suites" in (text := "\n".join(map(str, scorecard(whole))))
    assert "By suite" in text and "| cli | 0 of 2 |" in RENDERERS["markdown"](whole)
    assert "By suite" in RENDERERS["html"](whole)


def test_pools_pair_up_in_whatever_order_and_steps_they_were_made():
    (api, web, cli), (api2, web2, cli2) = runs("one"), runs("two")
    one, two = pooled(api, web, cli), pooled(pooled(web2, cli2), api2)
    assert one.suite == two.suite and one.per_suite == two.per_suite
    result = compare(one, two, 0.1, False)
    assert (result.plants, result.newly_missed, result.newly_caught) == (20, (), ())
    assert [row.rank for row in rank([one, two], 0.1).reviewers] == [1, 1]
    assert compare(one, pooled(api2, web2), 0.1, False).shared_plants == api.total + web.total
    with pytest.raises(CalibrationError, match="Pool the same suites"):
        rank([one, pooled(api2, web2)], 0.1)


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"label": "two"}, "not of one reviewer"),
        ({"label": None, "review_cmd": "other"}, "not of one reviewer"),
        ({"repeats": 3}, "--repeats"),
        ({"tests_visible": False}, "--hide-tests"),
        ({"min_severity": "high"}, "min-severity"),
    ],
)
def test_unlike_runs_are_refused(change, phrase):
    api, web, _ = runs()
    with pytest.raises(CalibrationError, match=phrase):
        pooled(api, web.model_copy(update=change))


def test_a_label_vouches_for_one_reviewer():
    api, web, _ = runs(None)
    edited = [api.model_copy(update={"reviewer_id": "a"}), web.model_copy(update={"reviewer_id": "b"})]
    with pytest.raises(CalibrationError, match="name it with --label"):
        pooled(*edited)
    assert pooled(*edited, label="ours").label == "ours"


def test_no_bug_counts_twice():
    api, web, _ = runs()

    def past(report):
        plants = [
            report.plants[0].model_copy(update={"fixed_by": "f1", "source": "history"}),
            *report.plants[1:],
        ]
        return report.model_copy(update={"plants": tuple(plants)})

    for overlapping in ([api, api], [pooled(api, web), web], [past(api), past(web)]):
        with pytest.raises(CalibrationError, match="would count twice"):
            pooled(*overlapping)


def test_held_out_answers_stay_marked():
    api, web, _ = runs()
    assert (
        pooled(api.model_copy(update={"part": "tune"}), web.model_copy(update={"part": "holdout"})).part
        == "holdout"
    )
