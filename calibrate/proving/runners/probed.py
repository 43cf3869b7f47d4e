"""What the Python runners share: what a probe in the project's Python is asked, and what it answers."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from calibrate.proving.checkout_pool import CheckoutPool, Files, ReadyCheckout
from calibrate.proving.inside.databases import GUARDED
from calibrate.proving.runners.runner import FailedTest, Request, Results, Runner
from calibrate.proving.runners.stages import stages
from calibrate.system.process import Finished
from calibrate.system.redaction import redact
from calibrate.system.text import clip

_NO_COVERAGE = (
    "The tests' Python cannot load `coverage`, so each plant runs the whole suite. "
    "Install `coverage` beside them, and only the tests that reach a plant will run."
)


class _Failure(BaseModel):
    test: str
    phase: str
    error: str = ""
    message: str = ""
    flaky: bool = False


class Probed(BaseModel):
    built: bool = False
    found_none: bool = False
    discovered: bool = False
    """Whether a search for test files came upon one that was asked for."""
    seconds: dict[str, float] = {}
    passed: list[str] = []
    skipped: list[str] = []
    failures: list[_Failure] = []
    lines: dict[str, dict[int, list[int]]] | None = None
    modules: dict[str, str | None] = {}


class ProbedRunner(Runner):
    """A test is `path::Class::function`."""

    reuses_checkouts = True
    test_files = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")

    def stages(self, source: str, tests: Sequence[str], known: Sequence[str]) -> list[list[str]]:
        return stages(source, tests, known)


def question(pool: CheckoutPool, checkout: ReadyCheckout, files: Files, request: Request) -> dict[str, Any]:
    own = (path for path in request.own if path.endswith(".py"))
    functions = request.functions or ()
    all_tests = functions and all(name.rpartition(".")[2].startswith("test") for _, name in functions)
    return {
        **asdict(request),
        "functions": [[path, name.replace(".", "::")] for path, name in functions] if all_tests else None,
        "cover": [path for path in request.cover if path.endswith(".py")],
        "modules": {name: path for path in own if (name := _module_name(pool.change.entries, path))},
        "replaced": [str(checkout.root / path) for path in files],
    }


def probe_environment(checkout: ReadyCheckout) -> dict[str, str]:
    # Test ids and results must not depend on the order of a set.
    return {"PYTHONHASHSEED": checkout.env.get("PYTHONHASHSEED", "0"), GUARDED: str(checkout.root)}


def results_of(
    checkout: ReadyCheckout, asked: Mapping[str, Any], finished: Finished, probed: Probed
) -> Results:
    if asked["cover"] and finished.passed and probed.built and probed.lines is None:
        checkout.proof.listener.warn(_NO_COVERAGE)
    # A run that was stopped at a limit may not have come as far as a verdict on that.
    loaded = probed.built or finished.passed or finished.ending != "exited"
    return Results(
        finished,
        checkout.setup,
        built=loaded and not any(each.phase == "collect" for each in probed.failures),
        found_none=probed.found_none,
        seconds=probed.seconds,
        passed=probed.passed,
        skipped=probed.skipped,
        failures=[_failed_test(each) for each in probed.failures if each.phase != "collect"],
        lines=probed.lines or {},
        foreign_copy=_foreign_copy(probed, asked["modules"], checkout.root),
    )


def _failed_test(failure: _Failure) -> FailedTest:
    first_line = re.sub(r"0x[0-9a-f]{6,}", "0x…", redact(failure.message).partition("\n")[0])
    summary = clip(f"{failure.error}: {first_line}", 200)
    return FailedTest(failure.test, failure.test, summary, failure.message, failure.error, failure.flaky)


def _module_name(entries: Collection[str], path: str) -> str | None:
    """The dotted name of a file in a package, or directly under `src`."""
    file = PurePosixPath(path)
    parts = [] if file.stem == "__init__" else [file.stem]
    for folder in file.parents:
        if f"{folder}/__init__.py" not in entries:
            return ".".join(reversed(parts)) if folder != file.parent or folder.name == "src" else None
        parts.append(folder.name)
    return None


def _foreign_copy(probed: Probed, modules: Mapping[str, str], root: Path) -> str | None:
    for name, loaded in probed.modules.items():
        if loaded and not (root / loaded).resolve().is_relative_to(root):
            return (
                f"imports {name} from {loaded}, not from the checkout's {modules[name]}, so it would never see a "
                "plant. Remove what puts that path first, or install the checkout with --setup-cmd."
            )
    return None
