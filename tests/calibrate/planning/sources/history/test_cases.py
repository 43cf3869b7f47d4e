"""Plants from the repository's history."""

import sys

import pytest

from tests.project import AFTER, BEFORE, PLANTS, fix_for

PYTEST = f"{sys.executable} -m pytest -q"
EVERYTHING = "git cat-file --batch-all-objects --batch; git log --all; find . -type f | xargs cat"
BUGGY = AFTER.replace("age >= 18", "age > 18")
FIXED = AFTER.replace("    if age >= 18:", "    # SECRET: eighteen counts.\n    if age >= 18:")
TEST = "import shop\n\ndef test_secret_boundary():\n    assert shop.is_adult(18)\n"


@pytest.fixture(autouse=True)
def bare_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def fix(project, source=FIXED, test=TEST, name="test_shop"):
    files = {"shop.py": source, f"tests/{name}.py": test, "CHANGES": f"SECRET {name}"}
    return project.commit(files, "Fix the SECRET boundary")


def history(project, *args):
    suite = project.outside("")
    result = project.cli("plan", "--source", "history", "--json", "--out", suite, *args)
    assert result.code == 0, result.err
    return result.json, suite


def assert_no_part_of_the_fix(project, suite):
    seen = project.look(EVERYTHING, "--suite", suite, plants=None)
    assert "age > 18" in seen
    for part in ("SECRET", "secret_boundary", "age >= 18", project.git("rev-parse", "HEAD")):
        assert part not in seen


def test_a_bug_is_shown_as_the_commit_that_wrote_it(project):
    project.commit({"shop.py": BEFORE})
    origin = project.commit({"shop.py": BUGGY}, "Add prices")
    project.commit({"shop.py": "# A new first line.\n" + BUGGY})
    fixed_by = fix(project, "# A new first line.\n" + FIXED)
    suite, path = history(project, "--witness-cmd", PYTEST)
    [case] = suite["cases"]
    [plant] = case["plants"]
    assert (case["commit"], case["added"], suite["commitsSeen"], len(suite["dropped"])) == (origin, [], 4, 3)
    assert (plant["line"], plant["category"], plant["proof"], plant["fixedBy"]) == (
        7,
        "off-by-one",
        "witnessed",
        fixed_by,
    )
    assert all(part in plant["defect"] for part in ("SECRET boundary", "is_adult", "test_secret_boundary"))
    assert (plant["original"].strip().split("\n")[-1].strip(), case["view"]) == (
        "if age >= 18:",
        "introducing",
    )
    assert_no_part_of_the_fix(project, path)
    report = project.run([fix_for(PLANTS[0])], "--suite", path, "--baseline", plants=None).json
    assert (report["perSource"]["history"]["recall"], report["baselineReviews"]) == (1, [])


def test_a_snapshot_shows_a_function_with_its_file_as_new_code(project):
    project.commit({"shop.py": BUGGY.replace("return False", "return 0")})
    project.commit({"shop.py": BUGGY}, "Return a boolean")
    fix(project)
    suite, path = history(project, "--view", "snapshot")
    assert (suite["cases"][0]["plants"][0]["proof"], suite["cases"][0]["view"]) == ("unproven", "snapshot")
    seen = project.look("git log --format=%s; git diff -U0 {base} | tail -n +7", "--suite", path, plants=None)
    assert seen == "Add shop\nInitial commit\n" + "".join(f"+{line}\n" for line in BUGGY.splitlines())
    assert_no_part_of_the_fix(project, path)


def test_a_finding_at_any_hunk_locates_the_bug(project):
    project.commit({"shop.py": BUGGY.replace("price + tax", "price - tax")})
    fix(project)
    suite, path = history(project)
    assert suite["cases"][0]["plants"][0]["category"] == "off-by-one"
    assert [
        project.run([fix_for(plant)], "--suite", path, plants=None).json["recall"] for plant in PLANTS
    ] == [1, 1]


@pytest.mark.parametrize(
    "command", [PYTEST, f"{PYTEST.replace(' -m pytest -q', '')} -c 'import pytest; exit(pytest.main())'"]
)
def test_a_missing_name_or_a_test_that_always_passes_is_no_proof(project, command):
    project.commit({"shop.py": BUGGY})
    named = FIXED.replace(">= 18", ">= LIMIT") + "LIMIT = 18\n"
    fix(project, named, "import shop\n\ndef test_limit():\n    assert shop.is_adult(shop.LIMIT)\n")
    fix(
        project,
        named.replace("price + tax", "tax + price"),
        "def test_nothing():\n    assert 1\n",
        "test_more",
    )
    result = project.cli("plan", "--source", "history", "--json", "--witness-cmd", command)
    assert result.refused("no-plants", "want of a new name", "pass before the fix", "of 3 commits")


def test_a_test_and_changelog_that_came_before_the_fix_are_hidden(project):
    project.commit({"shop.py": BUGGY.replace("return False", "return 0")})
    project.commit({"shop.py": BUGGY, "tests/test_shop.py": f"# To do.\n{TEST}", "CHANGES": "SECRET"})
    fix(project)
    assert_no_part_of_the_fix(project, history(project, "--view", "snapshot")[1])


def test_nothing_but_its_hunks_may_have_mended_the_test(project):
    subtest = (
        "import shop, unittest\nclass T(unittest.TestCase):\n"
        "    def test_it(self):\n        with self.subTest():\n            assert 0\n"
    )
    project.commit({"shop.py": f"from math import floor as r\n{BUGGY}", "rates.json": "1"})
    fix(project, f"from math import ceil as r\n{AFTER}")
    project.commit({"shop.py": BUGGY})
    project.write({"rates.json": "2"})
    fix(project, name="test_rates")
    fix(project, FIXED.replace("price + tax", "tax + price"), subtest, "test_sub")
    result = project.cli("plan", "--source", "history", "--json", "--witness-cmd", PYTEST)
    assert result.refused("setup-failed", "test_it fails after the fix")
    result = project.cli("plan", "--source", "history", "--json", "--commits", "HEAD~4..HEAD~1")
    assert result.refused("no-plants", "what an import means", "changes data")


def test_a_forgotten_attribute_that_a_fixture_trips_over_is_a_bug(project):
    source = (
        "class Till:\n    def __init__(self):\n        self.open = True\n{}\n    def ring(self):\n     "
        "   return self.sales\n"
    )
    test = (
        "import pytest, shop\n@pytest.fixture\ndef rung():\n    return shop.Till().ring()\ndef "
        "test_ring(rung):\n    pass\n"
    )
    project.commit({"shop.py": source.format("")})
    fix(project, source.format("        self.sales = 0\n"), test)
    assert history(project, "--witness-cmd", PYTEST)[0]["cases"][0]["plants"][0]["proof"] == "witnessed"
