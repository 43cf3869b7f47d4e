"""Jest and Vitest, which write the same JSON. A test is `file::its titles`, and runs with the rest of its file."""

import os
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pydantic import ValidationError

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult, files_asked, position
from calibrate.proving.runners.runner import Request
from mutants.record import Record

SCRIPT_TEST = re.compile(
    r"(?:[.-](?:test|spec)|(?:^|/)(?:__tests__/.*|test(?:-[^/]*)?|test/[^/]*))\.[cm]?[jt]sx?$"
)
_TAKES_A_VALUE = re.compile(r"-[crw]|--(config|root|rootDir|dir|project|env(ironment)?|pool|maxWorkers|mode)")


class _Assertion(Record):
    ancestor_titles: tuple[str, ...] = ()
    title: str
    status: str
    duration: float | None = None
    failure_messages: list[str] | None = None

    @property
    def titles(self) -> str:
        return " > ".join(filter(None, [*self.ancestor_titles, self.title]))


class _File(Record):
    name: str
    status: str
    message: str | None = None
    assertion_results: list[_Assertion]


class _Report(Record):
    test_results: list[_File]


class _JsonRunner(ReportingRunner):
    programs: tuple[str, ...]
    test_files = SCRIPT_TEST

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return position(argv, *cls.programs) is not None

    @property
    def start(self) -> int:
        """Of the program's arguments."""
        return (position(self.argv, *self.programs) or 0) + 1

    def _chooses_files(self) -> bool:
        pairs = pairwise(self.argv[self.start - 1 :])
        return any(
            word != "run" and word[:1] != "-" and not _TAKES_A_VALUE.fullmatch(before)
            for before, word in pairs
        )

    @abstractmethod
    def command(self, files: Sequence[str], near: str | None, stop: bool) -> list[str]: ...

    def unmeasured_stages(self, source: str) -> list[Request]:
        return [Request(near=source)]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        report = checkout.scratch.path / "report.json"
        report.unlink(missing_ok=True)
        files = [str(checkout.root / path) for path in files_asked(request) or ()]
        # To stop early at a test that does not count would hide those that do.
        stop = request.stop and not request.without and request.tests is None
        near = request.near and str(checkout.root / request.near)
        # The command's own choice of files may leave out tests that need a database. Ours would add to it.
        command = self.command([], None, stop) if self._chooses_files() else self.command(files, near, stop)
        finished = checkout.run([*command, "--passWithNoTests", f"--outputFile={report}"], timeout)
        try:
            read = _Report.model_validate_json(report.read_bytes()).test_results
        except (OSError, ValidationError):
            return TestReport(finished)
        tests = [
            TestResult(
                f"{os.path.relpath(file.name, checkout.root)}::{each.titles}",
                (each.duration or 0) / 1000,
                "\n".join(each.failure_messages or ()) if each.status == "failed" else None,
            )
            for file in read
            for each in file.assertion_results
            if each.status in ("passed", "failed")
        ]
        unloaded = [
            file.message or "" for file in read if file.status == "failed" and not file.assertion_results
        ]
        said = "\n".join([*unloaded, *(f"{each.test}: {each.failure}" for each in tests if each.failure)])
        finished = replace(finished, stderr=finished.stderr or said.encode(errors="replace"))
        return TestReport(finished, tests, built=not unloaded)


class JestRunner(_JsonRunner):
    name = "Jest"
    programs = ("jest", "jest.js")

    def command(self, files: Sequence[str], near: str | None, stop: bool) -> list[str]:
        # No --bail, with which it ends before it has written its report.
        chosen = ["--findRelatedTests", near] if near else ["--runTestsByPath", *files] if files else []
        return [*self.argv, *chosen, "--json", "--ci", "--coverage=false"]


class VitestRunner(_JsonRunner):
    name = "Vitest"
    programs = ("vitest", "vitest.mjs")

    def command(self, files: Sequence[str], near: str | None, stop: bool) -> list[str]:
        own = [word for word in self.argv[self.start :] if word not in ("run", "--run", "--coverage")]
        chosen = ["related", near] if near else ["run", *files]
        flags = ["--run", "--reporter=json", "--coverage.enabled=false", *(["--bail=1"] if stop else [])]
        return [*self.argv[: self.start], *chosen, *own, *flags]
