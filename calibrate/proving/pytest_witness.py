"""pytest as a witness: only the tests that reach a plant run, up to the first that fails."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from calibrate.proving.bench import CANARY, Bench, Files, time_limit
from calibrate.proving.command import BrokenWitness, Trial, ending_of, require_passed
from calibrate.proving.pytest_run import Probed, Request, run_pytest
from calibrate.proving.reach import function_of, stages, traced_lines
from calibrate.system.process import Finished
from calibrate.workplace.prepare import require_setup
from mutants.plant import Plant

NO_TESTS_COLLECTED = 5
MOST_UNSTEADY_TESTS = 3


class PytestWitness:
    def __init__(self, bench: Bench, argv: Sequence[str], lines: Mapping[str, set[int]]) -> None:
        """Runs the original, noting who reaches the files of `lines`. Raises `BrokenWitness`."""
        self._bench, self._argv = bench, argv
        python = [path for path in lines if path.endswith(".py")]
        modules = {name: path for path in python if (name := module_name(bench, path))}
        with bench.variant({}) as original:
            require_setup(original.setup)
            finished, probed = run_pytest(original, argv, Request(cover=python, modules=list(modules)))
            if finished.code == NO_TESTS_COLLECTED or (finished.passed and not probed.passed):
                raise BrokenWitness(
                    f"ran no test on the original. Name the tests in the command.\n{finished.last_words}"
                )
            require_passed(finished)
            require_own_copy(probed, modules, original.root)
        self._baseline = probed
        self._tests = list(probed.seconds)
        self._sizes = Counter(map(function_of, self._tests))
        self._overhead = max(0.0, finished.seconds - sum(probed.seconds.values()))
        self._passes_alone: dict[str, bool] = {}
        self._unsteady = self._fail_when_repeated(lines)

    def notices(self, paths: Sequence[str]) -> bool:
        """The canary: whether the tests fail once these files are destroyed."""
        finished, _ = self._run(dict.fromkeys(paths, CANARY), None)
        return finished is None or not finished.passed

    def reaching(self, plant: Plant) -> list[list[str] | None]:
        """The runs to try in turn; None is the whole suite."""
        covered = (self._baseline.lines or {}).get(plant.file)
        if not covered:
            return [None]  # The file may still run in a child process, where coverage does not see it.
        lines = traced_lines(self._bench.change.read(plant.file), plant)
        numbers = sorted({number for line in lines for number in covered.get(line, ())})
        tests = [self._tests[number] for number in numbers if number >= 0]
        at_import = bool(numbers) and numbers[0] < 0
        return [*stages(plant.file, tests, self._sizes), *([None] if at_import else [])]

    def trial(self, plant: Plant) -> Trial:
        files = self._bench.files_of(plant)
        for tests in self.reaching(plant):
            trial = self._try(files, tests)
            if trial.outcome != "survived":
                return trial
        return Trial("survived")

    def _try(self, files: Files, tests: list[str] | None) -> Trial:
        without = set(self._unsteady)
        for _ in range(MOST_UNSTEADY_TESTS):
            finished, probed = self._run(files, tests, without)
            if finished is None:
                return Trial("unprepared")
            if finished.passed or finished.code == NO_TESTS_COLLECTED:
                return Trial("survived")
            if not probed.failures or probed.failures[0].phase == "collect":
                return self._confirm_crash(files, tests, without)
            failure = probed.failures[0]
            if not failure.flaky and self._passes_on_original(failure.test):
                return Trial("failed", failure.test)
            without.add(failure.test)
        return Trial("flaky")

    def _confirm_crash(self, files: Files, tests: list[str] | None, without: set[str]) -> Trial:
        """No one test failed: pytest hung, ran out of memory or could not import the mutant."""
        original, _ = self._run({}, tests, without)
        again, _ = self._run(files, tests, without)
        if original is None or not original.passed or again is None or again.passed:
            return Trial("flaky")
        return Trial("failed", f"pytest {ending_of(again)}")

    def _passes_on_original(self, test: str) -> bool:
        """A test that needs its neighbours fails without them, plant or no plant."""
        if test not in self._passes_alone:
            self._passes_alone[test] = test in self._run({}, [test])[1].passed
        return self._passes_alone[test]

    def _fail_when_repeated(self, lines: Mapping[str, set[int]]) -> frozenset[str]:
        """One pass may be luck, so the tests that could become witnesses run on the original again."""
        covered = self._baseline.lines or {}
        numbers = {n for path in lines for line in lines[path] for n in covered.get(path, {}).get(line, ())}
        whole = -1 in numbers or not all(covered.get(path) for path in lines)
        if not numbers and not whole:
            return frozenset()
        tests = None if whole else [self._tests[number] for number in sorted(numbers)]
        finished, probed = self._run({}, tests, stop=False)
        # Tracing is slow, so time limits are better set from this run.
        if finished and finished.ending == "exited":
            self._baseline.seconds.update(probed.seconds)
            self._overhead = max(0.0, finished.seconds - sum(probed.seconds.values()))
        return frozenset(failure.test for failure in probed.failures)

    def _run(
        self, files: Files, tests: list[str] | None, without: set[str] | None = None, *, stop: bool = True
    ) -> tuple[Finished | None, Probed]:
        seconds = self._baseline.seconds
        expected = self._overhead + sum(
            seconds.get(test, 0.0) for test in (seconds if tests is None else tests)
        )
        request = Request(tests=tests, without=sorted(without or ()), stop=stop)
        with self._bench.variant(files) as variant:
            return (
                run_pytest(variant, self._argv, request, time_limit(expected))
                if variant.ready
                else (None, Probed())
            )


def module_name(bench: Bench, path: str) -> str | None:
    """The dotted name of a file in a package, or directly under `src`."""
    file = PurePosixPath(path)
    parts = [] if file.stem == "__init__" else [file.stem]
    for folder in file.parents:
        if f"{folder}/__init__.py" not in bench.change.entries:
            return ".".join(reversed(parts)) if folder != file.parent or folder.name == "src" else None
        parts.append(folder.name)
    return None


def require_own_copy(probed: Probed, modules: Mapping[str, str], root: Path) -> None:
    for name, loaded in probed.modules.items():
        if loaded and not (root / loaded).resolve().is_relative_to(root):
            raise BrokenWitness(
                f"imports {name} from {loaded}, not from the checkout's {modules[name]}, so it would never see a "
                "plant. Remove what puts that path first, or install the checkout with --setup-cmd."
            )
