"""One run of the project's pytest, with the probe plugged in."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.proving.checkout_pool import CheckoutPool, Files, ReadyCheckout
from calibrate.proving.runners.probed import Probed, ProbedRunner, probe_environment, question, results_of
from calibrate.proving.runners.pytest.warm import WarmStarts
from calibrate.proving.runners.runner import Request, Results
from calibrate.system.commands import script_position
from calibrate.system.fork_server import ServerLost
from calibrate.system.process import Finished

_PLUGINS = {"fork_point.py": "_calibration_fork_point", "probe.py": "_calibration_probe"}
_NO_PLUGINS = (
    "pytest cannot load the plugins that prove plants, since --witness-cmd keeps PYTHONPATH from it, as `python -I`, "
    "`env -i` and containers do. Start pytest without that, or wrap the command in `sh -c '…'` to run it whole "
    "for each plant."
)
_NO_TESTS_COLLECTED = 5


class PytestRunner(ProbedRunner):
    name = "pytest"

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__(argv)
        self._warm = WarmStarts()

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return _position(argv) is not None

    def run(
        self, pool: CheckoutPool, files: Files, request: Request, timeout: float | None = None
    ) -> Results:
        with pool.checkout(files) as checkout:
            if not checkout.ready:
                return Results(None, checkout.setup)
            asked = question(pool, checkout, files, request)
            try:
                finished, probed = self._probe(pool, checkout, files, asked, timeout)
            except ServerLost:
                return self.run(pool, files, request, timeout)  # Cold, and in a checkout that is clean.
            results = results_of(checkout, asked, finished, probed)
            return replace(results, found_none=finished.code == _NO_TESTS_COLLECTED)

    def _probe(
        self,
        pool: CheckoutPool,
        checkout: ReadyCheckout,
        files: Files,
        asked: Mapping[str, object],
        timeout: float | None,
    ) -> tuple[Finished, Probed]:
        folder = checkout.scratch.path / "probe"
        if not folder.exists():
            _install_probe(folder)
        result = folder / "result.json"
        result.unlink(missing_ok=True)
        (folder / "request.json").write_text(json.dumps({**asked, "result": str(result)}))
        after = (_position(self.argv) or 0) + 1
        env = {
            "_PROBE_REQUEST": str(folder / "request.json"),
            "PYTHONPATH": os.pathsep.join(filter(None, [checkout.env["PYTHONPATH"], str(folder)])),
            **probe_environment(checkout),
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
            return finished, Probed.model_validate(json.loads(result.read_bytes()))
        except (OSError, ValueError):
            if b"No module named '_calibration_" in finished.stderr:
                raise CalibrationError("setup-failed", _NO_PLUGINS) from None
            return finished, Probed()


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
    folder.mkdir()
    for file, name in _PLUGINS.items():
        shutil.copyfile(Path(__file__).with_name(file), folder / f"{name}.py")
