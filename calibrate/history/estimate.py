"""Tells the user how long the proofs of past bugs will take, from the first of them."""

import threading

from calibrate.proving.proof_setup import ProofSetup
from calibrate.system.pool import cores
from calibrate.system.text import count

# With the fix, without it and with it again; then at the change that wrote the bug, and before that.
RUNS_PER_FIX = 7


class Estimate:
    def __init__(self, proof: ProofSetup) -> None:
        self._proof, self._fixes, self._lock = proof, 0, threading.Lock()

    def begin(self, fixes: int, *, selects_tests: bool) -> None:
        self._fixes = fixes
        what = (
            "only its own tests" if selects_tests else "all tests, since the test command cannot choose some"
        )
        self._proof.listener.note(
            f"Up to {count(fixes, 'fix', 'fixes')} to prove, each with about {RUNS_PER_FIX} runs of {what}. "
            "Ctrl-C keeps what is proven."
        )

    def tell(self, seconds: float) -> None:
        """Only the first call speaks."""
        with self._lock:
            fixes, self._fixes = self._fixes, 0
        if fixes:
            total = seconds * RUNS_PER_FIX * fixes / min(self._proof.jobs, cores(), fixes)
            length = f"{total / 60:.0f} minutes" if total > 90 else f"{max(total, 1):.0f} s"
            self._proof.listener.note(
                f"One run takes {seconds:.1f} s, so all of them would take about {length}."
            )
