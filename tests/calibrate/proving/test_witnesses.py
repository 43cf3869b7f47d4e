"""`--witness-cmd`, on real test runs."""

import sys

import pytest

from tests.project import AFTER, BEFORE, PLANTS

PYTEST = f"{sys.executable} -m pytest -q"
SCRIPT = f"{sys.executable} check.py"
TESTS = """
import shop

def test_label():
    assert shop.label("ann") == "Ann"

def test_adult():
    assert shop.is_adult(18)

def test_total():
    assert shop.total(1, 0) == 1
"""


@pytest.fixture(autouse=True)
def bare_pytest(monkeypatch):
    """The plugins of this test run are no part of the sample projects, and slow every start."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def plan(project, command, *args, plants=PLANTS, **where):
    authored = ["--plants-file", project.outside(plants)] if plants else []
    return project.cli("plan", "--json", "--witness-cmd", command, *authored, *args, **where)


def witnesses(result):
    assert result.code == 0, result.err
    return [plant["witnessedBy"] for plant in result.json["cases"][0]["plants"]]


def test_no_bytecode_is_shared_and_a_survivor_is_not_called_equivalent(shop):
    log = shop.home / "log"
    conftest = (
        "import shop\n"
        "def pytest_runtest_logreport(report):\n"
        f"    open({str(log)!r}, 'a').write(f'{{shop.total(2, 1)}} {{shop.is_adult(18)}}\\n')\n"
    )
    # Both plants keep the file's size, and follow each other within a second.
    plants = [{**PLANTS[0], "mutated": "    if age >= 19:"}, PLANTS[1]]
    shop.commit({"tests/test_shop.py": TESTS, "tests/conftest.py": conftest})
    result = plan(shop, PYTEST, "--witness-jobs", "1", plants=plants)
    assert witnesses(result) == ["tests/test_shop.py::test_adult", None]
    assert result.json["exclusions"] == []
    states = set(log.read_text().splitlines())
    assert states == {"3 True", "3 False", "1 True"}


def test_unreached_tests_are_not_run_on_a_mutant(shop):
    log = shop.home / "log"
    shop.commit({"tests/test_shop.py": f"def test_other():\n    open({str(log)!r}, 'a').write('x')\n{TESTS}"})
    assert witnesses(plan(shop, PYTEST))[0] == "tests/test_shop.py::test_adult"
    assert log.read_text() == "x"


def test_witnessed_plants_are_preferred_and_survivors_fill_up(project):
    project.commit({"shop.py": BEFORE, "check.py": "import shop\nassert shop.label(None) == 'nobody'\n"})
    project.commit({"shop.py": AFTER})
    for seed in (0, 1):
        [plant] = plan(project, SCRIPT, "--plants", "1", "--seed", seed, plants=None).json["cases"][0][
            "plants"
        ]
        assert (plant["function"], plant["proof"]) == ("label", "witnessed")
    report = project.run([], "--witness-cmd", SCRIPT, plants=None).json
    assert (
        report["perProof"]["witnessed"]["total"] == 1 < report["total"] and report["equivalentExcluded"] == 0
    )
    assert len(witnesses(plan(project, SCRIPT, "--require-proof", "witnessed", plants=None))) == 1


@pytest.mark.parametrize("command", [PYTEST, SCRIPT])
def test_the_copy_is_tested_and_not_an_installed_package(project, command):
    tests = TESTS.replace("import shop", "from store import shop")
    project.commit({"src/store/__init__.py": "", "src/store/shop.py": AFTER, "tests/test_shop.py": tests})
    project.commit({"check.py": "from store import shop\nassert shop.is_adult(18)\n"})
    plants = [{**PLANTS[0], "file": "src/store/shop.py"}]
    assert witnesses(plan(project, command, plants=plants, env={"PYTHONPATH": str(project.root / "src")}))[0]

    pinned = f"import sys\nsys.path.insert(0, {str(project.root / 'src')!r})\n"
    project.commit({"tests/conftest.py": pinned, "check.py": None})
    command = command.replace("check.py", project.outside(f"{pinned}from store import shop\n", ".py"))
    assert plan(project, command, plants=plants).refused("setup-failed", "--setup-cmd")


def test_the_unplanted_run_goes_first_and_shows_the_way_out(shop):
    files = {
        ".gitignore": "_version.py\n",
        ".gitattributes": "tests export-ignore\n",
        "_version.py": "V = 1\n",
    }
    shop.commit({**files, "tests/test_shop.py": f"import _version\n{TESTS}"})
    assert plan(shop, PYTEST).refused("setup-failed", "_version", "--copy", "submodules")
    assert witnesses(plan(shop, PYTEST, "--copy", "_version.py", plants=PLANTS[:1]))[0]


@pytest.mark.parametrize(
    ("command", "body", "ending"),
    [
        (SCRIPT, "__import__('time').sleep(0.1)", "timed out"),
        (PYTEST, "age = [age, b'x' * 10_000_000]; __import__('time').sleep(0.005)", "ran out of memory"),
    ],
)
def test_a_mutant_that_never_ends_has_an_outcome_of_its_own(shop, command, body, ending):
    shop.commit({"tests/test_shop.py": TESTS, "check.py": "import shop\nshop.is_adult(1)\n"})
    plant = {**PLANTS[0], "mutated": f"    while True: {body}\n    if age:"}
    assert witnesses(plan(shop, command, "--witness-memory", "300", plants=[plant]))[0].endswith(ending)


def test_a_missing_command_or_no_tests_is_no_proof(shop):
    assert plan(shop, "no-such-runner").refused("setup-failed", "could not start")
    assert plan(shop, PYTEST).refused("setup-failed", "ran no test")
    assert plan(shop, "true").refused("setup-failed", "another copy, or nothing")


def test_a_test_that_fails_every_other_run_is_no_proof(shop):
    counter = shop.home / "counter"
    flaky = (
        "import os, shop\n"
        "def test_flaky():\n"
        "    shop.total(1, 0)\n"
        f"    with open({str(counter)!r}, 'a') as counter:\n"
        "        counter.write('x')\n"
        "    assert os.path.getsize(counter.name) % 2\n"
    )
    shop.commit({"tests/test_flaky.py": flaky, "check.py": f"{flaky}test_flaky()\n"})
    assert witnesses(plan(shop, PYTEST, plants=PLANTS[1:])) == [None]
    counter.unlink()
    assert plan(shop, SCRIPT, plants=PLANTS[1:]).refused("setup-failed", "flaky")


def test_a_test_that_needs_its_neighbour_is_no_proof(shop):
    tests = (
        "import shop\nseen = []\ndef test_a():\n    seen.append(1)\ndef test_b():\n    shop.total(1, "
        "0)\n    assert seen\n"
    )
    shop.commit({"tests/test_order.py": tests})
    assert witnesses(plan(shop, PYTEST, plants=PLANTS[1:])) == [None]


def test_parallel_pytest_is_run_in_one_process(shop):
    shop.commit({"tests/test_shop.py": TESTS})
    assert witnesses(plan(shop, f"{PYTEST} -p xdist -n 2", plants=PLANTS[:1])) == [
        "tests/test_shop.py::test_adult"
    ]


def test_a_shared_fixture_and_a_subtest_can_witness(shop):
    tests = (
        "import pytest, shop, unittest\n"
        "@pytest.fixture(scope='module')\ndef amount():\n    return shop.total(2, 1)\n"
        "def test_a(amount):\n    pass\ndef test_b(amount):\n    assert amount == 3\n"
        "class T(unittest.TestCase):\n"
        "    def test_c(self):\n        with self.subTest():\n            assert shop.is_adult(18)\n"
    )
    shop.commit({"test_shop.py": tests})
    assert witnesses(plan(shop, PYTEST)) == ["test_shop.py::T::test_c", "test_shop.py::test_b"]
