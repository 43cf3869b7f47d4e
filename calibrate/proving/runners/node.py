"""`node --test`. A test is `file::its titles`, and runs with the rest of its file."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.jest import SCRIPT_TEST
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult, files_asked, position
from calibrate.proving.runners.runner import Request

_REPORTER = Path(__file__).with_name("node_reporter.mjs")
_TAKES_A_VALUE = re.compile(
    r"-[rC]|--(import|require|(experimental-)?loader|conditions|env-file|tsconfig"
    r"|test-(name-pattern|skip-pattern|concurrency|timeout|shard|isolation|global-setup|reporter(-destination)?))"
)


class NodeRunner(ReportingRunner):
    name = "node --test"
    test_files = SCRIPT_TEST

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return (index := position(argv, "node", "tsx")) is not None and "--test" in argv[index:]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        start = (position(self.argv, "node", "tsx") or 0) + 1
        flags, paths, words = list[str](), list[str](), iter(self.argv[start:])
        for word in words:
            taken = [word, next(words, "")] if _TAKES_A_VALUE.fullmatch(word) else [word]
            if not word.startswith("--test-reporter"):
                (flags if word.startswith("-") else paths).extend(taken)
        report = checkout.scratch.path / "report.jsonl"
        report.write_bytes(b"")
        for reporter, destination in ((_REPORTER.as_uri(), report), ("spec", "stdout")):
            flags += [f"--test-reporter={reporter}", f"--test-reporter-destination={destination}"]
        asked = [str(checkout.root / path) for path in files_asked(request) or () if _is_named(path, paths)]
        finished = checkout.run([*self.argv[:start], *flags, *(asked or paths)], timeout)
        tests, built = [], True
        for line in report.read_bytes().splitlines():
            with suppress(ValueError):  # A run that was ended may leave half a line.
                row = json.loads(line)
                file = row["file"].removeprefix("file://")
                if file not in (row["name"], str(checkout.root / row["name"])):
                    test = f"{os.path.relpath(file or checkout.root, checkout.root)}::{row['name']}"
                    tests.append(TestResult(test, row["seconds"], row["failure"]))
                elif row["failure"] is None:  # A plain script, with no `test()` in it.
                    tests.append(
                        TestResult(f"{os.path.relpath(file, checkout.root)}::the file", row["seconds"])
                    )
                else:
                    built = False
        return TestReport(finished, tests, built)


def _is_named(file: str, paths: Sequence[str]) -> bool:
    """A choice of tests never adds a file that the command leaves out."""
    patterns = (os.path.normpath(path).replace("**/", "*") for path in paths)
    return not paths or any(fnmatchcase(file, each) or file.startswith(f"{each}/") for each in patterns)
