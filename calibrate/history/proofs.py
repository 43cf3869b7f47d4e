"""Runs a fix's tests, at the fix and at earlier commits. Every result is kept."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from pydantic import TypeAdapter

from calibrate.git.change import Change
from calibrate.git.history import carried_over
from calibrate.history.cache_key import code_version
from calibrate.history.fix import Fix
from calibrate.history.versions import FileVersions
from calibrate.history.witness import Unproven, Witnessed, failing_test, run_alone
from calibrate.proving.bench import Bench, Files, ProofSetup
from calibrate.proving.environment import environment_of
from calibrate.proving.project_tests import TestsUnusable
from calibrate.proving.runners import witness_runner
from calibrate.proving.runners.runner import BrokenWitness, Request
from calibrate.store.result_cache import CacheFile, ResultCache
from calibrate.system.text import redact
from mutants.eligibility import is_test
from mutants.fixes.hunks import changed_units
from mutants.fixes.inline import with_tests_of

MOST_DATA_READERS = 8


@dataclass(frozen=True)
class Unusable:
    """The tests do not work at all at this commit."""

    message: str
    summary: str


class Proofs(ExitStack):
    def __init__(self, proof: ProofSetup, versions: FileVersions, cache_file: CacheFile) -> None:
        super().__init__()
        self._proof, self._versions, self._repo = proof, versions, versions.repo
        self._runner = witness_runner(proof.options)
        depends_on = (
            code_version("calibrate.proving", "calibrate.git", "mutants.fixes.inline", __name__),
            environment_of(proof),
        )
        kind = TypeAdapter[Witnessed | Unusable | str](Witnessed | Unusable | str)
        self._at_fix = ResultCache(cache_file, kind, "witness", *depends_on)
        self._earlier = ResultCache(cache_file, TypeAdapter(bool), "earlier", *depends_on)
        self._idle: list[Bench] = []
        self._lock = threading.Lock()

    def witness(self, fix: Fix) -> Witnessed | Unusable | str:
        """The test that shows the bug, or why none does."""
        return self._at_fix.get_or_compute(_key(fix), lambda: self._witness(fix))

    def shows_at(self, fix: Fix, known: Witnessed, commit: str) -> bool:
        """Whether the test fails at that commit, and passes once this fix alone is made there."""
        return self._earlier.get_or_compute(
            f"shows {_key(fix)} {known.failure.test} {commit}", lambda: self._shows_at(fix, known, commit)
        )

    def passes_at(self, fix: Fix, known: Witnessed, commit: str) -> bool:
        """Whether the test passes at that commit as it is, so that the bug was not yet one."""

        def passes() -> bool:
            with self._bench(commit) as bench:
                return bool(
                    run_alone(bench, self._runner, self._test_files(fix, commit)[0], known, fix.sources)
                )

        return self._earlier.get_or_compute(f"passes {_key(fix)} {known.failure.test} {commit}", passes)

    def _witness(self, fix: Fix) -> Witnessed | Unusable | str:
        buggy = {path: self._versions.read(fix.parent, path) or b"" for path in fix.sources}
        for path in buggy.keys() & fix.inline_tests:
            buggy[path] = with_tests_of(path, buggy[path], self._versions.read(fix.commit, path))
        with self._bench(fix.commit) as bench:
            try:
                return failing_test(bench, self._runner, buggy, self._its_tests(fix), self._new_names(fix))
            except Unproven as reason:
                return str(reason)
            except BrokenWitness as error:
                fault = TestsUnusable(bench.change, error)
                return Unusable(redact(fault.message).encode(errors="replace").decode(), fault.summary)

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
            return Request(files=sorted({*own, *fix.inline_tests, *self._readers_of(fix, others)}) or None)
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
        for part in ("name", "stem", "folder"):
            paths = map(PurePosixPath, data)
            words = [
                word
                for path in paths
                for word in ("-e", path.parent.name if part == "folder" else getattr(path, part))
            ]
            _, out, _ = self._repo.git.attempt("grep", "--no-color", "-lzwF", *words, fix.commit, "--")
            named = (name.partition(":")[2] for name in out.decode(errors="replace").split("\0"))
            readers = [path for path in named if self._runner.holds_tests(path) and is_test(path)]
            if 0 < len(readers) <= MOST_DATA_READERS:
                return readers
        return []

    def _shows_at(self, fix: Fix, known: Witnessed, commit: str) -> bool:
        # Where the fix clashes with that commit's code, it is the fix that gives way: no other comes in with it.
        fixed = {path: self._carried(fix, commit, path, "ours") for path in fix.sources}
        with self._bench(commit) as bench:
            for tests in self._test_files(fix, commit):
                mended = {**tests, **fixed}
                for path in fixed.keys() & tests.keys():
                    mended[path] = with_tests_of(path, fixed[path], tests[path])
                if run_alone(bench, self._runner, mended, known, fix.sources):
                    return run_alone(bench, self._runner, tests, known, fix.sources) is False
        return False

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
    def _bench(self, commit: str) -> Iterator[Bench]:
        """Neighbouring commits share most of their files, so a few checkouts go from one to the next."""
        with self._lock:
            bench = next((each for each in self._idle if each.change.commit.id == commit), None)
            if bench := bench or (self._idle[-1] if self._idle else None):
                self._idle.remove(bench)
            else:
                bench = self.enter_context(
                    Bench(self._proof, Change.of(self._repo, commit), reuse=self._runner.reuses_checkouts)
                )
        if bench.change.commit.id != commit:
            bench.move_to(Change.of(self._repo, commit))
        try:
            yield bench
        finally:
            with self._lock:
                self._idle.append(bench)


def _key(fix: Fix) -> str:
    return json.dumps([fix.commit, fix.parent, fix.sources, fix.tests, fix.inline_tests])
