"""A pytest plugin that selects tests, records which lines they reach, and reports what failed.

It is copied beside a checkout and runs in the project's own Python, which may be older than ours and
lacks our packages: so it imports only pytest, the standard library and our copy of `inside`.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

with open(os.environ["_PROBE_REQUEST"], encoding="utf-8") as stream:
    REQUEST = json.load(stream)
WANTED = None if REQUEST["tests"] is None else set(REQUEST["tests"])
FUNCTIONS = {test.partition("[")[0] for test in WANTED or ()}
# By their last names, since a class may inherit a test from another.
NAMES = {name.rpartition("::")[2] for _, name in REQUEST["functions"] or ()}
FILES = None if REQUEST["files"] is None else [os.path.abspath(path) for path in REQUEST["files"]]
RESULT: dict[str, Any] = {
    "built": False,
    "seconds": {},
    "failures": [],
    "skipped": [],
    "lines": None,
    "modules": {},
}
CALL_PASSED: dict[str, bool] = {}
RAN_HERE: set[str] = set()
REPEATED: set[str] = set()


LINES = importlib.import_module("_calibration_inside.lines")
ROOT = os.getcwd()
CREDITED = [""]
TRACER = LINES.start_tracer(map(os.path.abspath, REQUEST["cover"])) if REQUEST["cover"] else None


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Generator[None, Any, None]:
    # pytest-cov would take the tracer, and its threshold would fail any run of a few tests.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        early_config.known_args_namespace.cov_source = []
        args.append("--no-cov")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    if hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist = 0, "no"
    config.option.maxfail = 1 if REQUEST["stop"] else 0
    config.option.stepwise = config.option.stepwise_skip = False
    config.option.tbstyle = "short" if REQUEST["cover"] else "no"
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: Any) -> None:
    if FILES is not None:
        # The command's own arguments stay, so that no test is added that it leaves out.
        args = session.config.args
        session.config.args = [arg for arg in args if _leads_to_a_file(arg.partition("::")[0])] or args
    elif WANTED is not None:
        files = sorted({test.partition("::")[0] for test in WANTED})
        session.config.args = [os.path.join(str(session.config.rootpath), path) for path in files]


def _leads_to_a_file(path: object) -> bool:
    folder = os.path.join(os.path.abspath(str(path)), "")
    return FILES is None or any(os.path.join(file, "").startswith(folder) for file in FILES)


def _is_ignored(path: object) -> bool | None:
    """None leaves it to the project's settings. Before pytest 8, a package is found by its `__init__.py`."""
    return None if os.path.basename(str(path)) == "__init__.py" or _leads_to_a_file(path) else True


if hasattr(pytest, "version_tuple"):

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(collection_path: object) -> bool | None:
        return _is_ignored(collection_path)

else:  # Before pytest 7.

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(path: object) -> bool | None:  # type: ignore[misc]
        return _is_ignored(path)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: Any, name: str, obj: object) -> list[Any] | None:
    """Skip a test function before its parameters are expanded, which is most of the cost of collecting."""
    unwanted = (
        WANTED is not None and not isinstance(obj, type) and f"{collector.nodeid}::{name}" not in FUNCTIONS
    )
    unwanted = unwanted or (bool(NAMES) and not isinstance(obj, type) and name not in NAMES)
    return [] if unwanted else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    unwanted = set(REQUEST["without"])
    if WANTED is not None:
        # An id that is not there may be new in each run, so all the cases of its function stand in for it.
        whole = {test.partition("[")[0] for test in WANTED - {item.nodeid for item in items}}
        items[:] = [item for item in items if item.nodeid in WANTED or item.nodeid.partition("[")[0] in whole]
    items[:] = [item for item in items if unwanted.isdisjoint([item.nodeid, item.nodeid.partition("[")[0]])]
    if FILES is not None:
        items[:] = [item for item in items if str(getattr(item, "path", None) or item.fspath) in FILES]
    if NAMES:  # unittest's classes are collected whole.
        items[:] = [item for item in items if item.name.partition("[")[0] in NAMES]


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        RESULT["failures"].append({"test": report.nodeid, "phase": "collect"})
    if report.skipped:
        RESULT["skipped"].append(report.nodeid)


def pytest_collection_finish() -> None:
    RESULT["built"] = not RESULT["failures"]
    _save()  # A test may end the process.


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    RAN_HERE.add(item.nodeid)
    report = (yield).get_result()
    if report.failed and call.excinfo:
        error = call.excinfo.value
        report.probed = {"error": call.excinfo.typename}
        with suppress(Exception):  # The mutant may have broken even that.
            report.probed["message"] = str(error)[:500]
        if isinstance(error, SyntaxError) and error.filename in REQUEST["replaced"]:
            report.probed["phase"] = "collect"  # The test is the first to import it.


def pytest_runtest_logreport(report: Any) -> None:
    """Only what is logged counts: a plugin that tries a test again holds the earlier failures back."""
    test = report.nodeid
    RESULT["seconds"][test] = RESULT["seconds"].get(test, 0.0) + report.duration
    if report.skipped and not hasattr(report, "wasxfail"):
        RESULT["skipped"].append(test)
    if report.when == "call":
        CALL_PASSED[test] = report.passed
    if report.failed:
        failure = {"test": test, "phase": report.when, "flaky": REQUEST["confirm"]}
        RESULT["failures"].append({**failure, **getattr(report, "probed", {})})


def _credit(context: str) -> None:
    CREDITED[0] = context
    if TRACER:
        TRACER.switch_context(context)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, Any, None]:
    """A shared fixture runs for its first test but serves the others too, so it belongs to none."""
    test, shared = CREDITED[0], fixturedef.scope != "function"
    if shared:
        _credit("shared fixture")
    yield
    if shared:
        _credit(test)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, None]:
    """Only wraps the run, which a plugin of the project may own."""
    _credit(item.nodeid)
    failures = RESULT["failures"]
    before = len(failures)
    yield
    if REQUEST["confirm"] and len(failures) > before and item.nodeid not in REPEATED:
        # A test that fails once and then passes proves nothing.
        REPEATED.add(item.nodeid)
        between = len(failures)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        failures[before]["flaky"] = len(failures) == between


def _tests_by_line(path: str) -> dict[int, list[int]]:
    found: dict[int, list[int]] = LINES.tests_by_line(TRACER, os.path.join(ROOT, path), RESULT["seconds"])
    # A test that a plugin ran in another process may have reached any line.
    unseen = [number for number, test in enumerate(RESULT["seconds"]) if test not in RAN_HERE]
    if unseen:
        with open(os.path.join(ROOT, path), "rb") as source:
            lines = range(1, len(source.read().splitlines()) + 1)
        return {line: [*found.get(line, ()), *unseen] for line in lines}
    return found


def pytest_unconfigure() -> None:
    if TRACER:
        TRACER.stop()
        RESULT["lines"] = {path: _tests_by_line(path) for path in REQUEST["cover"]}
    failed = {failure["test"] for failure in RESULT["failures"]}
    RESULT["passed"] = [test for test, passed in CALL_PASSED.items() if passed and test not in failed]
    for name in REQUEST["modules"]:
        RESULT["modules"][name] = getattr(sys.modules.get(name), "__file__", None)
    _save()


def _save() -> None:
    with open(REQUEST["result"], "w", encoding="utf-8") as out:
        json.dump(RESULT, out)
