"""The folder that comes first on a checkout's PYTHONPATH, and the test databases that are made through it."""

import importlib.util
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from calibrate.checkout.scratch import Scratch, scratch
from calibrate.proving.proof_setup import ProofSetup
from calibrate.system import process
from calibrate.system.commands import child_environment
from calibrate.system.signals import uninterrupted

PACKAGE = "_calibration_inside"
DROP_SECONDS = 120
_SITECUSTOMIZE = f"""\
import sys
if sys.version_info >= (3, 9):
    from {PACKAGE}.startup import start
    start()
"""


@contextmanager
def python_hooks(proof: ProofSetup) -> Iterator[Path]:
    """Checkouts that share the folder share their migrations. No database outlasts it."""
    with scratch(proof.leases) as place:
        folder = place.path
        shutil.copytree(
            Path(__file__).with_name("inside"), folder / PACKAGE, ignore=shutil.ignore_patterns("__pycache__")
        )
        (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        (folder / "databases").mkdir()
        (folder / "libraries").mkdir()
        # Our coverage is lent to a project that has none; nothing else of ours comes with it.
        spec = importlib.util.find_spec("coverage")
        if spec and spec.origin:
            (folder / "libraries" / "coverage").symlink_to(Path(spec.origin).parent)
        try:
            yield folder
        finally:
            with uninterrupted():
                _drop_databases(proof, place)


def with_hooks(argv: Sequence[str], folder: Path) -> list[str]:
    """`env PYTHONPATH=…` replaces ours, and the hooks would go with it."""
    name = "PYTHONPATH="
    return [f"{name}{folder}{os.pathsep}{w.removeprefix(name)}" if w.startswith(name) else w for w in argv]


def _drop_databases(proof: ProofSetup, place: Scratch) -> None:
    records = place.path / "databases"
    if not any(records.glob("*.made")):
        return
    python = os.fsdecode((records / "python").read_bytes())
    argv = [python, "-c", f"from {PACKAGE}.records import drop_all; drop_all()"]
    env = child_environment(proof.preparation.repo.cwd)
    # In a new thread, since this one may be cancelled, and would end the process at once.
    with ThreadPoolExecutor(1) as apart:
        apart.submit(process.run, argv, cwd=place.path, env=env, timeout=DROP_SECONDS, tag=place.tag).result()
    if left := sorted(bytes.fromhex(path.stem).decode() for path in records.glob("*.made")):
        proof.listener.warn(
            f"These test databases could not be dropped, and are safe to drop: {', '.join(left)}"
        )
