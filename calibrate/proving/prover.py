"""A runner as a witness: only the tests that reach a plant run, up to the first that fails."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal

from calibrate.checkout.prepare import require_setup
from calibrate.proving.build_check import unviable
from calibrate.proving.checkout_pool import CANARY, CheckoutPool, Files, time_limit
from calibrate.proving.runners.names import lasting_name
from calibrate.proving.runners.runner import (
    BrokenWitness,
    FailedTest,
    Request,
    Results,
    Runner,
    describe_failure,
    ending_of,
    require_passed,
)
from mutants.apply import last_line
from mutants.languages import language_of
from mutants.plant import Exclusion, Plant

MOST_FLAKY_TESTS = 3


@dataclass(frozen=True)
class Trial:
    """What a witness made of one mutant. Only `failed` is a proof."""

    outcome: Literal["failed", "survived", "flaky", "unprepared", "unviable"]
    witness: str | None = None

    def applied_to(self, plant: Plant) -> Plant | Exclusion:
        if self.outcome == "unviable":
            return unviable(plant, "it does not compile or load")
        if self.outcome != "failed":
            return plant
        return plant.model_copy(update={"proof": "witnessed", "witnessed_by": self.witness})


class Prover:
    def __init__(self, pool: CheckoutPool, runner: Runner, lines: Mapping[str, Set[int]]) -> None:
        """Runs the original, noting who reaches the files of `lines`. Raises `BrokenWitness`."""
        self._pool, self._runner = pool, runner
        original = runner.run(pool, {}, Request(cover=list(lines), own=list(lines)))
        require_setup(original.setup)
        assert original.finished is not None
        if original.found_none or (original.all_passed and not original.passed):
            raise BrokenWitness(
                f"ran no test on the original. Name the tests in the command.\n{original.finished.last_words}"
            )
        require_passed(original.finished, pool.change)
        if original.failures:
            raise BrokenWitness(describe_failure(original.failures[0], "on the original"))
        if original.foreign_copy:
            raise BrokenWitness(original.foreign_copy)
        self._covered, self._tests = original.lines, list(original.seconds)
        self._seconds: dict[str, float] = {}
        self._note_times(original)
        self._passed = len(original.passed)
        self._unfit: set[str] = set()
        self._flaky = self._fail_when_repeated(lines)

    def notices(self, paths: Sequence[str]) -> bool:
        """The canary: whether tests fail once these files are destroyed, or are gone because they stood in them."""
        results = self._run(dict.fromkeys(paths, CANARY), Request(stop=True))
        return not results.all_passed or len(results.passed) < self._passed

    def reaching(self, plant: Plant) -> list[Request]:
        """The runs to try in turn."""
        covered = self._covered.get(plant.file)
        if not covered:
            # The file may still run in a child process, where coverage does not see it.
            return self._runner.unmeasured_stages(plant.file)
        data = self._pool.change.read(plant.file)
        lines = language_of(plant.file).statement_lines(data, plant.line, last_line(plant))
        numbers = sorted({number for line in lines for number in covered.get(line, ())})
        tests = [self._tests[number] for number in numbers if number >= 0]
        at_import = bool(numbers) and numbers[0] < 0
        stages = [Request(tests=each) for each in self._runner.stages(plant.file, tests, self._tests)]
        return [*stages, *([Request()] if at_import else [])]

    def trial(self, plant: Plant) -> Trial:
        files = self._pool.files_of(plant)
        for stage in self.reaching(plant):
            trial = self._try(files, stage)
            if trial.outcome != "survived":
                return trial
        return Trial("survived")

    def _try(self, files: Files, stage: Request) -> Trial:
        without = set(self._flaky)
        for _ in range(MOST_FLAKY_TESTS):
            request = replace(stage, without=sorted(without), stop=True, confirm=True)
            results = self._run(files, request)
            if results.finished is None or results.finished.ending == "not-started":
                return Trial("unprepared")
            if results.all_passed or results.found_none:
                return Trial("survived")
            if not results.built:
                # The whole suite is known to build on the original, but a choice of its tests is not.
                return Trial("unviable" if stage.tests is None or self._run({}, request).built else "flaky")
            if not results.failures:
                return self._confirm_crash(files, request)
            failure = results.failures[0]
            name = lasting_name(failure.test, self._tests)
            if not failure.flaky and self._passes_on_original(name):
                return Trial("failed", failure.witness if name == failure.test else name)
            without.add(name)
            if without.issuperset(self._tests):
                break
        return Trial("flaky")

    def _confirm_crash(self, files: Files, request: Request) -> Trial:
        """No one test failed: the runner hung, ran out of memory or died."""
        again, original = self._run(files, request), self._run({}, request)
        if not original.all_passed or again.finished is None or again.all_passed or not again.built:
            return Trial("flaky")
        return Trial("failed", f"{self._runner.name} {ending_of(again.finished)}")

    def _passes_on_original(self, test: str) -> bool:
        """A test that needs its neighbours fails without them, and any test fails once its service is down.

        So a pass is never remembered: it must come after the failure that it vouches for.
        """
        if test not in self._unfit:
            results = self._run({}, Request(tests=[test]))
            if results.has_passed(test):
                return True
            self._unfit.add(test)
            if failure := results.failure_of(test):
                self._warn_of(failure)
        return False

    def _warn_of(self, failure: FailedTest) -> None:
        when = "on the original when it is run again, so it proves nothing"
        self._pool.proof.listener.warn(f"The test command {describe_failure(failure, when)}")

    def _fail_when_repeated(self, lines: Mapping[str, Set[int]]) -> frozenset[str]:
        """One pass may be luck, so the tests that could become witnesses run on the original again."""
        covered = self._covered
        numbers = {n for path in lines for line in lines[path] for n in covered.get(path, {}).get(line, ())}
        whole = -1 in numbers or not covered or not all(covered.get(path) for path in lines)
        if not numbers and not whole:
            return frozenset()
        again = self._run({}, Request(tests=None if whole else [self._tests[n] for n in sorted(numbers)]))
        if again.finished and not self._runner.names_tests:
            require_passed(
                again.finished, self._pool.change, "on the original after passing once, so it is flaky"
            )
        if again.failures:
            self._warn_of(again.failures[0])
        self._note_times(again)  # Tracing is slow, so time limits are better set from this run.
        return frozenset(lasting_name(failure.test, self._tests) for failure in again.failures)

    def _note_times(self, results: Results) -> None:
        if results.finished and results.finished.ending == "exited":
            self._seconds.update(results.seconds)
            self._overhead = max(0.0, results.finished.seconds - sum(results.seconds.values()))

    def _run(self, files: Files, request: Request) -> Results:
        # A runner may run more than it is asked to, so only one that is exact gets a shorter limit.
        asked = request.tests if self._covered else None
        tests = asked if asked is not None and all(each in self._seconds for each in asked) else self._seconds
        expected = self._overhead + sum(self._seconds[test] for test in tests)
        return self._runner.run(self._pool, files, request, time_limit(expected))
