"""A suite that a team keeps: extended, compared across its versions, and corrected by `triage bug`."""

import json
import re
from pathlib import Path

import pytest

from tests.project import AFTER, PLANTS, fix_for

BUGS = {
    "adult": ("def adult(age):\n    return age >= 18\n", ">=", ">"),
    "total": ("def total(price, tax):\n    return price + tax\n", "+", "-"),
    "either": ("def either(one, two):\n    return one or two\n", " or ", " and "),
}


def write_bugs(project, *names):
    files = {f"{name}.py": BUGS[name][0].replace(*BUGS[name][1:]) for name in names}
    return project.commit(files, f"Add {' and '.join(names)}")


def fix(project, name):
    files = {f"{name}.py": BUGS[name][0], f"tests/test_{name}.py": f"def test_{name}():\n    assert True\n"}
    return project.commit(files, f"Fix the wrong result of {name}")


def plan(project, *args):
    return project.cli("plan", "--json", *args)


def bugs(suite):
    return {plant["file"][:-3]: plant for case in suite["cases"] for plant in case["plants"]}


def run(project, suite, *finds):
    findings = [fix_for(bugs(suite)[name]) for name in finds]
    result = project.run(findings, "--suite", project.outside(suite), "--label", "ours", plants=None)
    return result.json["runId"]


@pytest.fixture
def kept(project):
    """A suite of one bug. Since then two more were fixed, one of them from the same change."""
    write_bugs(project, "adult", "total")
    fix(project, "adult")
    project.old = plan(project, "--source", "history").json
    fix(project, "total")
    write_bugs(project, "either")
    fix(project, "either")
    return project


def test_extending_keeps_ids_and_labels_and_adds_only_what_is_new(kept):
    bugs(kept.old)["adult"].update(id="from-an-old-release", severity="high")
    path = kept.outside(kept.old)
    new = plan(kept, "--extend", path, "--out", path).json
    assert bugs(new)["adult"] == bugs(kept.old)["adult"]
    assert [[plant["file"] for plant in case["plants"]] for case in new["cases"]] == [
        ["adult.py", "total.py"],
        ["either.py"],
    ]
    assert plan(kept, "--extend", path).json == new == json.loads(Path(path).read_text())
    assert plan(kept, "--extend", kept.outside({**new, "part": "tune"})).refused("usage", "whole suite")


@pytest.mark.parametrize("narrow", [("--last", 1), ("--categories", "security"), ("--source", "operator")])
def test_what_a_narrower_extension_passed_over_comes_with_the_next(kept, narrow):
    narrowed = plan(kept, "--extend", kept.outside(kept.old), *narrow).json
    whole = plan(kept, "--extend", kept.outside(narrowed)).json
    assert len({plant["fixedBy"] for case in whole["cases"] for plant in case["plants"]} - {None}) == 3


def test_a_fix_whose_tests_failed_is_tried_again_and_fails_no_later_plan(project):
    service = project.home / "service"
    tests = project.script(f"""
        import runpy
        assert Path({str(service)!r}).exists() or not Path("tests/test_total.py").exists()
        for name, args, right in (("adult", [18], True), ("total", [2, 1], 3)):
            if Path(f"tests/test_{{name}}.py").exists():
                assert runpy.run_path(f"{{name}}.py")[name](*args) == right
    """)
    write_bugs(project, "adult", "total")
    fix(project, "adult")
    fix(project, "total")
    args = ("--witness-cmd", tests, "--view", "snapshot")
    path = project.outside(old := plan(project, "--source", "history", *args).json)
    assert list(bugs(old)) == list(bugs(plan(project, "--extend", path, *args).json)) == ["adult"]
    service.touch()
    assert sorted(bugs(plan(project, "--extend", path, *args).json)) == ["adult", "total"]


def test_an_id_depends_on_the_bug_alone(kept):
    kept.commit({"adult.py": "import os\n\n\n" + BUGS["adult"][0]})
    views = [plan(kept, "--source", "history", "--view", view).json for view in ("pull-request", "snapshot")]
    assert {bugs(each)["adult"]["id"] for each in views} == {bugs(kept.old)["adult"]["id"]}


def test_a_healthy_change_that_turns_out_to_hold_a_bug_is_healthy_no_more(project):
    write_bugs(project, "adult")
    hidden = write_bugs(project, "total")
    fix(project, "adult")
    old = plan(project, "--source", "history").json
    old["cases"].append({"commit": hidden, "view": "healthy", "plants": []})
    fix(project, "total")
    new = plan(project, "--extend", project.outside(old)).json
    assert [case["view"] for case in new["cases"] if case["commit"] == hidden] == ["introducing"]


def test_generated_bugs_are_added_for_the_new_commits_alone(shop):
    old = plan(shop).json
    later = shop.commit({"more.py": AFTER})
    new = plan(shop, "--extend", shop.outside(old)).json
    assert (new["cases"][0], [case["commit"] for case in new["cases"][1:]]) == (old["cases"][0], [later])


def test_runs_of_two_versions_compare_and_trend_on_the_bugs_that_both_showed(kept):
    new = plan(kept, "--extend", kept.outside(kept.old)).json
    new["cases"].reverse()
    before, after = run(kept, kept.old, "adult"), run(kept, new, "total", "either")
    said = kept.cli("compare", before, after, "--json").json
    assert (said["sharedPlants"], said["oldRecall"], said["newRecall"]) == (1, 1, 0)
    assert [plant["file"] for plant in said["newlyMissed"]] == ["adult.py"]
    assert "the 1 bug that both showed alike, of 1 and 3" in said["summary"]
    assert said["new"]["reviewCount"] == 1

    page = kept.home / "trend.html"
    runs = {each["runId"]: each for each in kept.cli("runs", "list", "--json", "--report", page).json["runs"]}
    assert len({each["shared"]["since"] for each in runs.values()}) == 1
    assert [runs[each]["shared"]["recall"] for each in (before, after)] == [1, 0]
    assert runs[after]["caught"] == 2 and len(re.findall('class="trend"', page.read_text())) == 1


def test_a_plant_beside_other_plants_is_not_shown_alike(shop):
    runs = [shop.run([], plants=plants).json["runId"] for plants in (PLANTS, PLANTS[:1])]
    assert shop.cli("compare", *runs, "--json").refused("mismatch", "no bug alike")


def test_every_later_plan_and_run_obeys_a_decision_on_a_bug(kept):
    path = kept.outside(suite := plan(kept, "--source", "history").json)
    ids = {name: plant["id"][:8] for name, plant in bugs(suite).items()}

    def triage(*args):
        return kept.cli("triage", "bug", *args, "--suite", path, "--json")

    assert triage(ids["either"], "--drop").code == 0
    assert triage(ids["adult"], "--severity", "low", "--note", "Nobody is 18").code == 0
    assert triage(ids["adult"], "--category", "security").code == 0
    assert triage(ids["adult"]).refused("usage", "--drop")
    assert triage(ids["adult"], "--category", "securty").refused("usage", "Did you mean")
    assert triage("zz", "--drop").refused("usage", "No bug has the id")

    bugs(suite)["either"]["id"] = "from-an-old-release"
    for later in (["--source", "history", "--view", "snapshot"], ["--extend", kept.outside(suite)]):
        found = bugs(plan(kept, *later).json)
        assert sorted(found) == ["adult", "total"]
        assert (found["adult"]["severity"], found["adult"]["category"]) == ("low", "security")
    report = kept.run([], "--suite", path, plants=None).json
    assert (report["total"], len(report["reviews"])) == (1, 1)
    assert kept.cli("triage", "list", "--json").json == {"findings": []}
