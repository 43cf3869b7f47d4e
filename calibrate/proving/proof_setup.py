"""What a proof depends on besides the commit."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from calibrate.checkout.prepare import Preparation
from calibrate.settings.options import ProofOptions
from calibrate.system.commands import split_command
from calibrate.system.listener import Listener
from calibrate.system.pool import cores

_VARIABLES = re.compile(
    r"PATH|LANG|LC_ALL|TZ|VIRTUAL_ENV|CONDA_PREFIX|(PYTHON|PYTEST_|DJANGO_|NODE_|GO|CARGO_|RUST|JAVA_).*"
)
_NOISE = {"PYTEST_CURRENT_TEST", "PYTEST_XDIST_WORKER", "PYTEST_XDIST_TESTRUNUID"}


@dataclass(frozen=True)
class ProofSetup:
    options: ProofOptions
    preparation: Preparation
    leases: Path
    listener: Listener

    @property
    def jobs(self) -> int:
        return self.options.witness_jobs or min(8, cores())


def environment_of(proof: ProofSetup) -> list[object]:
    """For a cache key, so that a cached proof is not trusted once any of this has changed."""
    options, preparation = proof.options, proof.preparation
    repo = preparation.repo.as_repository()
    words = [*split_command(options.witness_cmd or "", "--witness-cmd"), *preparation.setup]
    words += [options.build_cmd or ""]
    # A shell line is one word that holds more commands.
    named = [Path(shutil.which(part) or repo.cwd / part) for word in words for part in word.split()]
    tracked = set(repo.git.names("ls-files", "-z"))  # The commit's own copy of those is the one that runs.
    files = [path for path in named if os.path.isfile(path) and repo.relative(path) not in tracked]
    installed = [folder for path in files for folder in path.parent.parent.glob("lib/python*/site-packages")]
    copies = [repo.root / path for path in preparation.brought]
    return [
        [options.witness_cmd, options.witness_timeout, options.witness_memory, preparation.setup],
        [options.witness_junit, options.build_cmd],
        sorted(
            (name, value)
            for name, value in os.environ.items()
            if _VARIABLES.fullmatch(name) and name not in _NOISE
        ),
        [stamp for path in (*files, *installed, *copies) for stamp in _stamps(path)],
    ]


def _stamps(path: Path) -> Iterator[object]:
    """A folder is known by its entries: installing a package changes them."""
    if path.is_dir():
        entries = (each for each in sorted(path.iterdir()) if each.name != "__pycache__")
        yield [(each.name, each.is_file() and each.stat().st_mtime_ns) for each in entries]
    elif path.exists():
        yield str(path), path.stat().st_size, path.stat().st_mtime_ns
