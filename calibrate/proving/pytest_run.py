"""One run of the project's pytest, with the probe plugged in."""

import importlib.util
import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from calibrate.proving.bench import Variant
from calibrate.system.process import Finished

_PLUGIN = "_calibration_probe"


@dataclass(frozen=True)
class Request:
    tests: Sequence[str] | None = None
    """Only these tests."""
    files: Sequence[str] | None = None
    """Only these test files."""
    without: Sequence[str] = ()
    stop: bool = False
    """End at the first failure, and run that test again."""
    cover: Sequence[str] = ()
    modules: Sequence[str] = ()
    """Report which file each of these was loaded from."""


class Failure(BaseModel):
    test: str
    phase: str
    error: str
    message: str
    flaky: bool = False


class Probed(BaseModel):
    seconds: dict[str, float] = {}
    passed: list[str] = []
    failures: list[Failure] = []
    lines: dict[str, dict[int, list[int]]] | None = None
    """By file and line, the tests that reach it, as indexes into `seconds`."""
    modules: dict[str, str | None] = {}


def pytest_position(argv: Sequence[str]) -> int | None:
    """Where pytest stands in `pytest …`, `python -m pytest …` or `uv run pytest …`."""
    for index, word in enumerate(argv):
        if os.path.basename(word) in ("pytest", "py.test") and (
            index == 0 or argv[index - 1] not in ("--with", "-e")
        ):
            return index
    return None


def run_pytest(
    variant: Variant, argv: Sequence[str], request: Request, timeout: float | None = None
) -> tuple[Finished, Probed]:
    folder = variant.place.path / "probe"
    if not folder.exists():
        _install_probe(folder)
    result = folder / "result.json"
    result.unlink(missing_ok=True)
    (folder / "request.json").write_text(
        json.dumps({**asdict(request), "result": str(result), "libraries": str(folder / "libraries")})
    )
    after = (pytest_position(argv) or 0) + 1
    env = {
        "_PROBE_REQUEST": str(folder / "request.json"),
        "PYTHONPATH": os.pathsep.join(filter(None, [variant.env["PYTHONPATH"], str(folder)])),
        # Test ids and results must not depend on the order of a set.
        "PYTHONHASHSEED": variant.env.get("PYTHONHASHSEED", "0"),
    }
    finished = variant.run([*argv[:after], "-p", _PLUGIN, *argv[after:]], timeout, env)
    try:
        return finished, Probed.model_validate(json.loads(result.read_bytes()))
    except (OSError, ValueError, ValidationError):
        return finished, Probed()


def _install_probe(folder: Path) -> None:
    (folder / "libraries").mkdir(parents=True)
    shutil.copyfile(Path(__file__).with_name("probe.py"), folder / f"{_PLUGIN}.py")
    # Our coverage is lent to a project that has none; nothing else of ours comes with it.
    spec = importlib.util.find_spec("coverage")
    if spec and spec.origin:
        (folder / "libraries" / "coverage").symlink_to(Path(spec.origin).parent)
