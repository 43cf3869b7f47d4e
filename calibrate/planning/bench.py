"""Runs a command on one variant of a commit, in a throwaway checkout of its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from calibrate.context import Context
from calibrate.git.change import Change
from calibrate.git.snapshot import Layout, write_snapshot
from calibrate.system import process
from calibrate.system.commands import child_environment
from calibrate.workplace.prepare import Preparation, project_command
from calibrate.workplace.scratch import Scratch, scratch

# A mutant may take this many times as long as the original, and is always given the floor.
SLOWDOWN = 5
FLOOR_SECONDS = 10.0
_IMPORT_ROOTS = ("src", "lib", "python")


@dataclass(frozen=True)
class Variant:
    """A checkout that is ready for commands."""

    context: Context
    place: Scratch
    root: Path
    env: dict[str, str]
    setup: process.Finished | None

    @property
    def ready(self) -> bool:
        return self.setup is None or self.setup.passed

    def run(
        self, argv: Sequence[str], timeout: float | None = None, env: Mapping[str, str] | None = None
    ) -> process.Finished:
        options = self.context.options
        return process.run(
            project_command(tuple(argv), self.context.repo, self.root),
            cwd=self.root,
            env={**self.env, **(env or {})},
            timeout=min(timeout or options.witness_timeout, options.witness_timeout),
            memory_mb=options.witness_memory,
            tag=self.place.tag,
        )


@contextmanager
def variant(context: Context, change: Change, files: Mapping[str, bytes | None]) -> Iterator[Variant]:
    """The commit with `files` replaced. It is fresh, so no bytecode or state is shared between variants."""
    preparation = Preparation.of(context.repo, context.options)
    with scratch(context.store.leases) as place:
        root = place.path / "repo"
        write_snapshot(change, Layout(head=files, history=False), root)
        env = child_environment(context.repo.cwd, root)
        env.pop("PYTHONPYCACHEPREFIX", None)
        env["PYTHONPATH"] = _import_path(change, root, env.get("PYTHONPATH", ""))
        preparation.copy_into(root)
        yield Variant(context, place, root, env, preparation.set_up(root, env, place.tag))


def _import_path(change: Change, root: Path, inherited: str) -> str:
    """Put the copy ahead of any installed version of the project."""
    manifests = (
        PurePosixPath(path) for path in change.entries if path.endswith(("pyproject.toml", "setup.py"))
    )
    projects = {
        root,
        *(root / path.parent for path in manifests if len(path.parts) <= 3 and "test" not in str(path)),
    }
    folders = [
        folder
        for project in sorted(projects)
        for folder in (*(project / name for name in _IMPORT_ROOTS), project)
        # A package on the path would let its modules shadow the standard library's.
        if folder.is_dir() and not (folder / "__init__.py").exists()
    ]
    home = change.repo.root
    moved = (
        root / Path(e).relative_to(home) if Path(e).is_relative_to(home) else e
        for e in inherited.split(os.pathsep)
        if e
    )
    kept = filter(None, inherited.split(os.pathsep))
    return os.pathsep.join(dict.fromkeys(map(str, [*folders, *moved, *kept])))


def time_limit(original_seconds: float) -> float:
    return max(FLOOR_SECONDS, SLOWDOWN * original_seconds)


def canary(path: str) -> dict[str, bytes]:
    """A version of the file that nothing can load without failing."""
    return {path: b")( this file must not load\n"}
