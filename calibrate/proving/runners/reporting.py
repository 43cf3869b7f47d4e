"""What runners share that start a test program and read its report."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from calibrate.proving.checkout_pool import CheckoutPool, Files, ReadyCheckout
from calibrate.proving.runners.compile_errors import plain
from calibrate.proving.runners.names import family_of, is_called, lasting_name
from calibrate.proving.runners.runner import FailedTest, Request, Results, Runner
from calibrate.system.process import Finished
from calibrate.system.redaction import redact
from calibrate.system.text import clip

_ERROR_KIND = re.compile(r"(?:[\w$]+\.)*(\w*(?:Error|Exception)|panic)\b")


@dataclass(frozen=True)
class TestResult:
    """A test that was not skipped."""

    test: str
    seconds: float = 0.0
    failure: str | None = None
    """What it said, starting with its error; None when it passed."""


@dataclass(frozen=True)
class TestReport:
    finished: Finished
    tests: Sequence[TestResult] = ()
    built: bool = True
    skipped: Sequence[str] = ()


class ReportingRunner(Runner):
    reuses_checkouts = True

    @abstractmethod
    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport: ...

    def run(
        self, pool: CheckoutPool, files: Files, request: Request, timeout: float | None = None
    ) -> Results:
        # To stop early at a test that does not count would hide those that do.
        request = replace(request, stop=request.stop and not request.without and request.tests is None)
        with pool.checkout(files) as checkout:
            if not checkout.ready:
                return Results(None, checkout.setup)
            results = _results(self.report(checkout, request, timeout), request, checkout)
            if not (request.confirm and results.built and results.failures):
                return results
            first, *others = results.failures
            again = self.report(checkout, Request(tests=[first.test]), timeout).tests
            name = lasting_name(first.test, {each.test for each in again})
            is_steady = any(is_called(each.test, name) and each.failure is not None for each in again)
            return replace(results, failures=[replace(first, flaky=not is_steady), *others])


def _results(reported: TestReport, request: Request, checkout: ReadyCheckout) -> Results:
    """Tests of one name count as one, which passes only if all do."""
    finished, seconds = reported.finished, dict[str, float]()
    for each in reported.tests:
        seconds[each.test] = seconds.get(each.test, 0.0) + each.seconds
    failed = {each.test: each.failure for each in reported.tests if each.failure is not None}
    counted = (test for test in sorted(failed) if {test, family_of(test)}.isdisjoint(request.without))
    failures = [_failed(test, failed[test], checkout.root) for test in counted]
    return Results(
        finished,
        checkout.setup,
        built=reported.built,
        found_none=finished.passed and not seconds,
        seconds=seconds,
        passed=[test for test in seconds if test not in failed],
        failures=failures,
        excused=bool(failed) and not failures and reported.built and finished.ending == "exited",
        skipped=reported.skipped,
    )


def _failed(test: str, said: str, root: Path) -> FailedTest:
    text = redact(plain(said)).replace(f"{root}/", "").encode(errors="replace").decode().strip()
    test = test.encode(errors="replace").decode()
    kind = _ERROR_KIND.match(text)
    first_line = re.sub(r"0x[0-9a-f]{6,}|(?<=@)[0-9a-f]{6,}", "…", text.partition("\n")[0])
    return FailedTest(test, test, clip(first_line, 200) or "it failed", text, kind[1] if kind else "")


def files_asked(request: Request) -> list[str] | None:
    """For runners whose tests are named `file::test`."""
    if request.tests is not None:
        return sorted({test.partition("::")[0] for test in request.tests})
    return list(request.files) if request.files else None
