"""`python -m unittest`, Django's `test` command, and a `runtests.py` that is built on either."""

import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePosixPath

from calibrate.proving.checkout_pool import CheckoutPool, Files, ReadyCheckout
from calibrate.proving.inside.startup import UNITTEST_REQUEST
from calibrate.proving.runners.exit_code import ExitCodeRunner
from calibrate.proving.runners.probed import Probed, ProbedRunner, probe_environment, question, results_of
from calibrate.proving.runners.reporting import files_asked
from calibrate.proving.runners.runner import Request, Results
from calibrate.system.process import Finished

_DJANGO = ("manage.py", "django", "django-admin")
_UNSEEN = (
    "The test command ran no unittest suite that could be watched, as happens in a container or with a runner that "
    "starts pytest. So it is run whole each time, and counts as one test. If it starts pytest, name pytest itself."
)


class UnittestRunner(ProbedRunner):
    name = "the test runner"

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        names = [PurePosixPath(word).name for word in argv if " " not in PurePosixPath(word).name]
        return "runtests.py" in names or any(
            pair == ("-m", "unittest") or (pair[0] in _DJANGO and pair[1] == "test")
            for pair in pairwise(names)
        )

    def run(
        self, pool: CheckoutPool, files: Files, request: Request, timeout: float | None = None
    ) -> Results:
        if not self.names_tests:
            return ExitCodeRunner(self.argv).run(pool, files, request, timeout)
        with pool.checkout(files) as checkout:
            if not checkout.ready:
                return Results(None, checkout.setup)
            asked, load = question(pool, checkout, files, request), files_asked(request)
            load = (
                load if load and all(path in pool.change.entries or path in files for path in load) else None
            )
            finished, probed = self._probe(checkout, {**asked, "load": load}, timeout)
            if load and probed and probed.found_none and not probed.discovered:
                # Another test file may import these.
                finished, probed = self._probe(checkout, {**asked, "load": None}, timeout)
            if probed or files or not finished.passed:
                return results_of(checkout, asked, finished, probed or Probed())
        pool.proof.listener.warn(_UNSEEN)
        self.names_tests = self.selects_tests = False
        return self.run(pool, files, request, timeout)

    def _probe(
        self, checkout: ReadyCheckout, asked: Mapping[str, object], timeout: float | None
    ) -> tuple[Finished, Probed | None]:
        """None when no process came as far as running a suite."""
        folder = checkout.scratch.path / "probe"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        request = folder / "request"
        request.write_text(json.dumps({**asked, "root": str(checkout.root), "results": str(folder)}))
        env = {**probe_environment(checkout), UNITTEST_REQUEST: str(request)}
        finished, parts = checkout.run(self.argv, timeout, env), []
        for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime_ns):
            with suppress(ValueError):
                parts.append(Probed.model_validate(json.loads(path.read_bytes())))
        return finished, _joined(parts) if parts else None


def _joined(parts: Sequence[Probed]) -> Probed:
    """A script may start a process for each part of the suite. Their lines are then left unmeasured."""
    if len(parts) == 1:
        return parts[0]
    failures = [failure for part in parts for failure in part.failures]
    return Probed(
        built=all(part.built for part in parts),
        found_none=all(part.found_none for part in parts),
        discovered=any(part.discovered for part in parts),
        seconds={test: seconds for part in parts for test, seconds in part.seconds.items()},
        passed=[
            test for part in parts for test in part.passed if all(each.test != test for each in failures)
        ],
        skipped=[test for part in parts for test in part.skipped],
        failures=failures,
        lines={},
        modules={name: file for part in parts for name, file in part.modules.items() if file},
    )
