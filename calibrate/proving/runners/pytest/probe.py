"""A pytest plugin that selects tests, records which lines they reach, and reports what failed.

It is copied beside a checkout and runs in the project's own Python, which may be older than ours and
lacks our packages: so it imports only pytest, the standard library and, when asked, coverage.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

with open(os.environ["_PROBE_REQUEST"], encoding="utf-8") as stream:
    REQUEST = json.load(stream)
WANTED = None if REQUEST["tests"] is None else set(REQUEST["tests"])
FUNCTIONS = {test.partition("[")[0] for test in WANTED or ()}
# By their last names, since a class may inherit a test from another.
NAMES = {name.rpartition("::")[2] for _, name in REQUEST["functions"] or ()}
RESULT: dict[str, Any] = {"seconds": {}, "passed": [], "failures": [], "lines": None, "modules": {}}


def _start_coverage() -> Any:
    sys.path.append(REQUEST["libraries"])
    try:
        import coverage

        paths = [os.path.abspath(path) for path in REQUEST["cover"]]
        tracer = coverage.Coverage(data_file=None, config_file=False, include=paths)
        tracer.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer", "already-imported"])
        os.environ["COVERAGE_CORE"] = "ctrace"  # The newer core cannot tell tests apart.
        tracer.start()
    except Exception:  # With no coverage, every test runs for every plant.
        return None
    return tracer


ROOT = os.getcwd()
CREDITED = [""]
TRACER = _start_coverage() if REQUEST["cover"] else None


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
    config.option.tbstyle = "short" if REQUEST["cover"] else "no"
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: Any) -> None:
    if REQUEST["files"] is not None:
        session.config.args = [os.path.join(ROOT, path) for path in REQUEST["files"]]
    elif WANTED is not None:
        files = sorted({test.partition("::")[0] for test in WANTED})
        session.config.args = [os.path.join(str(session.config.rootpath), path) for path in files]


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
    items[:] = [
        item for item in items if item.nodeid not in unwanted and (WANTED is None or item.nodeid in WANTED)
    ]
    if NAMES:  # unittest's classes are collected whole.
        items[:] = [item for item in items if item.name.partition("[")[0] in NAMES]


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        RESULT["failures"].append({"test": report.nodeid, "phase": "collect", "error": "", "message": ""})


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed:
        error = call.excinfo
        failure = {"test": item.nodeid, "phase": call.when, "error": error.typename if error else ""}
        try:
            failure["message"] = str(error.value)[:500] if error else ""
        except Exception:  # The mutant may have broken even that.
            failure["message"] = ""
        RESULT["failures"].append(failure)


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


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: Any, nextitem: Any) -> bool:
    _credit(item.nodeid)
    before = len(RESULT["failures"])
    reports = runtestprotocol(item, nextitem=nextitem)
    RESULT["seconds"][item.nodeid] = sum(report.duration for report in reports)
    # A failed subtest is recorded, though it is not among the reports.
    failed = len(RESULT["failures"]) > before
    if not failed and all(report.passed for report in reports):
        RESULT["passed"].append(item.nodeid)
    elif failed and REQUEST["confirm"]:
        # A test that fails once and then passes proves nothing.
        before, first = len(RESULT["failures"]), RESULT["failures"][before]
        runtestprotocol(item, log=False)
        first["flaky"] = len(RESULT["failures"]) == before
    return True


def pytest_unconfigure() -> None:
    if TRACER:
        TRACER.stop()
        data = TRACER.get_data()
        index = {test: number for number, test in enumerate(RESULT["seconds"])}
        # -1 stands for a line that ran outside any test, as at import.
        RESULT["lines"] = {
            path: {
                line: [index.get(test, -1) for test in tests]
                for line, tests in data.contexts_by_lineno(os.path.join(ROOT, path)).items()
            }
            for path in REQUEST["cover"]
        }
    for name in REQUEST["modules"]:
        RESULT["modules"][name] = getattr(sys.modules.get(name), "__file__", None)
    with open(REQUEST["result"], "w", encoding="utf-8") as out:
        json.dump(RESULT, out)
