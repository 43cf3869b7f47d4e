"""`cargo test`. A test has the name that it prints, and a documentation test has no line number."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from calibrate.proving.checkout_pool import CARGO_TARGET, ReadyCheckout
from calibrate.proving.runners.command_line import first_operand, position, without_flags
from calibrate.proving.runners.compile_errors import plain
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult
from calibrate.proving.runners.runner import Request

_TARGET_FLAG = re.compile(r"--(lib|bins?|tests?|examples?|bench(es)?|doc|all-targets)(=.*)?")
_TAKES_A_VALUE = (
    r"-[pFjZ]|--(package|exclude|features|jobs|manifest-path|target|profile|config|color|message-format"
    r"|bin|test|example|bench|skip|test-threads)"
)
_INTEGRATION_TEST = re.compile(r"tests/([\w-]+)\.rs")
_LISTING = re.compile(
    r"^running \d+ tests?$(.*?)(?=^(?:failures:|successes:|test result:|running \d)|\Z)", re.M | re.S
)
_RESULT = re.compile(
    r"^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED)\b", re.MULTILINE
)
_LINE = re.compile(r" ?\(line \d+\)$")
_DOCUMENTATION = " -"


class CargoRunner(ReportingRunner):
    name = "cargo test"
    test_files = re.compile(r"\.rs$")

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        index = position(argv, "cargo")
        words = [] if index is None else [word for word in argv[index + 1 :] if word[:1] not in "+-"]
        return words[:1] == ["test"]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        end = self.argv.index("--") if "--" in self.argv else len(self.argv)
        cargo = _without_target(self.argv[:end])
        # Output that is not captured would stand in the middle of the results.
        own = without_flags(self.argv[end + 1 :], r"--no-?capture|-q|--quiet", "--format")
        targets, filters = _selection(request)
        # A test runs if it fits any filter, so ours would bring in those that the user's leaves out.
        arguments = [*cargo[cargo.index("test") + 1 :], *own]
        if "--exact" in own or first_operand(arguments, _TAKES_A_VALUE) is not None:
            filters = []
        cargo += [] if any(map(_TARGET_FLAG.fullmatch, cargo)) else targets
        env = {
            CARGO_TARGET: checkout.env.get(CARGO_TARGET, str(checkout.scratch.path / "target")),
            "RUST_BACKTRACE": "0",
            "RUST_TEST_NOCAPTURE": "0",
        }
        # Built first and with no limit of the mutant's, so that a slow build is never taken for a hang.
        building = checkout.run([*(word for word in cargo if word != "--doc"), "--no-run"], env=env)
        if not building.passed:
            return TestReport(building, built=False)
        cargo += [] if request.stop or "--no-fail-fast" in cargo else ["--no-fail-fast"]
        finished = checkout.run([*cargo, "--", *own, "--format=pretty", *filters], timeout, env)
        output = plain(finished.stdout)
        tests = list(_tests(output))
        unbuilt = [each for each in tests if "Couldn't compile the test." in (each.failure or "")]
        return TestReport(finished, [each for each in tests if each not in unbuilt], not unbuilt)


def _without_target(words: Sequence[str]) -> list[str]:
    """A folder that the command names would be shared by all mutants, like one in the environment."""
    return [
        word
        for before, word in pairwise(["", *words])
        if "--target-dir" not in (before, word) and not word.startswith((f"{CARGO_TARGET}=", "--target-dir="))
    ]


def _selection(request: Request) -> tuple[list[str], list[str]]:
    """Arguments for cargo, and for the test programs."""
    if request.tests is not None:
        if any(_DOCUMENTATION in test for test in request.tests):
            # Rustdoc splits a filter at its spaces.
            filters = [test.rstrip(" -").split()[-1] for test in request.tests]
            return ["--doc"] if len(request.tests) == 1 else [], filters
        return ["--tests"], ["--exact", *request.tests]
    if not request.files:
        return [], []
    filters = [name.rpartition(".")[2] for _, name in request.functions or ()]
    own = [found[1] for path in request.files if (found := _INTEGRATION_TEST.fullmatch(path))]
    targets = [f"--test={name}" for name in own] if len(own) == len(request.files) else ["--tests"]
    return targets, filters if all(map(str.isidentifier, filters)) else []


def _tests(output: str) -> Iterator[TestResult]:
    sections = re.findall(r"^---- (.+?) stdout ----$(.*?)(?=^---- |^failures:$|\Z)", output, re.M | re.S)
    said = dict(sections)
    for listing in _LISTING.findall(output):
        for name, result in _RESULT.findall(listing):
            yield TestResult(
                _LINE.sub("", name), failure=_failure(said.get(name, "")) if result == "FAILED" else None
            )


def _failure(text: str) -> str:
    """A failed assertion is a panic too, but one in the code under test is a crash."""
    found = re.search(r"panicked at (\S+?):\d+:\d+:\n(.*)", text)
    if not found:
        return text
    is_crash = re.match(
        r"attempt to|index out of|(byte|range \w+|slice) index|internal error|called `Option", found[2]
    )
    return f"{'panic: ' if is_crash else ''}{found[2]}\n{text}"
