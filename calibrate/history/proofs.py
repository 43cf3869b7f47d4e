"""A fix is proven by a test of its own that fails without it, for the bug's sake, and passes with it.

The test runs at the fix and at earlier commits. A result is cached only if no passing trouble, such as a service
that is down or a busy machine, can explain it.
"""

import json
import re
import threading
import time
from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from pydantic import TypeAdapter

from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.git.history import carried_over, files_naming
from calibrate.history.code_version import code_version
from calibrate.history.estimate import Estimate
from calibrate.history.file_versions import FileVersions
from calibrate.history.fix import Fix
from calibrate.history.settled import Settled
from calibrate.proving.build_check import builds
from calibrate.proving.checkout_pool import CheckoutPool, Files, time_limit
from calibrate.proving.project_tests import TestsUnusable
from calibrate.proving.proof_setup import ProofSetup, environment_of
from calibrate.proving.python_hooks import python_hooks
from calibrate.proving.runners import witness_runner
from calibrate.proving.runners.names import lasting_name
from calibrate.proving.runners.runner import (
    BrokenWitness,
    FailedTest,
    Request,
    Results,
    describe_failure,
    require_passed,
)
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.pool import parallel
from calibrate.system.redaction import redact
from calibrate.system.text import count
from mutants.apply import apply_edits
from mutants.eligibility import is_test
from mutants.fixes.hunks import changed_units
from mutants.fixes.inline import with_tests_of
from mutants.outline import Unit
from mutants.plant import Edit

MOST_DATA_READERS = 8
MOST_NEAR_TESTS = 30

State = Literal["shows", "passes", "unknown"]

PASS_BEFORE = "its tests pass before the fix too"
MISSING_NAME = "its tests fail before the fix only for want of a new name"
FAIL_AFTER = "its tests do not pass after the fix"
UNBUILT = "its tests do not build before the fix, as for want of a new name"
DIED = "its tests die before the fix, with no one test to blame"
HANG = "its tests hang or run out of memory"
LEFT_OUT = "the test command leaves its tests out"
NO_OWN_TESTS = "it changes only test data or helpers, and no few test files can be told to use them"
SKIPPED = "some of its tests are skipped, and no other shows the bug"
FLAKY = "its tests give other results when they are run again"
# Not `LEFT_OUT`: a suite that finds its service down may exit with 0 before its first test.
_LASTING = (PASS_BEFORE, MISSING_NAME, UNBUILT)

# How Python, JavaScript, Ruby and PHP name what is not there. Elsewhere, such a test does not build.
_MISSING_NAMES = (
    re.compile(r"""(?:import name|attribute|argument|name|named|hasattr\(.*,) ['"]([\w.]+)['"]"""),
    re.compile(r"(\w+)\)? is not (?:a function|a constructor|defined)"),
    re.compile(
        r"(?:undefined (?:local variable or )?(?:method|function|constant)|uninitialized constant) \W?([\w:]+)"
    ),
)


@dataclass(frozen=True)
class RegressionTest:
    failure: FailedTest
    seconds: float
    """How long the fix's tests take when they pass."""
    hunks: tuple[int, ...] = ()
    """Those of the fix that the test needs, counted from 1; empty where that is not known."""


@dataclass(frozen=True)
class BrokenTests:
    """The tests do not work at all at this commit."""

    message: str
    summary: str


class Proofs(ExitStack):
    def __init__(self, proof: ProofSetup, versions: FileVersions, cache_file: CacheFile) -> None:
        super().__init__()
        self._proof, self._versions, self._repo = proof, versions, versions.repo
        self._runner = witness_runner(proof.options, self._repo)
        depends_on = (code_version(), environment_of(proof))
        kind = TypeAdapter[RegressionTest | BrokenTests | str](RegressionTest | BrokenTests | str)
        self._at_fix = Settled(
            ResultCache(cache_file, kind, "witness", *depends_on),
            lambda result: isinstance(result, RegressionTest) or result in _LASTING,
        )
        self._earlier = Settled(
            ResultCache[bool | None](cache_file, TypeAdapter(bool | None), "earlier", *depends_on),
            lambda shows: shows is not None,
        )
        self._states = Settled(
            ResultCache[State](cache_file, TypeAdapter(State), "state", *depends_on),
            lambda state: state != "unknown",
        )
        self._idle: list[CheckoutPool] = []
        self._lock = threading.Lock()
        self._expected: Sequence[Fix] = ()
        self._estimate = Estimate(proof)
        self.push(self._say_what_is_kept)
        self._hooks = self.enter_context(python_hooks(proof))

    def expect(self, fixes: Sequence[Fix]) -> None:
        """These may all be tried. The first to be run tells how long that will take."""
        self._expected = fixes
        if waiting := sum(not self._at_fix.is_known(_key(fix)) for fix in fixes):
            self._estimate.begin(waiting, selects_tests=self._runner.selects_tests)

    def witnesses(self, fixes: Sequence[Fix]) -> list[RegressionTest | str]:
        """For each fix, the test that shows its bug, or a fixed phrase that says why none does."""
        waiting = [fix for fix in fixes if not self._at_fix.is_known(_key(fix))]
        with self._proof.listener.progress("Running the tests of fixes", len(waiting)) as advance:
            parallel(self._result, waiting, self._proof.jobs, advance)
        return [each.summary if isinstance(each, BrokenTests) else each for each in map(self._result, fixes)]

    def cannot_run(self, fixes: Sequence[Fix]) -> bool:
        return all(isinstance(self._result(fix), BrokenTests) for fix in fixes)

    def is_in_doubt(self, fix: Fix) -> bool:
        return self._at_fix.is_known(_key(fix)) and not self._at_fix.is_kept(_key(fix))

    def account_for(self, fixes: Sequence[Fix]) -> None:
        """Says what it cost that the tests do not work everywhere. If nothing was proven, that is an error."""
        results = [*map(self._result, fixes)]
        if not (faults := [each for each in results if isinstance(each, BrokenTests)]):
            return
        if not any(isinstance(each, RegressionTest) for each in results):
            raise CalibrationError("setup-failed", faults[-1].message)
        self._proof.listener.warn(
            f"The tests do not work at {len(faults)} of {len(fixes)} fixes, which cost up to "
            f"{count(len(faults), 'past bug')}. Old commits often need packages that you have since "
            "removed or upgraded. Install any that is named below, or use the --setup-cmd in docs/guides/proving.md "
            f"that installs each commit's own. The latest: {faults[-1].message}"
        )

    def _result(self, fix: Fix) -> RegressionTest | BrokenTests | str:
        return self._at_fix.get_or_compute(_key(fix), lambda: self._witness(fix))

    def _say_what_is_kept(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is KeyboardInterrupt and (kept := sum(self._at_fix.is_kept(_key(f)) for f in self._expected)):
            self._proof.listener.note(
                f"The results for {count(kept, 'fix', 'fixes')} are kept. The same command goes on from there."
            )

    def shows_at(self, fix: Fix, known: RegressionTest, commit: str) -> bool:
        """Whether the test fails at that commit, and passes once this fix alone is made there."""
        key = f"shows {_key(fix)} {known.failure.test} {commit}"
        return bool(self._earlier.get_or_compute(key, lambda: self._shows_at(fix, known, commit)))

    def state_at(self, fix: Fix, known: RegressionTest, commit: str) -> State:
        """At that commit as it is. The test shows the bug if it fails as it did, or if the fix mends it."""

        def state() -> State:
            has_failed = False
            with self._pool(commit) as pool:
                for tests in self._test_files(fix, commit):
                    if (result := self._run_alone(pool, tests, known, fix)) is True:
                        return "passes"
                    if self._is_the_bug(result, known):
                        return "shows"
                    has_failed |= result is not None
            return "shows" if has_failed and self.shows_at(fix, known, commit) else "unknown"

        def state_if_readable() -> State:
            try:
                return state()
            except CalibrationError as error:
                if error.code != "git":
                    raise
                return "unknown"  # A clone may lack files of an old commit, which must not cost the other proofs.

        return self._states.get_or_compute(f"{_key(fix)} {known.failure.test} {commit}", state_if_readable)

    def _witness(self, fix: Fix) -> RegressionTest | BrokenTests | str:
        buggy = {path: self._versions.read(fix.parent, path) or b"" for path in fix.sources}
        for path in buggy.keys() & fix.inline_tests:
            buggy[path] = with_tests_of(path, buggy[path], self._versions.read(fix.commit, path))
        with self._pool(fix.commit) as pool:
            try:
                return self._failing_test(pool, fix, buggy)
            except BrokenWitness as error:
                return _broken(pool, error)

    def _failing_test(self, pool: CheckoutPool, fix: Fix, buggy: Files) -> RegressionTest | BrokenTests | str:
        """At the fix's commit. `buggy` holds its files as they were. Raises `BrokenWitness`."""
        request = replace(self._its_tests(fix), own=list(buggy))
        if request.files is None and self._runner.selects_tests and self._runner.test_files:
            return NO_OWN_TESTS
        after = self._runner.run(pool, {}, request)
        if request.functions and after.found_none:  # They serve tests in other files, or under other names.
            request = replace(request, functions=None)
            after = self._runner.run(pool, {}, request)
        finished = after.finished or after.setup
        assert finished is not None
        if not (after.found_none or (self._runner.names_tests and after.seconds)):
            require_passed(finished, pool.change, "after the fix")
        if after.foreign_copy:
            raise BrokenWitness(after.foreign_copy)
        if not after.passed:
            return self._unproven(pool, fix, after, LEFT_OUT if after.found_none else FAIL_AFTER)
        limit = time_limit(finished.seconds)
        started = time.monotonic()
        before = self._runner.run(pool, buggy, replace(request, confirm=True), limit)
        # Not the first run, which also compiles the code and migrates the database.
        self._estimate.tell(time.monotonic() - started)
        if before.finished and before.finished.ending != "exited" and not before.failures:
            return HANG
        if before.built and not before.failures:
            reason = SKIPPED if len(before.skipped) > len(after.skipped) else PASS_BEFORE
            return self._unproven(pool, fix, after, reason) if before.all_passed else DIED
        if not before.failures or not self._has_built(pool, buggy):
            return UNBUILT if self._only_builds_with_the_fix(pool, buggy, request, limit) else FLAKY
        new_names = self._new_names(fix)
        known_names = {*after.seconds, *after.skipped}
        named = [replace(each, test=lasting_name(each.test, known_names)) for each in before.failures]
        failures = [each for each in named if not _lacks_a_name(each.output, new_names)]
        fixed = [each for each in failures if after.has_passed(each.test)]
        if not fixed:
            return self._unproven(pool, fix, after, FAIL_AFTER if failures else MISSING_NAME)
        if not (steady := [each for each in fixed if not each.flaky]):
            return FLAKY
        known = RegressionTest(replace(steady[0], output=""), finished.seconds)
        known = replace(known, hunks=self._needed_hunks(pool, fix, known))
        # A service may have gone down since the test passed.
        last = self._runner.run(pool, {}, request)
        return known if last.has_passed(known.failure.test) else self._unproven(pool, fix, last, FLAKY)

    def _only_builds_with_the_fix(
        self, pool: CheckoutPool, buggy: Files, request: Request, limit: float
    ) -> bool:
        """Both are tried again, since a build also fails while a registry is down."""
        if self._runner.run(pool, buggy, request, limit).built and self._has_built(pool, buggy):
            return False
        return bool(self._runner.run(pool, {}, request).passed) and self._has_built(pool, {})

    def _unproven(self, pool: CheckoutPool, fix: Fix, after: Results, reason: str) -> BrokenTests | str:
        """`reason`, unless the test that would show the bug may have failed or been skipped after the fix."""
        if after.failures and reason != PASS_BEFORE:
            failed = describe_failure(after.failures[0], "after the fix")
            return replace(_broken(pool, failed), summary=FAIL_AFTER)
        if after.finished and after.finished.ending != "exited":
            return HANG
        return SKIPPED if any(self._may_be_its_test(fix, test) for test in after.skipped) else reason

    def _may_be_its_test(self, fix: Fix, test: str) -> bool:
        """A run of the whole suite also holds the tests that the project always skips."""
        title = re.split(r"[(\[]", test.rpartition("::")[2])[0].encode(errors="replace")
        return self._runner.selects_tests or any(
            PurePosixPath(path).stem in test or title in (self._versions.read(fix.commit, path) or b"")
            for path in fix.tests
        )

    def _is_the_bug(self, result: Literal[True] | FailedTest | None, known: RegressionTest) -> bool:
        """Whether the test failed just as it did before the fix. An exit code says too little."""
        is_same = isinstance(result, FailedTest) and result.summary == known.failure.summary
        return is_same and self._runner.names_tests

    def _needed_hunks(self, pool: CheckoutPool, fix: Fix, known: RegressionTest) -> tuple[int, ...]:
        """A function whose change can be undone with the test still passing was only tidied."""
        functions = dict.fromkeys((hunk.edit.file, hunk.unit) for hunk in fix.hunks)

        def is_needed(path: str, unit: Unit) -> bool:
            before, after = (self._versions.outline(side, path) for side in (fix.parent, fix.commit))
            twins = [each for each in after.units if each.name == unit.name] if after else []
            if before is None or after is None or len(twins) != 1:
                return True
            old, new = before.text(unit.first, unit.last), after.text(twins[0].first, twins[0].last)
            undo = Edit(file=path, line=twins[0].first, original=new, mutated=old)
            undone = apply_edits(path, self._versions.read(fix.commit, path) or b"", [undo]).data
            return self._run_alone(pool, {path: undone}, known, fix) is not True

        needed = {each for each in functions if len(functions) > 1 and is_needed(*each)}
        return tuple(n for n, hunk in enumerate(fix.hunks, 1) if (hunk.edit.file, hunk.unit) in needed)

    def _run_alone(
        self, pool: CheckoutPool, files: Files, known: RegressionTest, fix: Fix
    ) -> Literal[True] | FailedTest | None:
        """True if the witness passes on these files; None when it does not run, or does not run on them."""
        test = known.failure.test
        # The checkout may be new, with nothing compiled yet.
        run = self._runner.run(
            pool, files, Request(tests=[test], own=fix.sources), 2 * time_limit(known.seconds)
        )
        if run.foreign_copy or not run.built or not (run.passed or self._has_built(pool, files)):
            return None
        return run.has_passed(test) or run.failure_of(test)

    def _has_built(self, pool: CheckoutPool, files: Files) -> bool:
        """A named test that ran shows that much. An exit code does not."""
        return self._runner.names_tests or builds(pool, files)

    def _new_names(self, fix: Fix) -> set[str]:
        """To miss a name that the old code already used is the bug's own exception, so those are left out."""
        old, new = (
            [o for path in fix.sources if (o := self._versions.outline(side, path))]
            for side in (fix.parent, fix.commit)
        )
        added = set().union(
            *(after.defined_names() - before.defined_names() for before, after in zip(old, new, strict=True))
        )
        return added.difference(*(before.used_names() for before in old))

    def _its_tests(self, fix: Fix) -> Request:
        own = [path for path in fix.tests if self._runner.holds_tests(path)]
        if others := [path for path in fix.tests if path not in own]:
            files = {*own, *fix.inline_tests, *self._readers_of(fix, others)} or self._tests_near(fix, others)
            return Request(files=sorted(files) or None)
        own += fix.inline_tests
        functions = []
        for path in own:
            before, after = (self._versions.outline(side, path) for side in (fix.parent, fix.commit))
            if before is None or after is None:
                return Request(files=own)
            changed = [*changed_units(before, after, tests=True)]
            changed += changed_units(before, after) if path in fix.tests else ()
            functions += [(path, new.name) for _, new in changed if new]
        return Request(files=own, functions=functions or None)

    def _readers_of(self, fix: Fix, data: Sequence[str]) -> list[str]:
        """The test files that name a data file or a helper, or else its folder."""
        paths = [*map(PurePosixPath, data)]
        for words in ([p.name for p in paths], [p.stem for p in paths], [p.parent.name for p in paths]):
            named = files_naming(self._repo, fix.commit, words)
            readers = [path for path in named if self._runner.holds_tests(path) and is_test(path)]
            if 0 < len(readers) <= MOST_DATA_READERS:
                return readers
        return []

    def _tests_near(self, fix: Fix, data: Sequence[str]) -> set[str]:
        """Those of the nearest folder above each data file or helper, unless they are too many to be its own."""
        tests = [path for path in self._repo.entries(fix.commit) if self._runner.holds_tests(path)]
        found: set[str] = set()
        for path in data:
            under = (
                [t for t in tests if PurePosixPath(t).is_relative_to(f)] for f in PurePosixPath(path).parents
            )
            found.update(next(filter(None, under), ()))
        return found if len(found) <= MOST_NEAR_TESTS else set()

    def _shows_at(self, fix: Fix, known: RegressionTest, commit: str) -> bool | None:
        """None when the test did not run, or failed in a way that a passing trouble may explain."""
        # Where the fix clashes with that commit's code, it is the fix that gives way: no other comes in with it.
        fixed = {path: self._carried(fix, commit, path, "ours") for path in fix.sources}
        results = []
        with self._pool(commit) as pool:
            for tests in self._test_files(fix, commit):
                both = {**tests, **fixed}
                for path in fixed.keys() & tests.keys():
                    both[path] = with_tests_of(path, fixed[path], tests[path])
                results.append(self._run_alone(pool, both, known, fix))
                if results[-1] is not True:
                    continue
                without = self._run_alone(pool, tests, known, fix)
                if not isinstance(without, FailedTest):
                    return False if without else None
                is_sure = self._is_the_bug(without, known) or self._run_alone(pool, both, known, fix) is True
                return is_sure or None
        return False if all(self._is_the_bug(each, known) for each in results) else None

    def _test_files(self, fix: Fix, commit: str) -> list[Files]:
        """Ways to bring the fix's test there. Its files whole may hold the tests of other fixes, or need their code."""
        merged = {path: self._carried(fix, commit, path, "theirs") for path in fix.tests}
        whole = {path: self._versions.read(fix.commit, path) or b"" for path in fix.tests}
        for path in fix.inline_tests:
            if (code := self._versions.read(commit, path)) is not None:
                merged[path] = with_tests_of(path, code, self._carried(fix, commit, path, "theirs"))
                whole[path] = with_tests_of(path, code, self._versions.read(fix.commit, path))
        return [merged] if merged == whole else [merged, whole]

    def _carried(self, fix: Fix, commit: str, path: str, conflicts: Literal["ours", "theirs"]) -> bytes:
        onto, old, new = (self._versions.read(each, path) for each in (commit, fix.parent, fix.commit))
        if onto is None or old is None:
            return (new if conflicts == "theirs" else onto) or b""
        return carried_over(self._repo, onto, old, new or b"", conflicts)

    @contextmanager
    def _pool(self, commit: str) -> Iterator[CheckoutPool]:
        """Neighbouring commits share most of their files, so a few checkouts go from one to the next."""
        with self._lock:
            pool = next((each for each in self._idle if each.change.commit.id == commit), None)
            if pool := pool or (self._idle[-1] if self._idle else None):
                self._idle.remove(pool)
            else:
                pool = self.enter_context(
                    CheckoutPool(
                        self._proof,
                        Change.of(self._repo, commit),
                        reuse=self._runner.reuses_checkouts,
                        hooks=self._hooks,
                    )
                )
        if pool.change.commit.id != commit:
            pool.move_to(Change.of(self._repo, commit))
        try:
            yield pool
        finally:
            with self._lock:
                self._idle.append(pool)


def _broken(pool: CheckoutPool, cause: object) -> BrokenTests:
    fault = TestsUnusable(pool.change, cause)
    return BrokenTests(redact(fault.message).encode(errors="replace").decode(), fault.summary)


def _key(fix: Fix) -> str:
    return json.dumps([fix.commit, fix.parent, fix.sources, fix.tests, fix.inline_tests])


def _lacks_a_name(output: str, new_names: Set[str]) -> bool:
    missing = (name for pattern in _MISSING_NAMES for name in pattern.findall(output))
    return any(re.split(r"[.:]", name)[-1] in new_names for name in missing)
