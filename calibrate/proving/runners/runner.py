"""The Runner seam: for a version of the tree and some tests, whether it built, and which passed and failed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from calibrate.git.change import Change
from calibrate.proving.checkout_pool import CheckoutPool, Files
from calibrate.proving.failure_hints import why_it_may_fail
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
    """None when the checkout could not be set up."""
    setup: Finished | None = None
    built: bool = True
    """False when the code or the tests could not be compiled or loaded. That is never a proof."""
    found_none: bool = False
    seconds: Mapping[str, float] = field(default_factory=dict)
    """Of each test that ran, in their order."""
    passed: Sequence[str] = ()
    failures: Sequence[FailedTest] = ()
    lines: Mapping[str, Mapping[int, Sequence[int]]] = field(default_factory=dict)
    """By file and line, the tests that reach it, as indexes into `seconds`; -1 is code outside any test."""
    foreign_copy: str | None = None
    """Set when the tests load another copy of the code. It completes "it …"."""

    @property
    def all_passed(self) -> bool:
        return self.finished is not None and self.finished.passed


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


def ending_of(finished: Finished) -> str:
    """With no figure that differs between runs, so that a suite is the same each time it is planned."""
    return "timed out" if finished.ending == "timed-out" else finished.describe()
