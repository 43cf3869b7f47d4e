"""One run of the project's pytest, with the probe plugged in."""

import importlib.util
import json
import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from calibrate.errors import CalibrationError
from calibrate.proving.checkout_pool import CheckoutPool, Files, ReadyCheckout
from calibrate.proving.runners.pytest.stages import stages
from calibrate.proving.runners.pytest.warm import WarmStarts
from calibrate.proving.runners.runner import FailedTest, Request, Results, Runner
from calibrate.system.commands import script_position
from calibrate.system.fork_server import ServerLost
from calibrate.system.process import Finished
from calibrate.system.redaction import redact
from calibrate.system.text import clip

_PLUGINS = {"fork_point.py": "_calibration_fork_point", "probe.py": "_calibration_probe"}
_NO_COVERAGE = (
    "The tests' Python cannot load `coverage`, so each plant runs the whole suite. "
    "Install `coverage` beside pytest, and only the tests that reach a plant will run."
)
_NO_PLUGINS = (
    "pytest cannot load the plugins that prove plants, since --witness-cmd keeps PYTHONPATH from it, as `python -I`, "
    "`env -i` and containers do. Start pytest without that, or wrap the command in `sh -c '…'` to run it whole "
    "for each plant."
)
_NO_TESTS_COLLECTED = 5


class _Failure(BaseModel):
    test: str
    phase: str
    error: str = ""
    message: str = ""
    flaky: bool = False


class _Probed(BaseModel):
    built: bool = False
    seconds: dict[str, float] = {}
    passed: list[str] = []
    skipped: list[str] = []
    failures: list[_Failure] = []
    lines: dict[str, dict[int, list[int]]] | None = None
    modules: dict[str, str | None] = {}


class PytestRunner(Runner):
    name = "pytest"
    reuses_checkouts = True
    test_files = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__(argv)
        self._warm = WarmStarts()

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return _position(argv) is not None

    def stages(self, source: str, tests: Sequence[str], known: Sequence[str]) -> list[list[str]]:
        return stages(source, tests, known)

    def run(
        self, pool: CheckoutPool, files: Files, request: Request, timeout: float | None = None
    ) -> Results:
        own = (path for path in request.own if path.endswith(".py"))
        modules = {name: path for path in own if (name := _module_name(pool.change.entries, path))}
        functions = request.functions or ()
        all_tests = functions and all(name.rpartition(".")[2].startswith("test") for _, name in functions)
        asked = {
            **asdict(request),
            "functions": [[path, name.replace(".", "::")] for path, name in functions] if all_tests else None,
            "cover": [path for path in request.cover if path.endswith(".py")],
            "modules": list(modules),
        }
        with pool.checkout(files) as checkout:
            if not checkout.ready:
                return Results(None, checkout.setup)
            asked["replaced"] = [str(checkout.root / path) for path in files]
            try:
                finished, probed = self._probe(pool, checkout, files, asked, timeout)
            except ServerLost:
                return self.run(pool, files, request, timeout)  # Cold, and in a checkout that is clean.
            if asked["cover"] and finished.passed and probed.built and probed.lines is None:
                checkout.proof.listener.warn(_NO_COVERAGE)
            # A run that was stopped at a limit may not have come as far as a verdict on that.
            loaded = probed.built or finished.passed or finished.ending != "exited"
            return Results(
                finished,
                checkout.setup,
                built=loaded and not any(each.phase == "collect" for each in probed.failures),
                found_none=finished.code == _NO_TESTS_COLLECTED,
                seconds=probed.seconds,
                passed=probed.passed,
                skipped=probed.skipped,
                failures=[_failed_test(each) for each in probed.failures if each.phase != "collect"],
                lines=probed.lines or {},
                foreign_copy=_foreign_copy(probed, modules, checkout.root),
            )

    def _probe(
        self,
        pool: CheckoutPool,
        checkout: ReadyCheckout,
        files: Files,
        asked: Mapping[str, object],
        timeout: float | None,
    ) -> tuple[Finished, _Probed]:
        folder = checkout.scratch.path / "probe"
        if not folder.exists():
            _install_probe(folder)
        result = folder / "result.json"
        result.unlink(missing_ok=True)
        (folder / "request.json").write_text(
            json.dumps({**asked, "result": str(result), "libraries": str(folder / "libraries")})
        )
        after = (_position(self.argv) or 0) + 1
        env = {
            "_PROBE_REQUEST": str(folder / "request.json"),
            "PYTHONPATH": os.pathsep.join(filter(None, [checkout.env["PYTHONPATH"], str(folder)])),
            # Test ids and results must not depend on the order of a set.
            "PYTHONHASHSEED": checkout.env.get("PYTHONHASHSEED", "0"),
        }
        plugins = [word for name in _PLUGINS.values() for word in ("-p", name)]
        # `env PYTHONPATH=…` replaces ours, and the plugins would go with it.
        start = [f"{w}{os.pathsep}{folder}" if w.startswith("PYTHONPATH=") else w for w in self.argv[:after]]
        argv = [*start, *plugins, *self.argv[after:]]
        # Settings are read before the fork, and a new file may hide a module that is loaded by then.
        only_code = all(path.endswith(".py") and path in pool.change.entries for path in files)
        # The traced run vouches for the command, so it is always a real start.
        forks = _is_direct(self.argv[:after]) and only_code and not asked["cover"]
        finished = self._warm.run(pool, checkout, files, argv, env, timeout) if forks else None
        finished = finished or checkout.run(argv, timeout, env)
        try:
            return finished, _Probed.model_validate(json.loads(result.read_bytes()))
        except (OSError, ValueError):
            if b"No module named '_calibration_" in finished.stderr:
                raise CalibrationError("setup-failed", _NO_PLUGINS) from None
            return finished, _Probed()


def _position(argv: Sequence[str]) -> int | None:
    """Where pytest stands in `pytest …`, `python -m pytest …` or `uv run pytest …`."""
    for index, word in enumerate(argv):
        if os.path.basename(word) in ("pytest", "py.test") and (
            index == 0 or argv[index - 1] not in ("--with", "-e")
        ):
            return index
    return None


def _is_direct(words: Sequence[str]) -> bool:
    """`pytest` or `python -m pytest`. Whatever else stands before pytest may have work to do for each run."""
    return len(words) == 1 or (
        os.path.basename(words[0]).startswith("python")
        and words[-2] == "-m"
        and script_position(words) is None
    )


def _install_probe(folder: Path) -> None:
    (folder / "libraries").mkdir(parents=True)
    for file, name in _PLUGINS.items():
        shutil.copyfile(Path(__file__).with_name(file), folder / f"{name}.py")
    # Our coverage is lent to a project that has none; nothing else of ours comes with it.
    spec = importlib.util.find_spec("coverage")
    if spec and spec.origin:
        (folder / "libraries" / "coverage").symlink_to(Path(spec.origin).parent)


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


def _foreign_copy(probed: _Probed, modules: Mapping[str, str], root: Path) -> str | None:
    for name, loaded in probed.modules.items():
        if loaded and not (root / loaded).resolve().is_relative_to(root):
            return (
                f"imports {name} from {loaded}, not from the checkout's {modules[name]}, so it would never see a "
                "plant. Remove what puts that path first, or install the checkout with --setup-cmd."
            )
    return None
