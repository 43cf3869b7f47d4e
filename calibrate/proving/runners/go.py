"""`go test`. A test is `package::TestName`, with its subtests."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from calibrate.proving.checkout_pool import ReadyCheckout
from calibrate.proving.runners.command_line import position
from calibrate.proving.runners.compile_errors import plain
from calibrate.proving.runners.reporting import ReportingRunner, TestReport, TestResult
from calibrate.proving.runners.runner import Request
from calibrate.system.process import Finished

# Every other flag takes a value.
_SWITCH = re.compile(
    r"--?([\w.-]+=.*|[avnx]|race|[am]san|short|cover|failfast|json|trimpath|work|benchmem|fullpath|modcacherw|buildvcs)"
)
_FILTER = re.compile(r"(^|[\s=])--?(test\.)?run(=|$)")
_TEST_FUNCTION = re.compile(r"(Test|Example|Fuzz)\w*")
_UNBUILT = re.compile(r"FAIL\s+\S+ \[(build|setup) failed\]")
_FRAMING = re.compile(r"\s*(=== [A-Z]+|--- (FAIL|PASS|SKIP):)")


class GoRunner(ReportingRunner):
    name = "go test"
    test_files = re.compile(r"_test\.go$")

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return _arguments_start(argv) is not None

    def unmeasured_stages(self, source: str) -> list[Request]:
        return [Request(near=source), Request()] if source.endswith(".go") else [Request()]

    def report(self, checkout: ReadyCheckout, request: Request, timeout: float | None) -> TestReport:
        start = _arguments_start(self.argv) or 0
        flags, packages, rest = _split(self.argv[start:])
        names = [name for _, name in request.functions or ()]
        if request.tests is not None:
            if not any(each.endswith(".go") for each in packages):  # Loose files have no package to name.
                packages = sorted({test.partition("::")[0] for test in request.tests})
            names = [test.partition("::")[2] for test in request.tests]
        elif paths := request.files or [*filter(None, [request.near])]:
            launcher = " ".join(self.argv[position(self.argv, "go") : start])
            home = found[1] if (found := re.search(r" -C[ =](.+?)( test)?$", launcher)) else "."
            folders = sorted({posixpath.relpath(posixpath.dirname(path) or ".", home) for path in paths})
            packages = [f"./{each}" for each in folders if _is_named(each, packages)] or packages
        # The last -run wins, so ours would bring in the tests and subtests that the user's leaves out.
        is_filtered = any(map(_FILTER.search, [*self.argv, checkout.env.get("GOFLAGS", "")]))
        if names and not is_filtered and all(map(_TEST_FUNCTION.fullmatch, names)):
            flags.append(f"-run=^({'|'.join(names)})$")
        # The limit is the test program's own, so that a slow build is never taken for a hang.
        flags += ["-json", "-count=1", f"-failfast={request.stop}"]
        flags += [f"-timeout={timeout:.0f}s"] if timeout else []
        # Packages go first, since go looks for none after a flag that the tests define.
        reported = _read(checkout.run([*self.argv[:start], *packages, *flags, *rest]))
        # The file's package may be of another module, which the command does not test.
        if request.near and "[setup failed]" in plain(reported.finished.stdout):
            return TestReport(replace(reported.finished, code=0))
        return reported


def _arguments_start(argv: Sequence[str]) -> int | None:
    if (index := position(argv, "go")) is None:
        return None
    index = _after_folder(argv, index + 1)
    return _after_folder(argv, index + 1) if argv[index : index + 1] == ["test"] else None


def _after_folder(argv: Sequence[str], index: int) -> int:
    """`-C folder` stands first, before or after `test`."""
    word = argv[index] if index < len(argv) else ""
    return index + (2 if word == "-C" else word.startswith("-C="))


def _is_named(folder: str, patterns: Sequence[str]) -> bool:
    """A package that the command leaves out may need a database, so a choice of tests never adds one."""
    return not folder.startswith("..") and any(
        fnmatchcase(f"{folder}/", f"{posixpath.normpath(each)}/".replace(".../", "*"))
        for each in patterns or ["."]
    )


def _split(arguments: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Flags, packages, and what goes to the test program."""
    flags, packages, words = list[str](), list[str](), iter(arguments)
    for word in words:
        if word in ("-args", "--args"):
            return flags, packages, [word, *words]
        if not word.startswith("-"):
            packages.append(word)
        else:
            flags += [word] if _SWITCH.fullmatch(word) else [word, *filter(None, [next(words, None)])]
    return flags, packages, []


def _events(stdout: bytes) -> Iterator[dict[str, Any]]:
    for line in plain(stdout).split("\n"):
        event = {"Output": f"{line}\n"}
        with suppress(ValueError):
            event = json.loads(line) if line.startswith("{") else event
        yield event


def _read(finished: Finished) -> TestReport:
    said: dict[str, list[str]] = defaultdict(list)
    running: dict[str, set[str]] = defaultdict(set)
    tests, skipped, log, built = [], [], [], True
    for event in _events(finished.stdout):
        package, action, output = event.get("Package", ""), event.get("Action"), event.get("Output", "")
        name = event.get("Test", "")
        test = f"{package}::{name.partition('/')[0]}"
        if not _FRAMING.match(output):
            said[test].append(output)
            log.append(output)
        built &= bool(name) or not _UNBUILT.match(output)
        if output.startswith("panic: test timed out"):
            finished = replace(finished, ending="timed-out", code=None)
        if action == "skip" and name:
            skipped.append(test)
        if action in ("run", "cont") and name:
            running[package].add(test)
        elif action in ("pass", "fail", "skip", "pause") and name and "/" not in name:
            running[package].discard(test)
            if action in ("pass", "fail") and finished.ending == "exited":
                failure = _failure(said[test]) if action == "fail" else None
                tests.append(TestResult(test, event.get("Elapsed", 0.0), failure))
        elif action == "fail" and not name and len(running[package]) == 1 and finished.ending == "exited":
            # The program died in this test, as on a stack overflow or a panic in another goroutine.
            last = running[package].pop()
            tests.append(TestResult(last, failure=_failure(said[last])))
    return TestReport(replace(finished, stdout="".join(log).encode(errors="replace")), tests, built, skipped)


def _failure(said: Sequence[str]) -> str:
    text = "".join(said)
    if crash := re.search(r"^(?:panic|fatal error): (.*?)(?: \[recovered.*)?$", text, re.MULTILINE):
        return f"panic: {crash[1]}\n{text}"
    # Its line number is that of the fix's commit, which says nothing to a reader.
    return re.sub(r"\A\s*\S+\.go:\d+:\s*", "", text)
