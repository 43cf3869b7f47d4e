"""Selects tests, records which lines they reach, and reports what failed, under any runner built on unittest.

It works on unittest's loader and suite, so a project keeps its own runner and result classes. Importing it is enough.
"""

from __future__ import annotations

import atexit
import json
import os
import sys
import time
import unittest
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .lines import start_tracer, tests_by_line
from .startup import UNITTEST_REQUEST

with open(os.environ[UNITTEST_REQUEST], encoding="utf-8") as stream:
    REQUEST = json.load(stream)
ROOT = REQUEST["root"]
WANTED = None if REQUEST["tests"] is None else set(REQUEST["tests"])
# By their last names, since a class may inherit a test from another.
NAMES = {name.rpartition("::")[2] for _, name in REQUEST["functions"] or ()}
FILES = REQUEST["files"]
LOADED = REQUEST["load"]
"""The only test files to import, if any are named."""
RESULT: dict[str, Any] = {"built": False, "seconds": {}, "passed": [], "failures": [], "skipped": []}
TRACER = start_tracer(os.path.join(ROOT, path) for path in REQUEST["cover"]) if REQUEST["cover"] else None

_loader: Any = unittest.TestLoader
_suite: Any = unittest.TestSuite
_match_path, _from_case, _run = _loader._match_path, _loader.loadTestsFromTestCase, _suite.run
_running: list[object] = []
_process: list[int] = []


def in_one_process(module: Any) -> None:
    """Django's workers would report to their parent alone, and proofs already run side by side."""
    build_suite = module.DiscoverRunner.build_suite

    def build(self: Any, *args: Any, **kwargs: Any) -> Any:
        _claim()
        if not _running:
            self.parallel, self.failfast, self.pdb = 1, False, False
        return build_suite(self, *args, **kwargs)

    module.DiscoverRunner.build_suite = build


def _claim() -> None:
    """This process has the tests. Those that it starts are not probed."""
    if not _process:
        _process.append(os.getpid())
        os.environ.pop(UNITTEST_REQUEST, None)
        atexit.register(_finish)
        _save()


def _relative(path: str) -> str:
    return os.path.relpath(os.path.realpath(path), ROOT)


def _file_of(kind: type) -> str:
    return _relative(getattr(sys.modules.get(kind.__module__), "__file__", None) or os.sep)


def _name(test: Any) -> str:
    file = _file_of(type(test))
    if file.startswith(os.pardir):  # As a doctest is.
        return str(test.id())
    return f"{file}::{type(test).__qualname__}::{test._testMethodName}"


def _failed_to_load(test: Any) -> bool:
    return type(test).__module__ == "unittest.loader" and type(test).__name__ == "_FailedTest"


def _is_wanted(test: Any) -> bool:
    if type(test).__module__ == "unittest.loader":  # It stands for a module that is broken or skipped.
        last = test._testMethodName.rpartition(".")[2]
        return LOADED is None or any(last in os.path.splitext(path)[0].split("/") for path in LOADED)
    return (
        (WANTED is None or _name(test) in WANTED)
        and _name(test) not in REQUEST["without"]
        and (FILES is None or any(_file_of(kind) in FILES for kind in type(test).__mro__))
        and (not NAMES or test._testMethodName in NAMES)
    )


def _pruned(suite: Any) -> Iterator[Any]:
    """The tests that are left. Suites stay, since one may have a `run` of its own."""
    suite._tests = [each for each in suite if isinstance(each, unittest.BaseTestSuite) or _is_wanted(each)]
    for each in suite._tests:
        yield from _pruned(each) if isinstance(each, unittest.BaseTestSuite) else [each]


def match_path(self: Any, path: str, full_path: str, pattern: str) -> bool:
    if not _match_path(self, path, full_path, pattern):
        return False
    if _running or LOADED is None:
        return True
    if _relative(full_path) in LOADED:
        RESULT["discovered"] = True
    return _relative(full_path) in LOADED


def from_case(self: Any, kind: type) -> Any:
    """Django makes databases for all the tests that are loaded."""
    suite = _from_case(self, kind)
    if not _running:
        list(_pruned(suite))
    return suite


class _Recorder:
    """Listens to a result object."""

    def __init__(self, result: Any, tests: list[Any]) -> None:
        self.failures: list[dict[str, Any]] = []
        self.passed: list[str] = []
        self.skipped: list[str] = []
        self.seconds: dict[str, float] = {}
        self._result, self._tests, self._started = result, tests, 0.0
        for event in [name for name in vars(_Recorder) if name.startswith(("add", "st"))]:
            self._listen(event)

    def _listen(self, event: str) -> None:
        theirs = getattr(self._result, event)

        def both(*args: Any) -> Any:
            getattr(self, event)(*args)
            return theirs(*args)

        setattr(self._result, event, both)

    def _names(self, test: Any) -> list[str]:
        """What happens in `setUpClass` or `setUpModule` happens to all their tests."""
        if type(test).__name__ != "_ErrorHolder":
            return [_name(getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test)]
        owner = test.description.partition("(")[2].rstrip(")")
        kinds = ((each, type(each).__module__, type(each).__qualname__) for each in self._tests)
        return [_name(each) for each, module, kind in kinds if owner in (module, f"{module}.{kind}")]

    def startTest(self, test: Any) -> None:
        self._started = _clock()
        if TRACER:
            TRACER.switch_context(_name(test))

    def stopTest(self, test: Any) -> None:
        self.seconds[_name(test)] = max(0.0, _clock() - self._started)
        if TRACER:
            TRACER.switch_context("")

    def addSuccess(self, test: Any) -> None:
        self.passed.append(_name(test))

    def addSkip(self, test: Any, _reason: str) -> None:
        self.skipped += self._names(test)

    def addError(self, test: Any, raised: Any) -> None:
        kind, error = raised[:2]
        # A test may be the first to import a file that does not compile.
        is_unbuilt = isinstance(error, SyntaxError) and error.filename in REQUEST["replaced"]
        phase = "collect" if is_unbuilt or _failed_to_load(test) else "call"
        failure = {"phase": phase, "error": kind.__name__}
        with suppress(Exception):  # The mutant may have broken even that.
            failure["message"] = str(error).replace(ROOT + os.sep, "")[:500]
        for name in self._names(test):
            self.seconds.setdefault(name, 0.0)
            self.failures.append({"test": name, **failure})
        if REQUEST["stop"]:
            self._result.stop()

    addFailure = addError

    def addSubTest(self, test: Any, _subtest: Any, raised: Any) -> None:
        if raised:
            self.addError(test, raised)

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.addError(test, (AssertionError, "it was expected to fail"))


def _clock(now: Any = time.perf_counter) -> float:
    """Held as a default, where libraries that freeze time do not find it."""
    return float(now())


def _mark_flaky(failures: list[dict[str, Any]], tests: list[Any]) -> None:
    """A test that fails once and then passes proves nothing."""
    failed = {each["test"] for each in failures}
    again = [test for test in tests if _name(test) in failed]
    result = unittest.TestResult()
    # An instance keeps what its first run left in it.
    fresh = [type(test)(test._testMethodName) if "::" in _name(test) else test for test in again]
    second = _Recorder(result, fresh)
    _run(unittest.TestSuite(fresh), result)
    for each in failures:
        each["flaky"] = all(other["test"] != each["test"] for other in second.failures)


def run(self: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
    if _running:
        return _run(self, result, *args, **kwargs)
    _claim()
    tests = list(_pruned(self))
    RESULT.update(built=True, found_none=not tests and RESULT.get("found_none", True))
    _save()  # A test may end the process.
    _running.append(self)
    result.failfast, heard = False, _Recorder(result, tests)
    try:
        _run(self, result, *args, **kwargs)
        if REQUEST["confirm"] and heard.failures:
            for each in heard.failures:
                each["flaky"] = True
            with suppress(TypeError):  # A class with a constructor of its own.
                _mark_flaky(heard.failures, tests)
    finally:
        _running.pop()
        failed = {each["test"] for each in heard.failures}
        RESULT["passed"] += [test for test in heard.passed if test not in failed]
        RESULT["failures"] += heard.failures
        RESULT["skipped"] += heard.skipped
        RESULT["seconds"].update(heard.seconds)
    return result


def _finish() -> None:
    if _process != [os.getpid()]:  # A test has forked.
        return
    if TRACER:
        TRACER.stop()
        RESULT["lines"] = {
            path: tests_by_line(TRACER, os.path.join(ROOT, path), RESULT["seconds"])
            for path in REQUEST["cover"]
        }
    RESULT["modules"] = {
        name: getattr(sys.modules.get(name), "__file__", None) for name in REQUEST["modules"]
    }
    _save()


def _save() -> None:
    with open(os.path.join(REQUEST["results"], f"{os.getpid()}.json"), "w", encoding="utf-8") as out:
        json.dump(RESULT, out)


_loader._match_path, _loader.loadTestsFromTestCase, _suite.run = match_path, from_case, run
