"""Witnesses: a plant is proven by a command that passes on the original and fails on the mutant."""

import os
import shlex
from collections.abc import Sequence
from typing import Literal

from calibrate.context import Context
from calibrate.git.change import Change
from calibrate.planning.bench import canary, time_limit, variant
from calibrate.system.pool import parallel
from calibrate.system.process import Finished
from calibrate.text import redact_command
from calibrate.workplace.prepare import require_setup
from mutants.apply import apply_edits
from mutants.plant import Exclusion, Plant, Witness

MEND_HINT = (
    "It runs in a fresh checkout of the commit, with no ignored files and no submodules: "
    "bring those with --copy, or make them with --setup-cmd."
)


def witness_jobs(context: Context) -> int:
    return context.options.witness_jobs or min(8, os.cpu_count() or 1)


def mutated_files(change: Change, plant: Plant) -> dict[str, bytes]:
    return {plant.file: apply_edits(plant.file, change.read(plant.file), [plant]).data}


def run_original(context: Context, change: Change, argv: Sequence[str]) -> Finished | str:
    """The passing run, or what is wrong with the command. It runs twice: one pass may be luck."""
    for attempt in ("on the original", "on the original after passing once, so it is flaky"):
        with variant(context, change, {}) as original:
            require_setup(original.setup)
            finished = original.run(argv)
        if finished.ending == "not-started":
            return finished.describe()
        if not finished.passed:
            return f"{finished.describe()} {attempt}. {MEND_HINT}\n{finished.last_words}".rstrip()
    return finished


def run_mutant(
    context: Context, change: Change, files: dict[str, bytes], argv: Sequence[str], timeout: float
) -> Finished | None:
    """None when the mutant could not even be set up."""
    with variant(context, change, files) as mutant:
        return mutant.run(argv, timeout) if mutant.ready else None


def prove_authored(context: Context, change: Change, plants: Sequence[Plant]) -> list[Plant | Exclusion]:
    """Plants that have no witness of their own pass through."""
    witnesses = list(dict.fromkeys(plant.witness for plant in plants if plant.witness))
    if not witnesses:
        return list(plants)
    with context.listener.progress("Running witnesses", len(plants)) as advance:
        originals = {each: run_original(context, change, _argv(each, change)) for each in witnesses}

        def prove(plant: Plant) -> Plant | Exclusion:
            return (
                _prove(context, change, plant, plant.witness, originals[plant.witness])
                if plant.witness
                else plant
            )

        return parallel(prove, plants, witness_jobs(context), advance)


def _argv(witness: Witness, change: Change) -> list[str]:
    """`cmd` is one program; a whole line is split only where it cannot be a file's name."""
    if witness.args or os.path.exists(change.repo.root / witness.cmd):
        return [witness.cmd, *witness.args]
    try:
        return shlex.split(witness.cmd) or [witness.cmd]
    except ValueError:
        return [witness.cmd]


def _prove(
    context: Context, change: Change, plant: Plant, witness: Witness, original: Finished | str
) -> Plant | Exclusion:
    def excluded(kind: Literal["equivalent", "broken-witness"], reason: str) -> Exclusion:
        return Exclusion(file=plant.file, line=plant.line, kind=kind, reason=reason)

    if isinstance(original, str):
        return excluded("broken-witness", f"its witness is broken: it {original}")
    argv, limit = _argv(witness, change), time_limit(original.seconds)
    for attempt in range(2):
        finished = run_mutant(context, change, mutated_files(change, plant), argv, limit)
        if finished is None:
            return excluded("broken-witness", "--setup-cmd fails on the mutant, so its witness could not run")
        if finished.passed and attempt:
            return excluded("broken-witness", "its witness is flaky: it failed on the mutant, then passed")
        if finished.passed:
            reason = "its witness passes on the mutant too, so it does not tell them apart"
            blind = run_mutant(context, change, canary(plant.file), argv, limit)
            if blind is not None and blind.passed:
                reason += f"; it even passes with {plant.file} destroyed, so check that it loads the checkout's copy"
            return excluded("equivalent", reason)
    assert finished is not None
    by = f"{redact_command(shlex.join(argv))} {finished.describe()}"
    return plant.model_copy(update={"proof": "witnessed", "witnessed_by": by})
