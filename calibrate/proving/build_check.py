"""`--build-cmd`: a mutant that does not compile or type-check is no plant."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from calibrate.checkout.prepare import require_setup
from calibrate.errors import CommitError
from calibrate.git.change import Change
from calibrate.proving.checkout_pool import CANARY, CheckoutPool, Files
from calibrate.proving.proof_setup import ProofSetup
from calibrate.proving.runners.runner import BrokenWitness, require_passed
from calibrate.system.commands import split_command
from calibrate.system.pool import parallel
from mutants.plant import Exclusion, Plant


def unviable(plant: Plant, reason: str) -> Exclusion:
    return Exclusion(file=plant.file, line=plant.line, kind="unviable", reason=f"it is unviable: {reason}")


def builds(pool: CheckoutPool, files: Files) -> bool:
    """True when there is no command to say otherwise."""
    if not (command := pool.proof.options.build_cmd):
        return True
    with pool.checkout(files) as checkout:
        return checkout.ready and checkout.run(split_command(command, "--build-cmd")).passed


class Builder:
    def __init__(self, pool: CheckoutPool) -> None:
        self._pool = pool
        self._builds: dict[str, bool] = {}

    def checked(self, plants: Sequence[Plant]) -> list[Plant | Exclusion]:
        pool, new = self._pool, [plant for plant in plants if plant.id not in self._builds]
        with pool.proof.listener.progress("Building plants", len(new)) as advance:
            built = parallel(lambda plant: builds(pool, pool.files_of(plant)), new, pool.proof.jobs, advance)
        self._builds.update(zip((plant.id for plant in new), built, strict=True))
        return [
            each if self._builds[each.id] else unviable(each, "--build-cmd fails on it") for each in plants
        ]

    def together(self, plants: Sequence[Plant]) -> list[Plant | Exclusion]:
        """Two that each build may not build as a pair, as when each takes away one of an import's two uses."""
        pool = self._pool
        if len(plants) < 2 or builds(pool, pool.files_of(*plants)):
            return list(plants)
        kept: list[Plant] = []
        for plant in plants:
            if builds(pool, pool.files_of(*kept, plant)):
                kept.append(plant)
        reason = "--build-cmd fails on it beside the other plants of its review"
        return [each if each in kept else unviable(each, reason) for each in plants]


@contextmanager
def builder_for(proof: ProofSetup, change: Change, paths: Sequence[str]) -> Iterator[Builder | None]:
    """For plants in these files; None when there is no command, or nothing to build."""
    if not proof.options.build_cmd or not paths:
        yield None
        return
    with CheckoutPool(proof, change, reuse=True) as pool:
        with (
            proof.listener.progress(f"Building {change.commit.id[:12]}, unplanted", 1),
            pool.checkout({}) as checkout,
        ):
            require_setup(checkout.setup)
            finished = checkout.run(split_command(proof.options.build_cmd, "--build-cmd"))
        try:
            require_passed(finished, change)
        except BrokenWitness as error:
            message = f"--build-cmd cannot check plants in {change.commit.id[:12]}: it {error}"
            raise CommitError("setup-failed", message, "--build-cmd does not work at this commit") from None
        if builds(pool, dict.fromkeys(paths, CANARY)):
            proof.listener.warn(
                f"--build-cmd passes even with {', '.join(sorted(paths)[:3])} destroyed, so it checks no plant there."
            )
        yield Builder(pool)
