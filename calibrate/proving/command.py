"""Any command as a witness, by its exit code."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from calibrate.proving.bench import CANARY, MEND_HINT, Bench, Files, time_limit
from calibrate.system.process import Finished
from calibrate.text import redact_command
from calibrate.workplace.prepare import require_setup
from mutants.plant import Plant


@dataclass(frozen=True)
class Trial:
    """What a witness made of one mutant. Only `failed` is a proof."""

    outcome: Literal["failed", "survived", "flaky", "unprepared"]
    witness: str | None = None

    def applied_to(self, plant: Plant) -> Plant:
        if self.outcome != "failed":
            return plant
        return plant.model_copy(update={"proof": "witnessed", "witnessed_by": self.witness})


class BrokenWitness(Exception):
    """The command does not pass on the original. The message completes "it …"."""


def require_passed(finished: Finished, when: str = "on the original") -> None:
    if finished.ending == "not-started":
        raise BrokenWitness(finished.describe())
    if not finished.passed:
        limits = {"timed-out": "Raise --witness-timeout.", "out-of-memory": "Raise --witness-memory."}
        hint = limits.get(finished.ending, MEND_HINT)
        raise BrokenWitness(f"{finished.describe()} {when}. {hint}\n{finished.last_words}".rstrip())


class CommandWitness:
    def __init__(self, bench: Bench, argv: Sequence[str]) -> None:
        """Runs the original, twice since one pass may be luck. Raises `BrokenWitness`."""
        self._bench, self._argv = bench, argv
        for when in ("on the original", "on the original after passing once, so it is flaky"):
            with bench.variant({}) as original:
                require_setup(original.setup)
                finished = original.run(argv)
            require_passed(finished, when)
        self._limit = time_limit(finished.seconds)

    def notices(self, paths: Sequence[str]) -> bool:
        """The canary: whether the command fails once these files are destroyed."""
        finished = self.run(dict.fromkeys(paths, CANARY))
        return finished is None or not finished.passed

    def trial(self, plant: Plant) -> Trial:
        files = self._bench.files_of(plant)
        for attempt in range(2):
            finished = self.run(files)
            if finished is None or finished.ending == "not-started":
                return Trial("unprepared")
            if finished.passed:
                return Trial("flaky" if attempt else "survived")
        assert finished is not None
        return Trial("failed", f"{redact_command(shlex.join(self._argv))} {ending_of(finished)}")

    def run(self, files: Files) -> Finished | None:
        with self._bench.variant(files) as mutant:
            return mutant.run(self._argv, self._limit) if mutant.ready else None


def ending_of(finished: Finished) -> str:
    """With no figure that differs between runs, so that a suite is the same each time it is planned."""
    return "timed out" if finished.ending == "timed-out" else finished.describe()
