"""The pytest runner, on real test runs: the project's plugins and Python, and forks of a warm process."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from functools import partial

import pytest

from calibrate.errors import CalibrationError
from calibrate.pipeline.context import Context
from calibrate.proving.checkout_pool import CANARY, CheckoutPool
from calibrate.proving.runners import runner_for
from calibrate.proving.runners.runner import Request
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from tests.project import has_ended, wait_for

PYTEST = [sys.executable, "-m", "pytest"]
SHOP = "def price():\n    return 1\n"
MUTANT = {"shop.py": SHOP.replace("1", "2").encode()}
TESTS = """
import os

def test_price():
    with open(os.environ["PARENTS"], "a") as log:
        print(os.getppid(), file=log)
    import shop
    assert shop.price() == 1
"""
TWO_TESTS = "import shop\ndef test_a():\n    shop.price()\ndef test_b():\n    shop.price()\n"
RERUNS = """
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item, nextitem):
    for _ in range(3):
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
        if all(report.passed for report in reports):
            break
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    return True
"""
forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


class Runs(ExitStack):
    def __init__(self, project):
        super().__init__()
        self.project, self.listener = project, Listener()

    def of(self, files, argv=PYTEST):
        """Commits a project, and gives the function that runs its tests."""
        self.project.commit({"shop.py": SHOP, "test_shop.py": TESTS, **files})
        context = Context.open(self.project.root, Options(), self.listener)
        self.pool = self.enter_context(CheckoutPool(context.proof, context.changes["HEAD"], reuse=True))
        return partial(runner_for(argv).run, self.pool)

    @property
    def servers(self):
        """For each run of the test, the process that it was forked from; None for a cold start."""
        parents = map(int, (self.project.home / "parents").read_text().split())
        return [None if parent == os.getpid() else parent for parent in parents]


@pytest.fixture
def runs(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PARENTS", str(project.home / "parents"))
    with Runs(project) as stack:
        yield stack


def doing(code):
    return {"shop.py": f"import os, subprocess, time\ndef price():\n    {code}\n    return 1\n".encode()}


@forks
def test_forks_see_each_version_and_keep_the_limits(runs):
    run, orphan = runs.of({}), runs.project.home / "orphan"
    assert run({}, Request()).passed == ["test_shop.py::test_price"]
    failed = run(MUTANT, Request())
    assert (
        failed.failures[0].summary == "AssertionError: assert 2 == 1"
        and b"1 failed" in failed.finished.stdout
    )
    leaves = f"print(subprocess.Popen(['sleep', '100'], start_new_session=True).pid, file=open({str(orphan)!r}, 'w'))"
    died = run(doing(f"{leaves}; os.kill(os.getpid(), 9)"), Request())
    assert (died.finished.code, died.built) == (-9, True)
    wait_for(lambda: has_ended(int(orphan.read_text())))
    assert run(doing("time.sleep(100)"), Request(), 0.2).finished.ending == "timed-out"
    assert run({}, Request()).all_passed
    [server] = set(runs.servers)
    assert server and not has_ended(server)
    runs.close()
    assert has_ended(server)


@forks
def test_new_settings_a_new_commit_and_a_lost_server_get_a_new_start(runs):
    run = runs.of({"pytest.ini": "[pytest]\n"})
    assert run({}, Request()).all_passed
    unwanted = "[pytest]\naddopts = -k nothing\n"
    assert run({"pytest.ini": unwanted.encode()}, Request()).found_none
    runs.project.commit({"pytest.ini": unwanted})
    runs.pool.move_to(Context.open(runs.project.root, Options(), Listener()).changes["HEAD"])
    assert run({}, Request()).found_none

    run = runs.of({"pytest.ini": None})
    assert run({}, Request()).all_passed
    assert run(
        doing(f"os.getppid() == {runs.servers[-1]} and os.kill(os.getppid(), 9)"), Request()
    ).all_passed
    assert runs.servers[-2] and runs.servers[-1] is None


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "[pytest]\naddopts = -p shop\n"},
        {
            "../site/sitecustomize.py": "import builtins, runpy\nbuiltins.price = runpy.run_path('shop.py')['price']",
            "test_shop.py": TESTS.replace("shop.price", "price"),
        },
    ],
    ids=["a plugin", "loaded with Python"],
)
def test_code_that_loads_before_the_fork_makes_starts_cold(runs, files, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(runs.project.home / "site"))
    run = runs.of(files)
    assert run({}, Request()).all_passed and run(MUTANT, Request()).failures
    assert runs.servers == [None, None]


def test_a_script_before_pytest_runs_each_time(runs):
    script = runs.project.home / "pytest"
    script.write_text(f'#!/bin/sh\ncp shop.py built.py\nexec {" ".join(PYTEST)} "$@"\n')
    script.chmod(0o755)
    run = runs.of({"test_shop.py": TESTS.replace("import shop", "import built as shop")}, [str(script)])
    assert run({}, Request()).all_passed
    assert runs.servers == [None]


def test_what_does_not_load_is_not_built(runs):
    run = runs.of({"conftest.py": "import early\n", "early.py": ""})
    assert run({}, Request()).built
    assert not run({"early.py": CANARY}, Request()).built
    assert not run({"shop.py": CANARY}, Request()).built


def test_a_plugin_that_tries_tests_again_keeps_working(runs):
    tests = (
        "import itertools, shop\ntries = itertools.count()\n"
        "def test_a():\n    assert next(tries) >= 2 * shop.price()\n"
    )
    run = runs.of({"conftest.py": RERUNS, "test_shop.py": tests})
    original = run({}, Request())
    assert (original.passed, original.failures) == (["test_shop.py::test_a"], [])
    # The fifth try passes, which is within the run that confirms.
    assert run(MUTANT, Request(stop=True, confirm=True)).failures[0].flaky
    assert (
        not run({"shop.py": SHOP.replace("1", "3").encode()}, Request(stop=True, confirm=True))
        .failures[0]
        .flaky
    )


def test_without_coverage_the_cost_is_told(runs):
    results = runs.of({"coverage.py": "raise ImportError"})({}, Request(cover=["shop.py"]))
    assert results.all_passed and not results.lines
    assert "each plant runs the whole suite" in runs.listener.warnings[0]


@pytest.mark.parametrize("name", [sys.executable, "python3.9", "python3.14"], ids=["ours", "3.9", "3.14"])
def test_a_line_is_credited_to_every_test_that_reaches_it(runs, name, monkeypatch):
    if name == "python3.14":
        monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))  # Our pytest runs there too.
    python = shutil.which(name)
    if not python or subprocess.run([python, "-c", "import pytest"], capture_output=True).returncode:
        pytest.skip(f"no {name} with pytest")
    results = runs.of({"test_shop.py": TWO_TESTS}, [python, "-m", "pytest"])({}, Request(cover=["shop.py"]))
    assert results.all_passed
    if name == "python3.9" and not results.lines:
        assert "each plant runs the whole suite" in runs.listener.warnings[0]
    else:
        assert (sorted(results.lines["shop.py"][2]), runs.listener.warnings) == ([0, 1], [])


def test_a_command_may_set_the_import_path(runs):
    files = {"deps/tax.py": "", "shop.py": f"import tax\n{SHOP}"}
    run = runs.of(files, ["env", "PYTHONPATH=deps", *PYTEST])
    assert run({}, Request()).passed == ["test_shop.py::test_price"]


def test_a_command_that_drops_the_import_path_is_told_so(runs):
    with pytest.raises(CalibrationError, match="keeps PYTHONPATH from it"):
        runs.of({}, [sys.executable, "-I", "-m", "pytest"])({}, Request())
