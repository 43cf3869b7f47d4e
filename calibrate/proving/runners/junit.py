"""Any command that writes JUnit XML. A test is `class::name`, and every run is the whole suite."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.compile_errors import plain, shows_compile_error
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult
from calibrate.proving.runners.runner import BrokenWitness, Request

_ESCAPE = re.compile(r"&#(0*27|x0*1b);", re.IGNORECASE)
_NOT_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(0*([0-8]|1[124-9]|2\d|3[01])|x0*([0-8bcef]|1[\da-f]));",
    re.IGNORECASE,
)


class JUnitRunner(ReportingRunner):
    selects_tests = reuses_checkouts = False

    def __init__(self, argv: Sequence[str], pattern: str) -> None:
        super().__init__(argv)
        self._pattern = pattern

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return True

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        for stale in [path for path in self._files(checkout.root) if _cases(path)]:
            stale.unlink()
        finished = checkout.run(self.argv, timeout)
        reports = [_cases(path) for path in self._files(checkout.root)]
        if finished.passed and not any(reports) and request.own and not request.tests:
            raise BrokenWitness(
                f"wrote no JUnit XML with a test in it at {self._pattern}. Check --witness-junit."
            )
        ran = [[_result(case, checkout.root) for case in cases if not _is_skipped(case)] for cases in reports]
        tests = _without_retries(ran, finished.passed)
        skipped = [_name(case, checkout.root) for cases in reports for case in cases if _is_skipped(case)]
        # Some tools report a file that does not compile as a test that failed.
        unbuilt = [each for each in tests if shows_compile_error(f"{each.test}\n{each.failure}")]
        failed_early = (
            finished.ending == "exited" and not finished.passed and all(t.failure is None for t in tests)
        )
        return TestReport(
            finished, [each for each in tests if each not in unbuilt], not (unbuilt or failed_early), skipped
        )

    def _files(self, root: Path) -> list[Path]:
        """Never through a link, since these are deleted."""
        named = [root / name for name in glob.glob(self._pattern, root_dir=root, recursive=True)]
        files = {file for path in named for file in (path.rglob("*.xml") if path.is_dir() else [path])}
        return sorted(file for file in files if file.resolve().is_relative_to(root) and file.is_file())


def _cases(path: Path) -> list[ElementTree.Element]:
    """Many tools copy a test's output into the report as it is, with colour codes and bytes that XML forbids."""
    data = path.read_bytes()
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        return list(ElementTree.fromstring(data).iter("testcase"))
    text = _NOT_XML.sub("", plain(_ESCAPE.sub("\x1b", data.decode("utf-8-sig", errors="replace"))))
    with suppress(ElementTree.ParseError):
        return list(ElementTree.fromstring(text.strip()).iter("testcase"))
    return []


def _without_retries(reports: Sequence[Sequence[TestResult]], has_passed: bool) -> list[TestResult]:
    """A name that fails and then passes is a test that was tried again, or two tests. The exit code tells which."""
    tests = [each for report in reports for each in report]
    last_tries = (each for report in reports for each in {each.test: each for each in report}.values())
    failed = {each.test for each in tests if each.failure is not None}
    retried = {each.test for each in last_tries if each.failure is None} & failed
    if has_passed:
        return [each for each in tests if each.test not in retried or each.failure is None]
    # Where another test explains the exit code, it is not known whether these passed.
    return tests if failed == retried else [each for each in tests if each.test not in retried]


def _is_skipped(case: ElementTree.Element) -> bool:
    return case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")


def _name(case: ElementTree.Element, root: Path) -> str:
    return "::".join(filter(None, [case.get("classname"), case.get("name")])).replace(f"{root}/", "")


def _result(case: ElementTree.Element, root: Path) -> TestResult:
    test = _name(case, root)
    time = re.fullmatch(r"\d+(\.\d+)?", case.get("time", "").replace(",", ""))
    seconds = float(time[0]) if time else 0.0
    for fault in (*case.findall("failure"), *case.findall("error")):
        head = ": ".join(filter(None, [fault.get("type"), fault.get("message")]))
        return TestResult(test, seconds, f"{head}\n{fault.text or ''}")
    return TestResult(test, seconds)
