"""A fix is proven by a test of its own that fails without it, for the bug's sake, and passes with it."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from calibrate.proving.bench import Bench, Files, time_limit
from calibrate.proving.building import builds
from calibrate.proving.runners.runner import BrokenWitness, FailedTest, Request, Runner, require_passed

PASS_BEFORE = "its tests pass before the fix too"
MISSING_NAME = "its tests fail before the fix only for want of a new name"
FAIL_AFTER = "its tests do not pass after the fix"
UNBUILT = "its tests do not build before the fix, as for want of a new name"
DIED = "its tests die before the fix, with no one test to blame"
HANG = "its tests hang or run out of memory"

# How Python, JavaScript, Ruby and PHP name what is not there. Elsewhere, such a test does not build.
_MISSING_NAMES = (
    re.compile(r"""(?:import name|attribute|argument|name|named|hasattr\(.*,) ['"]([\w.]+)['"]"""),
    re.compile(r"(\w+)\)? is not (?:a function|a constructor|defined)"),
    re.compile(
        r"(?:undefined (?:local variable or )?(?:method|function|constant)|uninitialized constant) \W?([\w:]+)"
    ),
)


class Unproven(Exception):
    """Why no test shows the bug. The reasons are counted, so each is a fixed phrase."""


@dataclass(frozen=True)
class Witnessed:
    failure: FailedTest
    seconds: float
    """How long the fix's tests take when they pass."""


def failing_test(
    bench: Bench, runner: Runner, buggy: Files, request: Request, new_names: Set[str]
) -> Witnessed:
    """On a bench of the fix's commit. `buggy` holds its files as they were. Raises `BrokenWitness` too."""
    request = replace(request, own=list(buggy))
    after = runner.run(bench, {}, request)
    if request.functions and after.found_none:  # They serve tests in other files, or under other names.
        request = replace(request, functions=None)
        after = runner.run(bench, {}, request)
    finished = after.finished or after.setup
    assert finished is not None
    if not (runner.names_tests and after.seconds):
        require_passed(finished, bench.change, "after the fix")
    if after.foreign_copy:
        raise BrokenWitness(after.foreign_copy)
    if not after.passed:
        raise Unproven(FAIL_AFTER if finished.ending == "exited" else HANG)
    before = runner.run(bench, buggy, request, time_limit(finished.seconds))
    if before.finished and before.finished.ending != "exited" and not before.failures:
        raise Unproven(HANG)
    if before.built and not before.failures:
        raise Unproven(PASS_BEFORE if before.all_passed else DIED)
    if not before.failures or not _has_built(bench, runner, buggy):
        raise Unproven(UNBUILT)
    failures = [each for each in before.failures if not _lacks_a_name(each.output, new_names)]
    mended = [each for each in failures if each.test in after.passed]
    if not mended:
        raise Unproven(FAIL_AFTER if failures else MISSING_NAME)
    return Witnessed(replace(mended[0], output=""), finished.seconds)


def run_alone(
    bench: Bench, runner: Runner, files: Files, known: Witnessed, own: Sequence[str]
) -> bool | None:
    """Whether the witness passes on these files; None when it does not run, or does not run on them."""
    test = known.failure.test
    # The checkout may be new, with nothing compiled yet.
    results = runner.run(bench, files, Request(tests=[test], own=own), 2 * time_limit(known.seconds))
    if results.foreign_copy or not results.built or not (results.passed or _has_built(bench, runner, files)):
        return None
    return (
        True
        if test in results.passed
        else False
        if any(each.test == test for each in results.failures)
        else None
    )


def _has_built(bench: Bench, runner: Runner, files: Files) -> bool:
    """A named test that ran shows that much. An exit code does not."""
    return runner.names_tests or builds(bench, files)


def _lacks_a_name(output: str, new_names: Set[str]) -> bool:
    missing = (name for pattern in _MISSING_NAMES for name in pattern.findall(output))
    return any(re.split(r"[.:]", name)[-1] in new_names for name in missing)
