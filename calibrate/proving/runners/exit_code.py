"""Any command as a runner: it is one test, which passes on exit code 0."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from calibrate.proving.checkout_pool import CheckoutPool, Files
from calibrate.proving.runners.compile_errors import shows_compile_error
from calibrate.proving.runners.runner import FailedTest, Request, Results, Runner, ending_of
from calibrate.schema.naming import command_name


class ExitCodeRunner(Runner):
    names_tests = selects_tests = False

    @classmethod
    def accepts(cls, argv: Sequence[str]) -> bool:
        return True

    def run(
        self, pool: CheckoutPool, files: Files, request: Request, timeout: float | None = None
    ) -> Results:
        first = self._once(pool, files, timeout)
        if not (first.failures and request.confirm):
            return first
        second = self._once(pool, files, timeout)
        return replace(first, failures=[replace(first.failures[0], flaky=True)]) if second.passed else second

    def _once(self, pool: CheckoutPool, files: Files, timeout: float | None) -> Results:
        with pool.checkout(files) as checkout:
            finished = checkout.run(self.argv, timeout) if checkout.ready else None
        if finished is None or finished.ending == "not-started":
            return Results(finished, checkout.setup)
        name, ending = command_name(shlex.join(self.argv)), ending_of(finished)
        results = Results(finished, checkout.setup, seconds={name: finished.seconds})
        if finished.passed:
            return replace(results, passed=[name])
        output = (finished.stdout + finished.stderr).decode(errors="replace")
        if finished.ending == "exited" and shows_compile_error(output):
            return replace(results, built=False)
        return replace(results, failures=[FailedTest(name, f"{name} {ending}", f"it {ending}", output)])
