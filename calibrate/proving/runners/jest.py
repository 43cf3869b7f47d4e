"""Jest and Vitest, which write the same JSON. A test is `file::its titles`, and runs with the rest of its file."""

import os
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.command_line import first_operand, position, without_flags
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult, files_asked
from calibrate.proving.runners.runner import Request
from mutants.record import Record

SCRIPT_TEST = re.compile(
    r"(?:[.-](?:test|spec)|(?:^|/)(?:__tests__/.*|test(?:-[^/]*)?|test/[^/]*))\.[cm]?[jt]sx?$"
)
_TAKES_A_VALUE = (
    r"-[crtw]|--(config|root|rootDir|dir|project|env(ironment)?|pool|maxWorkers|mode|retry|exclude"
    r"|testNamePattern|testTimeout)"
)
_CHOOSES_FILES = re.compile(
    r"(-[of]|--(test-?path-?patterns?|shard|changed(-?since)?|only-?changed|last-?commit|filter))(=.*)?",
    re.IGNORECASE,
)
_OUR_SWITCHES = (
    r"(?i:--(no-)?(pass-?with-?no-?tests|(collect-?)?coverage(\.enabled)?|bail|watch(-?all)?|json|ci|run|ui))"
)
_OUR_VALUES = r"(?i:--output-?file(\.[\w-]+)?|--reporter)"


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
    short_switch: str
    """The short form of one of our switches."""
    test_files = SCRIPT_TEST

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return position(argv, *cls.programs) is not None

    def _parts(self) -> tuple[list[str], list[str]]:
        """Up to the program, and its arguments without those that we set."""
        start = (position(self.argv, *self.programs) or 0) + 1
        program, words = list(self.argv[:start]), list(self.argv[start:])
        # npm keeps for itself the flags that stand before `--`.
        if position(program, "npm") is not None and "--" not in program:
            program.append("--")
        words = [word for word in words if word != "--"]
        return program, without_flags(words, f"{_OUR_SWITCHES}|{self.short_switch}", _OUR_VALUES)

    @abstractmethod
    def arguments(
        self, own: Sequence[str], files: Sequence[str], near: str | None, stop: bool
    ) -> list[str]: ...

    def unmeasured_stages(self, source: str) -> list[Request]:
        return [Request(near=source)]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        report = checkout.scratch.path / "report.json"
        report.unlink(missing_ok=True)
        files = [str(checkout.root / path) for path in files_asked(request) or ()]
        near = request.near and str(checkout.root / request.near)
        program, own = self._parts()
        arguments = self.arguments(own, files, near, request.stop)
        finished = checkout.run(
            [*program, *arguments, "--passWithNoTests", f"--outputFile={report}"], timeout
        )
        try:
            read = _Report.model_validate_json(report.read_bytes()).test_results
        except (OSError, ValidationError):
            return TestReport(finished)
        named = [
            (f"{os.path.relpath(file.name, checkout.root)}::{each.titles}", each)
            for file in read
            for each in file.assertion_results
        ]
        tests = [
            TestResult(
                name,
                (each.duration or 0) / 1000,
                "\n".join(each.failure_messages or ()) if each.status == "failed" else None,
            )
            for name, each in named
            if each.status in ("passed", "failed")
        ]
        skipped = [name for name, each in named if each.status in ("pending", "skipped")]
        unloaded = [
            file.message or "" for file in read if file.status == "failed" and not file.assertion_results
        ]
        said = "\n".join([*unloaded, *(f"{each.test}: {each.failure}" for each in tests if each.failure)])
        stderr = finished.stderr + said.encode(errors="replace") if unloaded else finished.stderr
        finished = replace(finished, stderr=stderr or said.encode(errors="replace"))
        return TestReport(finished, tests, not unloaded, skipped)


def _chooses_files(own: Sequence[str]) -> bool:
    """The command's own choice may leave out tests that need a database. Ours would add to it."""
    return first_operand(own, _TAKES_A_VALUE) is not None or any(map(_CHOOSES_FILES.fullmatch, own))


class JestRunner(_JsonRunner):
    name = "Jest"
    programs = ("jest", "jest.js")
    short_switch = "-b"

    def arguments(self, own: Sequence[str], files: Sequence[str], near: str | None, stop: bool) -> list[str]:
        chosen = ["--findRelatedTests", near] if near else ["--runTestsByPath", *files] if files else []
        # When it bails, it ends before it has written its report.
        return [
            *own,
            *([] if _chooses_files(own) else chosen),
            "--json",
            "--ci",
            "--coverage=false",
            "--no-bail",
        ]


class VitestRunner(_JsonRunner):
    name = "Vitest"
    programs = ("vitest", "vitest.mjs")
    short_switch = "-w"

    def arguments(self, own: Sequence[str], files: Sequence[str], near: str | None, stop: bool) -> list[str]:
        action, at = None, first_operand(own, _TAKES_A_VALUE)
        if at is not None and own[at] in ("run", "watch", "dev", "related"):
            action, own = own[at], [*own[:at], *own[at + 1 :]]
        if _chooses_files(own):
            chosen = ["related" if action == "related" else "run"]
        else:
            chosen = ["related", near] if near else ["run", *files]
        return [*chosen, *own, "--run", "--reporter=json", "--coverage.enabled=false", f"--bail={stop:d}"]
