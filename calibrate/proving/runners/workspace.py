"""`npm test`, `pnpm test` and `yarn test`: the runner behind the script, started in each package's own folder.

The scripts are read from each checkout, since they change over the years. A test is named from the top.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from calibrate.git.client import Git
from calibrate.packages.tree import Tree, is_within
from calibrate.packages.workspace import Workspace
from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.command_line import position
from calibrate.proving.runners.compile_errors import plain
from calibrate.proving.runners.jest import SCRIPT_TEST, JestRunner, VitestRunner
from calibrate.proving.runners.members import Builds, command_of, in_package, installed, link_members
from calibrate.proving.runners.node import NodeRunner
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, files_asked
from calibrate.proving.runners.runner import Request
from calibrate.proving.runners.scripts import MANAGERS, Opaque, Step, steps_of
from calibrate.system.process import Finished

_KINDS = (VitestRunner, JestRunner, NodeRunner)
# pnpm's launchers put the user's own tree on NODE_PATH, so these are started without.
_PROGRAMS = {"vitest": "vitest/vitest.mjs", "jest": "jest/bin/jest.js"}
_MEASURES_COVERAGE = ("c8", "nyc")
# They make nothing that a test could need, and what they reject is not thereby a bug.
_ONLY_CHECKS = re.compile(
    r"(eslint|prettier|biome|oxlint|oxfmt|xo|standard|tslint|stylelint|knip|publint|attw|tsd|tstyche|echo"
    r"|mocha|ava|tap|playwright|cypress|karma)( .*)?|(vue-)?tsc .*--noEmit.*",
    re.DOTALL,
)
_NOTHING = Finished("exited", 0, b"", b"", 0.0)


@dataclass(frozen=True)
class PackageTests:
    """One start of a runner."""

    step: Step
    kind: type[ReportingRunner]
    before: Sequence[Step]
    """The earlier steps that may prepare it, such as a generator."""

    def is_installed(self, root: Path) -> bool:
        programs = [name for name in _PROGRAMS if name in self.step.words]
        return all(installed(root, self.step.folder, f".bin/{name}") for name in programs)


def workspace_in(git: Git) -> Workspace:
    """From the files on disk that git tracks."""

    def read(path: str) -> bytes | None:
        with suppress(OSError):
            return (git.directory / path).read_bytes()
        return None

    return Workspace(Tree(set(git.names("ls-files", "-z")), read))


def tests_behind(argv: Sequence[str], workspace: Workspace) -> list[PackageTests]:
    """Empty where the command starts no runner that is known, or hides one behind a shell."""
    try:
        steps = steps_of(argv, workspace)
    except Opaque:
        return []
    found, before = [], list[Step]()
    for step in map(_bare, steps):
        if kind := next((each for each in _KINDS if each.accepts(step.words)), None):
            if step.line is not None or position(step.words[:1], *MANAGERS) is not None:
                return []
            own = [each for each in before if is_within(step.folder, each.folder) or not step.folder]
            found.append(PackageTests(step, kind, own))
        elif not (step.builds_member or (step.line is None and _ONLY_CHECKS.fullmatch(" ".join(step.words)))):
            before.append(step)
    return found if any(each.step.script for each in found) else []


def _bare(step: Step) -> Step:
    """Without `c8`, whose floor on coverage would fail a few tests, or the `yarn` of `yarn jest`."""
    start = position(step.words, *_PROGRAMS, "node", "tsx")
    is_wrapped = start and (step.words[0] in _MEASURES_COVERAGE or (start == 1 and step.words[0] in MANAGERS))
    return replace(step, words=step.words[start:]) if is_wrapped else step


class WorkspaceRunner(ReportingRunner):
    name = "the test script"
    test_files = SCRIPT_TEST

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__(argv)
        self._builds = Builds()

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return position(argv, *MANAGERS, "turbo", "lerna", "nx") is not None

    @classmethod
    def sees_through(cls, argv: Sequence[str], git: Git) -> bool:
        """With Yarn's Plug'n'Play, only Yarn can start a package's program."""
        is_usable = cls.accepts(argv) and not (git.directory / ".pnp.cjs").exists()
        return is_usable and bool(tests_behind(argv, workspace_in(git)))

    def unmeasured_stages(self, source: str) -> list[Request]:
        return [Request(near=source)]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        workspace = workspace_in(checkout.git)
        if not (everything := tests_behind(self.argv, workspace)):
            said = b"At this commit, its scripts start neither Vitest, Jest nor `node --test`."
            return TestReport(replace(_NOTHING, ending="not-started", code=None, stderr=said))
        link_members(checkout.root, workspace)
        self._builds.note_brought(checkout.proof.preparation.brought, workspace)
        reports: list[TestReport] = []
        done: list[Step | str] = []
        for tests, own in _shares(everything, request, workspace, reports):
            reports.append(last := self._in_package(checkout, workspace, tests, own, timeout, done))
            has_failed = not last.built or any(each.failure is not None for each in last.tests)
            if last.finished.ending != "exited" or (request.stop and has_failed):
                break
        return _joined(reports)

    def _in_package(
        self,
        checkout: ReadyCheckout,
        workspace: Workspace,
        tests: PackageTests,
        request: Request,
        timeout: float | None,
        done: list[Step | str],
    ) -> TestReport:
        """`done` holds the steps and builds that this checkout has had. They are outside the mutant's time limit."""
        step = tests.step
        while True:
            for package in self._builds.needed(step.folder, workspace):
                if package.folder not in done:
                    if failed := self._builds.build(checkout, package, workspace):
                        return TestReport(failed, built=False)
                    done.append(package.folder)
            unprepared = None
            for each in (each for each in tests.before if each not in done):
                finished = in_package(checkout, each, workspace).run(command_of(each, checkout.root))
                if not finished.passed:
                    unprepared = TestReport(finished, built=False)
                    break
                done.append(each)
            reported = unprepared or tests.kind(_started(step, checkout.root)).report(
                in_package(checkout, step, workspace), request, timeout
            )
            if not reported.finished.passed:
                self._builds.note_missed(_all_said(reported), workspace)
            if reported.finished.passed or all(
                each.folder in done for each in self._builds.needed(step.folder, workspace)
            ):
                return reported


def _shares(
    everything: Sequence[PackageTests], request: Request, workspace: Workspace, reports: Sequence[TestReport]
) -> Iterator[tuple[PackageTests, Request]]:
    """Who runs which part of a request. `reports` grows as they do."""
    innermost_first = sorted(everything, key=lambda each: -len(each.step.folder))
    if (files := files_asked(request)) is not None:
        for tests in innermost_first:
            ran = {each.test.partition("::")[0] for report in reports for each in report.tests}
            if own := [each for each in files if is_within(each, tests.step.folder) and each not in ran]:
                yield tests, replace(request, tests=None, files=own)
    elif request.near:
        owner = workspace.owner(request.near)
        yield from ((each, request) for each in innermost_first if is_within(request.near, each.step.folder))
        # A runner cannot tell which of its tests reach another package's source.
        for tests in (each for each in everything if not is_within(request.near, each.step.folder)):
            if owner in workspace.needed_by(workspace.owner(posixpath.join(tests.step.folder, "_"))):
                yield tests, replace(request, near=None)
    else:
        yield from ((each, request) for each in everything)


def _started(step: Step, root: Path) -> list[str]:
    program, *arguments = command_of(step, root)
    script = installed(root, step.folder, _PROGRAMS[program]) if program in _PROGRAMS else None
    return ["node", str(script), *arguments] if script else [program, *arguments]


def _all_said(report: TestReport) -> str:
    failures = (each.failure for each in report.tests if each.failure)
    return plain("\n".join([plain(report.finished.stdout), plain(report.finished.stderr), *failures]))


def _joined(reports: Sequence[TestReport]) -> TestReport:
    endings = [each.finished for each in reports] or [_NOTHING]
    worst = max(endings, key=lambda each: (each.ending != "exited", not each.passed))
    return TestReport(
        replace(worst, seconds=sum(each.seconds for each in endings)),
        [test for each in reports for test in each.tests],
        all(each.built for each in reports),
        [test for each in reports for test in each.skipped],
    )
