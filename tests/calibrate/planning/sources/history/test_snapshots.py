"""Many past bugs to a review, each proven where it is shown, and none paid for twice."""

import json
import signal
import sys
from pathlib import Path

import pytest

from tests.project import wait_for

NAMES = ("ant", "bee", "cat")


def function(name, bound=">"):
    return f"def {name}(n):\n    big = n {bound} 9\n    return big\n\n\n"


def source(*fixed, names=NAMES):
    return "".join(function(name, ">=" if name in fixed else ">") for name in names)


def case_for(name):
    return f"def test_{name}():\n    assert zoo.{name}(9)  # SECRET {name}\n\n\n"


@pytest.fixture
def zoo(project, monkeypatch):
    """Three bugs in a first commit that is too large to show, and then their fixes."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    project.log = Path(project.outside("", ".txt"))
    conftest = f"open({str(project.log)!r}, 'a').write('x')\n"
    project.commit({"zoo.py": source(), "conftest.py": conftest, "notes.txt": "note\n" * 700}, "Start")
    return project


def fix(project, *fixed, text=None, message=None):
    tests = "import zoo\n\n\n" + "".join(map(case_for, fixed))
    return project.commit(
        {"zoo.py": text or source(*fixed), "tests/test_zoo.py": tests}, message or f"Fix {fixed[-1]}"
    )


def fix_all(project):
    return [fix(project, *NAMES[: number + 1]) for number in range(len(NAMES))]


WITNESS = ("--witness-cmd", f"{sys.executable} -m pytest -q")


def plan(project, *args):
    result = project.cli("plan", "--source", "history", "--view", "snapshot", "--json", *args)
    assert result.code == 0, result.err
    return result.json


def shape(suite):
    return [(case["view"], [plant["function"] for plant in case["plants"]]) for case in suite["cases"]]


def reasons(suite):
    return {each["commit"]: each["reason"] for each in suite["dropped"]}


def test_one_review_holds_every_bug_and_no_part_of_any_fix(zoo):
    start, fixes = zoo.git("rev-parse", "HEAD"), fix_all(zoo)
    suite = plan(zoo, *WITNESS)
    [case] = suite["cases"]
    assert (case["commit"], case["view"], case["added"]) == (
        start,
        "snapshot",
        [{"file": "zoo.py", "first": 1, "last": 15}],
    )
    assert [(p["fixedBy"], p["line"], p["proof"]) for p in case["plants"]] == [
        (commit, line, "witnessed") for commit, line in zip(fixes, (2, 7, 12), strict=True)
    ]
    everything = (
        "git cat-file --batch-all-objects --batch; find . -type f | xargs cat; git diff --summary main"
    )
    seen = zoo.look(everything, "--suite", zoo.outside(suite), plants=None)
    assert "create mode 100644 zoo.py" in seen
    assert not any(part in seen for part in ("SECRET", ">= 9", *fixes))

    runs = zoo.log.read_text()
    assert plan(zoo, *WITNESS) == suite and zoo.log.read_text() == runs
    with_dog = source(*NAMES, names=(*NAMES, "dog"))
    zoo.commit({"zoo.py": with_dog}, "Add a dog")
    fix(zoo, *NAMES, "dog", text=source(*NAMES, "dog", names=(*NAMES, "dog")))
    assert shape(plan(zoo, *WITNESS)) == [("snapshot", list(NAMES)), ("snapshot", ["dog"])]
    assert len(zoo.log.read_text()) - len(runs) == 5  # Three runs at the fix, and two in its snapshot.


def test_a_bug_that_was_none_yet_is_not_in_the_snapshot(zoo):
    """`bee` stands unchanged from the start, but only fails once `limit` has changed."""
    bee = "def bee(n):\n    big = n > limit()\n    return big\n\n\ndef limit():\n    return {}\n"
    zoo.commit({"zoo.py": function("ant") + bee.format(8)}, "Rewrite")
    fix(zoo, "ant", text=function("ant", ">=") + bee.format(8))
    later = zoo.commit({"zoo.py": function("ant", ">=") + bee.format(9)}, "Raise the limit")
    fix(zoo, "ant", "bee", text=function("ant", ">=") + bee.format(9).replace("> limit", ">= limit"))
    suite = plan(zoo, *WITNESS)
    assert shape(suite) == [("snapshot", ["ant"]), ("snapshot", ["bee"])]
    assert suite["cases"][1]["commit"] == later


def test_a_test_that_also_needs_another_fix_proves_nothing_there(zoo):
    fix(zoo, "ant")
    test = "import zoo\n\n\ndef test_both():\n    assert zoo.ant(9) and zoo.bee(9)\n"
    zoo.commit({"zoo.py": source("ant", "bee"), "tests/test_both.py": test}, "Fix bee")
    assert shape(plan(zoo, *WITNESS)) == [("snapshot", ["ant"]), ("snapshot", ["bee"])]
    assert shape(plan(zoo)) == [("snapshot", ["ant", "bee"])]


def test_an_interrupted_plan_goes_on_where_it_stopped(zoo):
    fix_all(zoo)
    with zoo.start("plan", "--source", "history", *WITNESS, "--witness-jobs", "1") as process:
        wait_for(lambda: len(zoo.log.read_text()) >= 5)
        process.send_signal(signal.SIGKILL)
    zoo.log.write_text("")
    assert shape(plan(zoo, *WITNESS, "--witness-jobs", "1")) == [("snapshot", list(NAMES))]
    assert len(zoo.log.read_text()) <= 15 - 3


def test_a_proof_is_not_trusted_once_its_command_has_changed(zoo):
    fix(zoo, "ant")
    script = Path(zoo.outside("import zoo\nassert zoo.ant(9)\n", ".py"))
    args = ("plan", "--source", "history", "--json", "--witness-cmd", f"{sys.executable} {script}")
    assert zoo.cli(*args).code == 0
    script.write_text("import zoo\n")
    assert zoo.cli(*args).refused("no-plants", "pass before the fix")


def test_a_damaged_cache_is_made_again(zoo):
    fix(zoo, "ant")
    first = plan(zoo)
    (zoo.root / ".git/review-calibration/history.sqlite").write_text("not a database" * 100)
    assert plan(zoo) == first


def test_the_bounds_of_a_case(zoo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-01T12:00:00Z")
    fix(zoo, "ant")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-02T00:00:00Z")
    fix(zoo, "ant", "bee")
    fix(zoo, *NAMES)
    assert shape(plan(zoo, "--plants", "2")) == [("snapshot", ["ant", "bee"]), ("snapshot", ["cat"])]
    assert shape(plan(zoo, "--since", "2024-03-02")) == [("snapshot", ["bee", "cat"])]
    assert zoo.cli("plan", "--source", "history", "--since", "March", "--json").refused("usage", "--since")
    assert zoo.cli("plan", "--since", "2024-03-02", "--json").refused("usage", "--source history")


def test_a_long_file_shows_the_class_and_a_long_function_only_itself(zoo):
    def classes(bound):
        method = "    def {}(self, n):\n        return n {} 9\n\n"
        long = "def long(n):\n" + "    n += 0\n" * 40 + f"    return n {bound[1]} 9\n"
        second = method.format("b", bound[0]) + method.format("c", "<")
        return f"class A:\n{method.format('a', '<') * 9}class B:\n{second}{long}"

    zoo.commit({"zoo.py": classes(">>"), "notes.txt": None})
    fix(zoo, "ant", text=classes((">=", ">")))
    fix(zoo, "ant", "bee", text=classes((">=", ">=")))
    cases = plan(zoo, "--case-lines", "30")["cases"]
    assert sorted((case["view"], [(a["first"], a["last"]) for a in case["added"]]) for case in cases) == [
        ("function", [(36, 77)]),
        ("snapshot", [(29, 34)]),
    ]


def test_a_pull_request_is_one_fix_and_its_test_may_be_data(zoo):
    reader = (
        "import json, zoo\n\ndef test_cases():\n    for name in json.load(open('spec/big.json')):\n"
        "        assert getattr(zoo, name)(9)\n"
    )
    zoo.commit({"tests/test_data.py": reader, "spec/big.json": "[]"}, "Test from data")
    zoo.git("checkout", "-qb", "topic")
    zoo.commit({"spec/big.json": json.dumps(["ant"])}, "Show the trouble")
    zoo.commit({"zoo.py": source("ant")}, "Count nine as big")
    zoo.git("checkout", "-q", "trunk")
    zoo.git("merge", "-q", "--no-ff", "topic", "-m", "Merge pull request #1 from a/topic\n\nFix the ant")
    [case] = plan(zoo, *WITNESS)["cases"]
    [plant] = case["plants"]
    assert (plant["fixedBy"], plant["witnessedBy"]) == (
        zoo.git("rev-parse", "HEAD"),
        "tests/test_data.py::test_cases",
    )
    assert "spec/big.json" in case["hidden"]


def test_what_is_no_bug_is_dropped(zoo, monkeypatch):
    kept = fix(zoo, "ant")
    reflowed = source("ant").replace("n > 9", "(\n        n > 9\n    )")
    formatting = fix(zoo, "ant", "bee", text=reflowed, message="Fix the style")
    undone = fix(zoo, "ant", "cat", text=reflowed.replace("return big", "return not big", 1))
    zoo.git("revert", "--no-edit", "HEAD")
    helper = reflowed.replace("n >= 9", "eel(n)") + function("eel")
    feature = fix(zoo, "ant", "eel", text=helper)
    monkeypatch.setenv("GIT_AUTHOR_NAME", "dependabot[bot]")
    bot = fix(zoo, "bee", text=helper.replace("return big", "return 1"))
    suite = plan(zoo)
    assert [plant["fixedBy"] for case in suite["cases"] for plant in case["plants"]] == [kept]
    for commit, words in {
        formatting: "formatting",
        undone: "reverted",
        feature: "new name",
        bot: "bot",
    }.items():
        assert words in reasons(suite)[commit]
