"""Plants that bring a witness of their own."""

import os
import shlex
from collections.abc import Sequence
from functools import partial

from calibrate.git.change import Change
from calibrate.proving.checkout_pool import CheckoutPool
from calibrate.proving.proof_setup import ProofSetup
from calibrate.proving.prover import Prover
from calibrate.proving.runners import whole_command
from calibrate.proving.runners.runner import BrokenWitness
from calibrate.schema.naming import command_name
from calibrate.system.pool import parallel
from calibrate.system.redaction import learn_secrets
from mutants.plant import Exclusion, Plant, Witness

_NO_PROOF = {
    "flaky": "its witness is flaky: it failed on the mutant, then passed",
    "unprepared": "its witness could not start on the mutant; check --setup-cmd",
}


def prove_authored(proof: ProofSetup, change: Change, plants: Sequence[Plant]) -> list[Plant | Exclusion]:
    """Plants that have no witness pass through."""
    witnesses = list(dict.fromkeys(plant.witness for plant in plants if plant.witness))
    if not witnesses:
        return list(plants)
    with (
        CheckoutPool(proof, change) as pool,
        proof.listener.progress("Running witnesses", len(plants)) as advance,
    ):
        ready: dict[Witness, Prover | BrokenWitness] = {}
        for witness in witnesses:
            learn_secrets(shlex.join(argv := _argv(witness, change)))
            try:
                ready[witness] = Prover(pool, whole_command(argv), {})
            except BrokenWitness as error:
                ready[witness] = error
        return parallel(
            lambda p: _prove(_with_named_witness(p, change), ready[p.witness]) if p.witness else p,
            plants,
            proof.jobs,
            advance,
        )


def _with_named_witness(plant: Plant, change: Change) -> Plant:
    """Suites and reports are shared, and never run a witness again."""
    assert plant.witness
    line = shlex.join(_argv(plant.witness, change))
    name = command_name(line)
    return plant if name == line else plant.model_copy(update={"witness": Witness(cmd=name)})


def _argv(witness: Witness, change: Change) -> list[str]:
    """`cmd` is one program; a whole line is split only where it cannot be a file's name."""
    if witness.args or os.path.exists(change.repo.root / witness.cmd):
        return [witness.cmd, *witness.args]
    try:
        return shlex.split(witness.cmd) or [witness.cmd]
    except ValueError:
        return [witness.cmd]


def _prove(plant: Plant, witness: Prover | BrokenWitness) -> Plant | Exclusion:
    excluded = partial(Exclusion, file=plant.file, line=plant.line)
    if isinstance(witness, BrokenWitness):
        return excluded(kind="broken-witness", reason=f"its witness is broken: it {witness}")
    trial = witness.trial(plant)
    if trial.outcome in ("failed", "unviable"):
        return trial.applied_to(plant)
    if trial.outcome != "survived":
        return excluded(kind="broken-witness", reason=_NO_PROOF[trial.outcome])
    reason = "its witness passes on the mutant too, so it does not tell them apart"
    if not witness.notices([plant.file]):
        reason += f"; it even passes with {plant.file} destroyed, so check that it loads the checkout's copy"
        return excluded(kind="blind-witness", reason=reason)
    return excluded(kind="equivalent", reason=reason)
