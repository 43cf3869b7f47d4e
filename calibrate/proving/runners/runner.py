"""The Runner seam: for a version of the tree and some tests, whether it built, and which passed and failed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from calibrate.git.change import Change
from calibrate.proving.checkout_pool import CheckoutPool, Files
from calibrate.proving.failure_hints import why_it_may_fail
from calibrate.proving.runners.names import is_called
from calibrate.system.process import Finished


@dataclass(frozen=True)
class Request:
    """A runner that cannot select tests runs them all."""

    tests: Sequence[str] | None = None
    """Only these tests."""
    files: Sequence[str] | None = None
    """Only these test files."""
    functions: Sequence[tuple[str, str]] | None = None
    """Only these functions of those files, as a path and a dotted name, if they are all tests."""
    near: str | None = None
    """Only the tests that the runner takes to be about this source file."""
    without: Sequence[str] = ()
    stop: bool = False
    """End at the first failure."""
    confirm: bool = False
    """Run a failed test again, to see whether it is flaky."""
    cover: Sequence[str] = ()
    """Report which tests reach the lines of these source files."""
    own: Sequence[str] = ()
    """Check that these source files are loaded from the checkout."""


@dataclass(frozen=True)
class FailedTest:
    test: str
    witness: str
    """How a plant names this failure."""
    summary: str
    """How it failed, with no figure that differs between runs."""
    output: str
    error: str = ""
    """The kind of exception, where the runner tells."""
    flaky: bool = False


@dataclass(frozen=True)
class Results:
    finished: Finished | None
    """None when the checkout could not be set up. Its exit code is the one that was seen."""
    setup: Finished | None = None
    built: bool = True
    """False when the code or the tests could not be compiled or loaded. That is never a proof."""
    found_none: bool = False
    seconds: Mapping[str, float] = field(default_factory=dict)
    """Of each test that ran, in their order."""
    passed: Sequence[str] = ()
    failures: Sequence[FailedTest] = ()
    excused: bool = False
    """Tests failed, but only those that the request leaves out."""
    skipped: Sequence[str] = ()
    lines: Mapping[str, Mapping[int, Sequence[int]]] = field(default_factory=dict)
    """By file and line, the tests that reach it, as indexes into `seconds`; -1 is code outside any test."""
    foreign_copy: str | None = None
    """Set when the tests load another copy of the code. It completes "it …"."""

    @property
    def all_passed(self) -> bool:
        """Some commands exit with 0 whatever their tests do, so the report outranks the exit code."""
        return self.finished is not None and not self.failures and (self.finished.passed or self.excused)

    def has_passed(self, name: str) -> bool:
        return any(is_called(test, name) for test in self.passed) and not self.failure_of(name)

    def failure_of(self, name: str) -> FailedTest | None:
        return next((each for each in self.failures if is_called(each.test, name)), None)


class Runner(ABC):
    name = "the command"
    names_tests = True
    """Otherwise the whole command is one test."""
    selects_tests = True
    """Otherwise every run is the whole suite."""
    reuses_checkouts = False
    """Whether a checkout that has run one version of a file is fit to run another."""
    test_files: re.Pattern[str] | None = None
    """Matches the paths of files that have tests of their own, and are not their helpers or data."""

    def __init__(self, argv: Sequence[str]) -> None:
        self.argv = argv

    @classmethod
    @abstractmethod
    def accepts(cls, argv: Sequence[str]) -> bool: ...

    @abstractmethod
    def run(
        self, pool: CheckoutPool, files: Files, request: Request, timeout: float | None = None
    ) -> Results:
        """Runs the tests on the pool's commit, with `files` replaced."""

    def holds_tests(self, path: str) -> bool:
        return bool(self.test_files and self.test_files.search(path))

    def stages(self, source: str, tests: Sequence[str], known: Sequence[str]) -> list[list[str]]:
        """The tests that reach a source file, split so that a cheap and likely few run first."""
        return [list(tests)] if tests else []

    def unmeasured_stages(self, source: str) -> list[Request]:
        """What to run, in turn, when no coverage tells which tests reach a source file."""
        return [Request()]


class BrokenWitness(Exception):
    """The command does not pass on the original. The message completes "it …"."""


def require_passed(finished: Finished, change: Change, when: str = "on the original") -> None:
    if finished.ending == "not-started":
        raise BrokenWitness(finished.describe())
    if not finished.passed:
        limits = {"timed-out": "Raise --witness-timeout.", "out-of-memory": "Raise --witness-memory."}
        hint = limits.get(finished.ending) or why_it_may_fail(change)
        raise BrokenWitness(f"{finished.describe()} {when}. {hint}\n{finished.last_words}".rstrip())


def describe_failure(failure: FailedTest, when: str) -> str:
    """The rest of a sentence whose subject is the command."""
    return (
        f"reports that {failure.test} fails {when}: {failure.summary}\n"
        "If the tests need a service, such as a database, check that it is up."
    )


def ending_of(finished: Finished) -> str:
    """With no figure that differs between runs, so that a suite is the same each time it is planned."""
    return "timed out" if finished.ending == "timed-out" else finished.describe()
