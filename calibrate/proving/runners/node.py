"""`node --test`. A test is `file::its titles`, and runs with the rest of its file."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.command_line import position, without_flags
from calibrate.proving.runners.jest import SCRIPT_TEST
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult, files_asked
from calibrate.proving.runners.runner import Request

_REPORTER = Path(__file__).with_name("node_reporter.mjs")
_TAKES_A_VALUE = re.compile(
    r"-[rC]|--(import|require|(experimental-)?loader|conditions|env-file|tsconfig"
    r"|test-(name-pattern|skip-pattern|concurrency|timeout|isolation|global-setup))"
)
# A floor on coverage would fail a run of a few tests, or a mutant that every test passes.
_OUR_SWITCHES, _OUR_VALUES = r"--experimental-test-coverage", r"--test-(reporter|coverage)[\w-]*"
_REPORTER_OPTION = re.compile(r"--test-reporter[\w-]*[= ]\S+")
_RUN_BY_DEFAULT = re.compile(r"(^|/)(test/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?[jt]s$")


class NodeRunner(ReportingRunner):
    name = "node --test"
    test_files = SCRIPT_TEST

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return (index := position(argv, "node", "tsx")) is not None and "--test" in argv[index:]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        start = (position(self.argv, "node", "tsx") or 0) + 1
        own = without_flags(self.argv[start:], _OUR_SWITCHES, _OUR_VALUES)
        home = checkout.root / checkout.folder
        asked = [os.path.relpath(checkout.root / file, home) for file in files_asked(request) or ()]
        flags = list[str]()
        report = checkout.scratch.path / "report.jsonl"
        report.write_bytes(b"")
        for reporter, destination in ((_REPORTER.as_uri(), report), ("spec", "stdout")):
            flags += [f"--test-reporter={reporter}", f"--test-reporter-destination={destination}"]
        env = {"NODE_OPTIONS": _REPORTER_OPTION.sub("", checkout.env.get("NODE_OPTIONS", ""))}
        finished = checkout.run([*self.argv[:start], *flags, *_narrowed(own, asked, home)], timeout, env)
        tests, skipped, built = [], [], True
        for line in report.read_bytes().splitlines():
            with suppress(ValueError):  # A run that was ended may leave half a line.
                row = json.loads(line)
                file = row["file"].removeprefix("file://")
                if file not in (row["name"], str(home / row["name"])):
                    test = f"{os.path.relpath(file or checkout.root, checkout.root)}::{row['name']}"
                    if row["skipped"]:
                        skipped.append(test)
                    else:
                        tests.append(TestResult(test, row["seconds"], row["failure"]))
                elif row["failure"] is None:  # A plain script, with no `test()` in it.
                    tests.append(
                        TestResult(f"{os.path.relpath(file, checkout.root)}::the file", row["seconds"])
                    )
                else:
                    built = False
        return TestReport(finished, tests, built, skipped)


def _narrowed(own: Sequence[str], files: Sequence[str], root: Path) -> Sequence[str]:
    """The arguments with these files in place of their own, where it is clear which those are."""
    flags, paths = list[str](), list[str]()
    for before, word in pairwise(["--test", *own]):
        if word.startswith("--test-shard"):
            return own
        if word.startswith("-") or _TAKES_A_VALUE.fullmatch(before):
            flags.append(word)
        elif before.startswith("-") and before != "--test" and "=" not in before:
            return own
        else:
            paths.append(word)
    named = [str(root / file) for file in files if _is_named(file, paths)]
    return [*flags, *named] if named else own


def _is_named(file: str, paths: Sequence[str]) -> bool:
    """A choice of tests never adds a file that the command leaves out."""
    if not paths:
        return bool(_RUN_BY_DEFAULT.search(file))
    patterns = (os.path.normpath(path).replace("**/", "*") for path in paths)
    return any(fnmatchcase(file, each) or file.startswith(f"{each}/") for each in patterns)
