"""A fix is proven by a test of its own that fails on the code before it, for the bug's sake."""

import re
from collections.abc import Sequence, Set

from calibrate.git.change import Change
from calibrate.proving.bench import Bench, Files, ProofSetup, time_limit
from calibrate.proving.project_tests import TestsUnusable
from calibrate.proving.runners import runner_for
from calibrate.proving.runners.runner import (
    BrokenWitness,
    FailedTest,
    Request,
    Results,
    Runner,
    require_passed,
)
from calibrate.system.commands import split_command

_PASS_BEFORE = "its tests pass before the fix too"
_MISSING_NAME = "its tests fail before the fix only for want of a new name"
_FAIL_AFTER = "its tests do not pass after the fix"
_FLAKY = "its test is flaky"


class Unproven(Exception):
    """Why no test shows the bug. The reasons are counted, so each is a fixed phrase."""


def failing_test(
    proof: ProofSetup, fix: Change, buggy: Files, tests: Sequence[str], new_names: Set[str]
) -> FailedTest:
    """`buggy` holds the files as they were before the fix, and `tests` names the test files that it changed."""
    runner = runner_for(split_command(proof.options.witness_cmd or "", "--witness-cmd"))
    with Bench(proof, fix, reuse=runner.reuses_checkouts) as bench:
        try:
            return _failing_test(_Tests(bench, runner, list(buggy), tests), buggy, new_names)
        except BrokenWitness as error:
            raise TestsUnusable(fix, error) from None


class _Tests:
    def __init__(self, bench: Bench, runner: Runner, sources: Sequence[str], files: Sequence[str]) -> None:
        self._bench, self._runner, self._sources, self._files = bench, runner, sources, files
        self._limit = None
        # Where the whole command is the test, its hanging is a failure, so its proper time must be known.
        if not runner.names_tests:
            self._limit = time_limit(sum(self.run({}).seconds.values()))

    def run(self, files: Files, tests: Sequence[str] | None = None) -> Results:
        request = Request(tests=tests, files=None if tests else self._files, own=self._sources)
        results = self._runner.run(self._bench, files, request, self._limit)
        finished = results.finished or results.setup
        ran_tests = self._runner.names_tests and (results.seconds or not results.built)
        if finished and not files and not ran_tests:
            require_passed(finished, "after the fix")
        if finished and finished.ending != "exited" and self._runner.names_tests:
            raise Unproven("its tests hang or run out of memory")
        if results.foreign_copy:
            raise BrokenWitness(results.foreign_copy)
        return results


def _failing_test(tests: _Tests, buggy: Files, new_names: Set[str]) -> FailedTest:
    before = tests.run(buggy)
    if before.built and before.seconds and not before.failures:
        raise Unproven(_PASS_BEFORE)
    failures = [each for each in before.failures if not _lacks_a_name(each.output, new_names)]
    after = tests.run({}, [each.test for each in failures] or None)
    mended = [each for each in failures if each.test in after.passed]
    if not mended:
        raise Unproven(_MISSING_NAME if after.passed and not failures else _FAIL_AFTER)
    # Twice in a row, and alone: a test that fails every other run, or needs its neighbours, shows here.
    alone = [mended[0].test]
    if alone[0] not in tests.run({}, alone).passed or not tests.run(buggy, alone).failures:
        raise Unproven(_FLAKY)
    return mended[0]


def _lacks_a_name(output: str, new_names: Set[str]) -> bool:
    """Python quotes the name in each such error, be it an import, an attribute or a keyword."""
    missing = re.findall(
        r"""(?:import name|attribute|argument|name|named|hasattr\(.*,) ['"]([\w.]+)['"]""", output
    )
    return any(name.rpartition(".")[2] in new_names for name in missing)
