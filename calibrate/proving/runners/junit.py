"""Any command that writes JUnit XML. A test is `class::name`, and every run is the whole suite."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.compile_errors import shows_compile_error
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult
from calibrate.proving.runners.runner import BrokenWitness, Request


class JUnitRunner(ReportingRunner):
    selects_tests = reuses_checkouts = False

    def __init__(self, argv: Sequence[str], pattern: str) -> None:
        super().__init__(argv)
        self._pattern = pattern

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return True

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        for stale in [path for path in self._files(checkout.root) if list(_cases(path))]:
            stale.unlink()
        finished = checkout.run(self.argv, timeout)
        cases = [case for path in self._files(checkout.root) for case in _cases(path)]
        if finished.passed and not cases and request.own and not request.tests:
            raise BrokenWitness(
                f"wrote no JUnit XML with a test in it at {self._pattern}. Check --witness-junit."
            )
        tests = [test for case in cases if (test := _ran(case, checkout.root))]
        # Some tools report a file that does not compile as a test that failed.
        unbuilt = [each for each in tests if shows_compile_error(f"{each.test}\n{each.failure}")]
        failed_early = (
            finished.ending == "exited" and not finished.passed and all(t.failure is None for t in tests)
        )
        return TestReport(
            finished, [each for each in tests if each not in unbuilt], not (unbuilt or failed_early)
        )

    def _files(self, root: Path) -> list[Path]:
        """Never through a link, since these are deleted."""
        named = [root / name for name in glob.glob(self._pattern, root_dir=root, recursive=True)]
        files = {file for path in named for file in (path.rglob("*.xml") if path.is_dir() else [path])}
        return sorted(file for file in files if file.resolve().is_relative_to(root) and file.is_file())


def _cases(path: Path) -> Iterator[ElementTree.Element]:
    try:
        return ElementTree.parse(path).iter("testcase")
    except (ElementTree.ParseError, ValueError):
        return iter(())


def _ran(case: ElementTree.Element, root: Path) -> TestResult | None:
    if case.find("skipped") is not None:
        return None
    test = "::".join(filter(None, [case.get("classname"), case.get("name")])).replace(f"{root}/", "")
    time = re.fullmatch(r"\d+(\.\d+)?", case.get("time", "").replace(",", ""))
    seconds = float(time[0]) if time else 0.0
    for fault in (*case.findall("failure"), *case.findall("error")):
        head = ": ".join(filter(None, [fault.get("type"), fault.get("message")]))
        return TestResult(test, seconds, f"{head}\n{fault.text or ''}")
    return TestResult(test, seconds)
