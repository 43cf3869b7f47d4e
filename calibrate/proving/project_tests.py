"""`--witness-cmd`: the project's tests, as the witness of every plant in a commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from calibrate.errors import CommitError
from calibrate.git.change import Change
from calibrate.proving.checkout_pool import CheckoutPool
from calibrate.proving.proof_setup import ProofSetup
from calibrate.proving.prover import Prover
from calibrate.proving.runners import witness_runner
from calibrate.proving.runners.runner import BrokenWitness
from calibrate.system.pool import parallel
from mutants.eligibility import path_skip_reason
from mutants.plant import Exclusion, Plant

Prove = Callable[[Sequence[Plant]], list[Plant | Exclusion]]
"""Returns the same plants, those that a test fails on marked as witnessed, and those that did not build excluded."""


class TestsUnusable(CommitError):
    """The tests prove nothing at this commit."""

    def __init__(self, change: Change, cause: object) -> None:
        super().__init__(
            "setup-failed",
            f"--witness-cmd cannot prove plants in {change.commit.id[:12]}: it {cause}",
            "--witness-cmd does not work at this commit",
        )


@contextmanager
def project_tests(
    proof: ProofSetup, change: Change, sites: Iterable[tuple[str, int]]
) -> Iterator[Prove | None]:
    """A prover for plants at these files and lines; None when there is no command or nothing it can prove."""
    lines: dict[str, set[int]] = defaultdict(set)
    for file, line in sites:
        lines[file].add(line)
    if not proof.options.witness_cmd or not lines:
        yield None
        return
    runner = witness_runner(proof.options, change.repo)
    with CheckoutPool(proof, change, reuse=runner.reuses_checkouts) as pool:
        try:
            with proof.listener.progress(f"Running the tests of {change.commit.id[:12]}, unplanted", 1):
                prover = Prover(pool, runner, lines)
        except BrokenWitness as error:
            raise TestsUnusable(change, error) from None

        tried: list[Plant | Exclusion] = []

        def prove(plants: Sequence[Plant]) -> list[Plant | Exclusion]:
            witnessed = sum(isinstance(each, Plant) and each.proof == "witnessed" for each in tried)
            so_far = f", {witnessed} of {len(tried)} witnessed so far" if tried else ""
            with proof.listener.progress(f"Proving plants{so_far}", len(plants)) as advance:
                results = parallel(
                    lambda plant: prover.trial(plant).applied_to(plant), plants, proof.jobs, advance
                )
            tried.extend(results)
            return results

        yield prove if _sees_the_files(proof, change, prover, list(lines)) else None


def _sees_the_files(proof: ProofSetup, change: Change, prover: Prover, paths: list[str]) -> bool:
    if prover.notices(paths):
        return True
    sources = [
        path for path in change.entries if not (path_skip_reason(path) or change.unreadable_reason(path))
    ]
    if set(sources) <= set(paths) or not prover.notices(sources):
        raise TestsUnusable(
            change,
            "passes even with every source file of the checkout destroyed, so it tests another copy, or nothing. "
            "Make it use its working directory, or install the checkout with --setup-cmd.",
        )
    proof.listener.warn(
        f"No test loads the checkout's {', '.join(paths[:3])}, so plants there cannot be witnessed."
    )
    return False
