"""Which past fixes are bugs, and what is said of them."""

import sys

import pytest

from calibrate.history.description import _FAULTS
from mutants.catalogue import DEFINITIONS
from tests.model_server import ModelServer, Reply

MEAN = "def mean(values):\n    count = len(values)\n    return sum(values) / count\n"
GUARDED = MEAN.replace("    return sum", "    if not count:\n        return 0\n    return sum")
LABEL = {"kind": "bug", "category": "control-flow", "defect": "`mean` divides by zero for an empty list."}


def test_every_category_can_be_put_in_a_sentence():
    assert list(_FAULTS) == list(DEFINITIONS)


def fixed(project, message="Fix the mean (#7)", before=MEAN, check="mean([]) == 0", news=None):
    project.commit({"stats.py": before, "CHANGES.md": "## 1.1\n### Added\n### Fixed\n"})
    test = f"from stats import mean\n\ndef test_mean():\n    assert {check}\n"
    changes = {"CHANGES.md": news} if news else {}
    project.commit({"stats.py": GUARDED, "tests/test_stats.py": test, **changes}, message)


def plan(project, *args, **options):
    return project.cli("plan", "--source", "history", "--json", *args, **options)


def plant_of(result):
    assert result.code == 0, result.err
    [case] = result.json["cases"]
    return case["plants"][0]


@pytest.fixture
def witness(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return "--witness-cmd", f"{sys.executable} -m pytest -q"


def test_a_crash_makes_a_bug_of_a_neutral_commit_and_its_defect_is_prose(project, witness):
    fixed(project, "Mean of nothing (#7)")
    assert plant_of(plan(project, *witness, "--categories", "unhandled-case"))["defect"] == (
        'In `mean`, one kind of input is not handled. Its fix says: "Mean of nothing". '
        "With the bug, `test_mean` fails (ZeroDivisionError: division by zero)."
    )


def test_a_new_result_needs_a_word_that_the_old_one_was_a_bug(project, witness):
    fixed(project, "Mean of nothing", MEAN.replace("/ count", "/ count if count else None"))
    assert plan(project, *witness).refused("no-plants", "nothing says that the old behaviour was a bug")


def test_the_changelog_tells_a_feature_from_a_bug(project):
    fixed(project, "Handle no values", news="## 1.1\n### Added\n- A mean of nothing.\n### Fixed\n")
    assert plan(project).refused("no-plants", "its changelog calls it a feature")
    project.write({"CHANGES.md": "## 1.1\n### Added\n### Fixed\n- A mean of nothing.\n"})
    project.git("commit", "--all", "--amend", "--no-edit")
    assert plant_of(plan(project))["category"] == "unhandled-case"


def test_filling_in_a_stub_is_a_feature(project):
    fixed(project, before=GUARDED.replace("return 0", "raise NotImplementedError"))
    assert plan(project).refused("no-plants", "adds a missing feature")


def test_the_planter_is_asked_once_and_sees_the_evidence_as_data(project):
    fixed(project)
    prompts = project.home / "prompts"
    planter = ("--planter-cmd", f"sh -c 'cat >> {prompts}; {project.saying(LABEL)}'")
    first, second = (plan(project, *planter, "--view", "snapshot") for _ in range(2))
    assert (plant_of(first)["category"], plant_of(first)["defect"]) == ("control-flow", LABEL["defect"])
    assert (plant_of(second), first.json["planter"]) == (plant_of(first), None)
    prompt = prompts.read_text()
    assert prompt.count("BEGIN MESSAGE") == 1
    assert all(part in prompt for part in (MEAN, "+    if not count:", "Fix the mean", *DEFINITIONS.values()))


@pytest.mark.parametrize(("kind", "reason"), [("feature", "missing feature"), ("unknowable", "no reader")])
def test_the_planter_drops_what_is_no_fair_bug(project, kind, reason):
    fixed(project)
    assert plan(project, "--planter-cmd", project.saying({"kind": kind})).refused("no-plants", reason)


def test_an_unusable_answer_leaves_the_rules_description_and_a_dead_planter_stops_the_plan(project):
    fixed(project)
    result = plan(project, "--planter-cmd", project.saying({**LABEL, "category": "odd"}))
    assert (plant_of(result)["category"], result.err.count("Labelling bugs: the planter gave no")) == (
        "unhandled-case",
        1,
    )
    with ModelServer(Reply("No entry.", status=401)) as server:
        assert plan(project, "--planter-base-url", server.openai_url).refused("setup-failed", "planter")
