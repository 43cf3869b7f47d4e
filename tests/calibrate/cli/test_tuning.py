"""`split` and `misses`, on a real repository."""

import json
from pathlib import Path

import pytest

from calibrate.git.repository import Repository
from calibrate.planning.hunk_names import hunk_names
from calibrate.schema.suite import Case, Suite
from mutants.plant import Edit, Plant

PARTS = ("--tune", "../tune.json", "--holdout", "../holdout.json")


def slip(file, function, **more):
    lines = {"original": "    return n >= 1", "mutated": "    return n > 1"}
    told = {"category": "off-by-one", "operator": "test", "defect": f"`{function}` turns away 1."}
    return Plant(id=function, file=file, line=2, function=function, **lines, **told, **more)


@pytest.fixture
def suite(project):
    project.commit({"README": "Shop\n"})
    cases = [
        Case(
            commit=project.commit({f"{name}.py": f"def {name}(n):\n    return n >= 1\n"}),
            plants=[slip(f"{name}.py", name)],
        )
        for name in ("apples", "pears")
    ]
    return project.outside(Suite(cases=cases).model_dump_json())


def test_from_a_split_to_a_brief(project, suite):
    made = project.cli("split", suite, *PARTS, "--json").json
    assert made["tune"]["perCategory"] == made["holdout"]["perCategory"] == {"off-by-one": 1}
    tuned, held = (
        json.loads((project.home / name).read_text())["cases"][0]["plants"][0]["id"]
        for name in ("tune.json", "holdout.json")
    )
    for label, path in (("tune", "../tune.json"), ("holdout", "../holdout.json"), ("whole", suite)):
        run = project.run([], "--suite", path, "--label", label, plants=None)
        assert run.code == 2
        assert label == "whole" or (run.json["part"], run.json["suite"]) == (label, made[label]["suite"])

    assert project.cli("misses", "tune", "--out", "../brief.md").out == ""
    text = (project.home / "brief.md").read_text()
    assert text.startswith("# Misses of tune") and f"def {tuned}(n):" in text
    project.cli("misses", "holdout", "--json", "--out", "../brief.md").refused("usage", "--force")
    assert (project.home / "brief.md").read_text() == text
    assert held in project.cli("misses", "holdout", "--force").out
    whole = project.cli("misses", "whole", "--json")
    assert whole.json["withheld"] == 1 and tuned in whole.out and held not in whole.out
    project.cli("misses", "whole", "--json", "--out", suite).refused("usage", "is an input")

    (stored,) = project.root.glob(".git/review-calibration/splits/*.json")
    stored.write_text("{")
    project.cli("misses", "whole", "--json").refused("bad-input", stored.name)


def test_a_split_that_fails_changes_no_file(project, suite):
    before, tune = Path(suite).read_bytes(), project.home / "tune.json"
    tune.write_text("earlier")
    for args, why in (
        (("--tune", suite, "--holdout", "../holdout.json"), "is an input"),
        (("--tune", tune, "--holdout", tune), "two outputs"),
        ((*PARTS, "--share", "50"), "between 0 and 1"),
    ):
        project.cli("split", suite, *args, "--json").refused("usage", why)
    # Both parts are written by the time that the store turns out to be no folder.
    assert project.cli("split", suite, *PARTS, "--store", project.outside("a file")).code == 1
    assert (Path(suite).read_bytes(), tune.read_text()) == (before, "earlier")
    assert not (project.home / "holdout.json").exists()


def test_further_hunks_are_named_from_the_repository(project):
    commit = project.commit(
        {"a.py": "def f(n):\n    return n > 1\n\n\nclass A:\n    def g(self):\n        pass\n"}
    )
    also = [Edit(file=file, line=7, original="", mutated="        pass") for file in ("a.py", "gone.py")]
    suite = Suite(cases=[Case(commit=commit, plants=[slip("a.py", "f", source="history", also=also)])])
    assert hunk_names(suite, Repository.find(project.root)) == ({(commit, "a.py", 7): "A.g"}, 1)
    assert hunk_names(suite, None) == ({}, 2)


def held_and_tuned(project, suite):
    project.cli("split", suite, *PARTS)
    parts = (json.loads((project.home / name).read_text()) for name in ("holdout.json", "tune.json"))
    return [part["cases"][0]["plants"][0]["id"] for part in parts]


def test_no_page_or_log_quotes_a_held_out_bug(project, suite):
    held, tuned = held_and_tuned(project, suite)
    remarks = [{"file": f"{held}.py", "line": 2, "message": "It should be `return n >= 1`."}]
    pages = [project.home / name for name in ("page.md", "page.html")]
    reports = [word for page in pages for word in ("--report", page)]

    def shown(*args):
        return [project.cli(*args, *reports).out, *(page.read_text() for page in pages)]

    for label, findings in (("blind", []), ("mute", []), ("keen", remarks * 2)):
        run = ("run", "--suite", suite, "--judge", "offline", "--review-cmd", project.saying(findings))
        assert all(tuned in text and held not in text for text in shown(*run, "--label", label))
        assert f"id {tuned[:8]}" in pages[1].read_text() and f"id {held[:8]}" not in pages[1].read_text()
    for command in (("compare", "blind", "keen"), ("rank", "blind", "mute"), ("rescore", "keen")):
        assert not any(held in text for text in shown(*command))
    assert held in project.cli("runs", "show", "keen").out


def test_another_clone_learns_the_split_from_a_run_that_was_made_before_it(project, suite):
    project.run([], "--suite", suite, "--label", "whole", plants=None)
    held, tuned = held_and_tuned(project, suite)
    record, clone = project.home / "record.git", project.home / "clone"
    project.git("init", "-q", "--bare", str(record))
    project.git("clone", "-q", ".", str(clone))
    assert project.cli("runs", "push", "--record", record).code == 0
    project.cli("runs", "sync", "--record", record, cwd=clone)
    brief = project.cli("misses", "whole", cwd=clone).out
    assert tuned in brief and held not in brief
