"""A fix is proven by a test of its own that fails on the code before it, for the bug's sake."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.context import Context
from calibrate.history.fix import Fix, NoCase
from calibrate.proving.bench import Bench, Files
from calibrate.proving.command import BrokenWitness, CommandWitness, ending_of, require_passed
from calibrate.proving.project_tests import TestsUnusable
from calibrate.proving.pytest_run import Probed, Request, pytest_position, run_pytest
from calibrate.proving.pytest_witness import module_name, require_own_copy
from calibrate.system.commands import split_command
from calibrate.text import clip, redact, redact_command

_PASS_BEFORE = "its tests pass before the fix too"
_MISSING_NAME = "its tests fail before the fix only for want of a new name"
_FAIL_AFTER = "its tests do not pass after the fix"
_FLAKY = "its test is flaky"


@dataclass(frozen=True)
class FailingTest:
    name: str
    failure: str


def failing_test(context: Context, fix: Fix, command: str) -> FailingTest:
    argv = split_command(command, "--witness-cmd")
    is_pytest = pytest_position(argv) is not None
    with Bench(context, fix.change, reuse=is_pytest) as bench:
        try:
            return _by_pytest(bench, argv, fix) if is_pytest else _by_exit_code(bench, argv, fix)
        except BrokenWitness as error:
            raise TestsUnusable(fix.change, error) from None


def _lacks_a_name(fix: Fix, output: str) -> bool:
    """Python quotes the name in each such error, be it an import, an attribute or a keyword."""
    missing = re.findall(
        r"""(?:import name|attribute|argument|name|named|hasattr\(.*,) ['"]([\w.]+)['"]""", output
    )
    return any(name.rpartition(".")[2] in fix.new_names for name in missing)


def _by_pytest(bench: Bench, argv: Sequence[str], fix: Fix) -> FailingTest:
    modules = {name: path for path in fix.before if (name := module_name(bench, path))}
    # A fix may change only a data file or a helper of the tests; then any test may be the one.
    files = [path for path in fix.tests if re.search(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$", path)] or None

    def run(sources: Files, tests: list[str] | None = None) -> Probed:
        with bench.variant(sources) as variant:
            request = Request(tests=tests, files=None if tests else files, modules=list(modules))
            finished, probed = (
                run_pytest(variant, argv, request) if variant.ready else (variant.setup, Probed())
            )
            if finished and not probed.seconds and not probed.failures and not sources:
                require_passed(finished, "after the fix")
            if finished and finished.ending != "exited":
                raise NoCase("its tests hang or run out of memory")
            require_own_copy(probed, modules, variant.root)
            return probed

    before = run(fix.buggy_files)
    if before.seconds and not before.failures:
        raise NoCase(_PASS_BEFORE)
    failures = [
        each for each in before.failures if each.phase != "collect" and not _lacks_a_name(fix, each.message)
    ]
    after = run({}, [each.test for each in failures] or None)
    mended = [each for each in failures if each.test in after.passed]
    if not mended:
        raise NoCase(_MISSING_NAME if after.passed and not failures else _FAIL_AFTER)
    # Twice in a row, and alone: a test that fails every other run, or needs its neighbours, shows here.
    failure = mended[0]
    if (
        failure.test not in run({}, [failure.test]).passed
        or not run(fix.buggy_files, [failure.test]).failures
    ):
        raise NoCase(_FLAKY)
    message = re.sub(r"0x[0-9a-f]{6,}", "0x…", redact(failure.message).partition("\n")[0])
    return FailingTest(failure.test, clip(f"{failure.error}: {message}", 200))


def _by_exit_code(bench: Bench, argv: Sequence[str], fix: Fix) -> FailingTest:
    witness = CommandWitness(bench, argv)
    for reason in (_PASS_BEFORE, _FLAKY):
        finished = witness.run(fix.buggy_files)
        if finished is None or finished.passed:
            raise NoCase(reason)
    assert finished is not None
    if _lacks_a_name(fix, (finished.stdout + finished.stderr).decode(errors="replace")):
        raise NoCase(_MISSING_NAME)
    return FailingTest(redact_command(shlex.join(argv)), f"it {ending_of(finished)}")
