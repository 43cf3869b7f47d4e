"""Throwaway checkouts in which commands run on a commit with some files replaced."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from queue import Empty, SimpleQueue

from calibrate.checkout.prepare import project_command
from calibrate.checkout.scratch import Scratch, scratch
from calibrate.git.change import Change
from calibrate.git.client import Git
from calibrate.git.snapshot import Layout, write_snapshot
from calibrate.proving.proof_setup import ProofSetup
from calibrate.proving.python_hooks import python_hooks, with_hooks
from calibrate.proving.working_folders import working_folders
from calibrate.system import process
from calibrate.system.commands import child_environment
from mutants.apply import apply_edits
from mutants.plant import Plant

# A mutant may take this many times as long as the original, plus the allowance.
SLOWDOWN = 5
ALLOWANCE_SECONDS = 4.0
CANARY = b")( this file must not load\n"
CARGO_TARGET = "CARGO_TARGET_DIR"
_IMPORT_ROOTS = ("src", "lib", "python")

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class ReadyCheckout:
    """A checkout that is ready for commands."""

    proof: ProofSetup
    scratch: Scratch
    git: Git
    env: dict[str, str]
    setup: process.Finished | None
    hooks: Path
    folder: str = ""
    """Where its commands start."""

    @property
    def root(self) -> Path:
        return self.git.directory

    @property
    def ready(self) -> bool:
        return self.setup is None or self.setup.passed

    def run(
        self, argv: Sequence[str], timeout: float | None = None, env: Mapping[str, str] | None = None
    ) -> process.Finished:
        options = self.proof.options
        return process.run(
            project_command(
                tuple(with_hooks(argv, self.hooks)), self.proof.preparation.repo, self.root / self.folder
            ),
            cwd=self.root / self.folder,
            env={**self.env, **(env or {})},
            timeout=timeout or options.witness_timeout,
            memory_mb=options.witness_memory,
            tag=self.scratch.tag,
        )


class CheckoutPool(ExitStack):
    """Hands out checkouts of one commit. No bytecode is ever shared between two versions of a file."""

    def __init__(
        self, proof: ProofSetup, change: Change, *, reuse: bool = False, hooks: Path | None = None
    ) -> None:
        """`reuse` keeps checkouts, with the bytecode of unchanged files, from one use to the next."""
        super().__init__()
        self._folders = working_folders(change.repo)
        self._hooks = hooks or self.enter_context(python_hooks(proof))
        self.proof, self.change = proof, change
        self._preparation = proof.preparation
        # What a set-up command built cannot be told from what it built of the last plant.
        self._reuse = reuse and not self._preparation.setup
        self._idle: SimpleQueue[ReadyCheckout] = SimpleQueue()

    def files_of(self, *plants: Plant) -> Files:
        return {
            path: apply_edits(
                path, self.change.read(path), [each for each in plants if each.file == path]
            ).data
            for path in {plant.file for plant in plants}
        }

    @contextmanager
    def checkout(self, files: Files) -> Iterator[ReadyCheckout]:
        """The commit with `files` replaced."""
        if not self._reuse or not all(map(self._can_write, files)):
            with self._fresh(files) as fresh:
                yield fresh
            return
        try:
            kept = self._idle.get_nowait()
        except Empty:
            kept = self.enter_context(self._fresh({}))
        for path, data in files.items():
            _drop_bytecode(kept.root / path)
            (kept.root / path).parent.mkdir(parents=True, exist_ok=True)
            (kept.root / path).write_bytes(data)
        self._make_folders(kept.root)
        yield kept
        caches = ["__pycache__", *(["/target"] if CARGO_TARGET in kept.env else [])]
        protected = [word for path in (*caches, *self._preparation.brought) for word in ("-e", path)]
        # A checkout that the tests have wrecked is not used again.
        if (
            kept.git.attempt("reset", "-q", "--hard")[0] == 0
            and kept.git.attempt("clean", "-qffdx", *protected)[0] == 0
        ):
            for path in files:
                _drop_bytecode(kept.root / path)
            self._idle.put(kept)

    def move_to(self, change: Change) -> None:
        """Go on with another commit. Kept checkouts keep the bytecode of the files that are the same there."""
        old, self.change = self.change.entries, change
        stale = [path for path, entry in old.items() if change.entries.get(path) != entry]
        for kept in [self._idle.get_nowait() for _ in range(self._idle.qsize())]:
            for path in stale:
                _drop_bytecode(kept.root / path)
                # A folder that held only bytecode would still be a package.
                with suppress(OSError):
                    (kept.root / path).with_name("__pycache__").rmdir()
            write_snapshot(change, Layout(history=False), kept.root)
            self._preparation.copy_into(kept.root)
            self._idle.put(replace(kept, env=self._environment(kept.root)))

    def _can_write(self, path: str) -> bool:
        """Never through a link, and never over what is not a plain file."""
        entries = self.change.entries
        if path in entries:
            return not self.change.unreadable_reason(path)
        is_folder = any(name.startswith(f"{path}/") for name in entries)
        brought = any(f"{path}/".startswith(f"{copy}/") for copy in self._preparation.brought)
        return not (
            is_folder or brought or any(str(folder) in entries for folder in PurePosixPath(path).parents)
        )

    @contextmanager
    def _fresh(self, files: Files) -> Iterator[ReadyCheckout]:
        with scratch(self.proof.leases) as place:
            root = place.path / "repo"
            git = write_snapshot(self.change, Layout(head=files, history=False), root)
            env = self._environment(root)
            self._preparation.copy_into(root)
            setup = self._preparation.set_up(root, env, place.tag)
            self._make_folders(root)
            yield ReadyCheckout(self.proof, place, git, env, setup, self._hooks)

    def _make_folders(self, root: Path) -> None:
        for folder in self._folders:
            if (root / folder).resolve().is_relative_to(root):
                with suppress(OSError):  # At this commit it may be a file, or have no parent.
                    (root / folder).mkdir()

    def _environment(self, root: Path) -> dict[str, str]:
        env = child_environment(self.change.repo.cwd, root)
        for name in ("PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE", CARGO_TARGET):
            env.pop(name, None)
        # Cargo goes by file times, so in a shared folder one mutant's build would pass for another's.
        if "Cargo.toml" in self.change.entries:
            env[CARGO_TARGET] = str(root / "target")
        path = _import_path(self.change, root, env.get("PYTHONPATH", ""))
        return {**env, "PYTHONPATH": os.pathsep.join(filter(None, [str(self._hooks), path]))}


def time_limit(original_seconds: float) -> float:
    return ALLOWANCE_SECONDS + SLOWDOWN * original_seconds


def _drop_bytecode(source: Path) -> None:
    """Python trusts bytecode whose source has the same size and mtime, which two mutants often do."""
    for stale in (source.parent / "__pycache__").glob(f"{glob.escape(source.stem)}.*"):
        with suppress(FileNotFoundError):
            stale.unlink()


def _import_path(change: Change, root: Path, inherited: str) -> str:
    """Put the copy ahead of any installed version of the project."""
    manifests = [
        PurePosixPath(path) for path in change.entries if path.endswith(("/pyproject.toml", "/setup.py"))
    ]
    members = (
        root / path.parent
        for path in manifests
        if len(path.parts) <= 3 and not path.parts[0].startswith(("test", "example", "doc"))
    )
    folders = [
        folder
        for project in (root, *sorted(set(members)))
        for folder in (*(project / name for name in _IMPORT_ROOTS), project)
        # A package on the path would let its modules shadow the standard library's.
        if folder.is_dir() and not (folder / "__init__.py").exists()
    ]
    home, entries = change.repo.root, [Path(entry) for entry in inherited.split(os.pathsep) if entry]
    moved = [root / entry.relative_to(home) for entry in entries if entry.is_relative_to(home)]
    return os.pathsep.join(dict.fromkeys(map(str, [*folders, *moved, *entries])))
