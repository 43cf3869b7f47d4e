"""`--link`: a folder of the user's, copied once and shared by all checkouts. No link leads to the user's own files."""

import os
import shutil
import threading
import weakref
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from calibrate.checkout.scratch import scratch
from calibrate.system.pool import cancelled

# Tools write these beside the packages, and each checkout must have its own.
_CACHES = {".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__", ".git"}
_BUILD_OUTPUT = {"target", "build", "out", "obj", "dist", ".next", ".nuxt", "coverage", "htmlcov"}


def is_build_output(folder: Path) -> bool:
    """Through a link, compiled mutants would land in it, and pass for the user's own build."""
    return folder.name in _BUILD_OUTPUT or (folder / ".rustc_info.json").exists()


class Mirror:
    """Holds the copies, at the paths that they have in the user's tree, for as long as anything holds it."""

    def __init__(self, home: Path, leases: Path) -> None:
        self._home, self._leases, self._lock = home, leases, threading.Lock()
        self._root: Path | None = None
        self._copied: set[str] = set()

    def with_copies(self, paths: Sequence[str]) -> Path:
        with self._lock:
            if self._root is None:
                stack = ExitStack()
                self._root = stack.enter_context(scratch(self._leases)).path
                weakref.finalize(self, stack.close)
            for path in (each for each in paths if each not in self._copied):
                self._copy(self._home / path, self._root / path, self._root)
                self._copied.add(path)
            return self._root

    def _copy(self, source: Path, target: Path, root: Path) -> None:
        target.mkdir(parents=True, exist_ok=True)
        if cancelled():
            raise KeyboardInterrupt
        for entry in os.scandir(source):
            if entry.name == ".git" or os.path.lexists(copy := target / entry.name):
                continue
            if entry.is_symlink():
                named = Path(os.path.normpath(source / os.readlink(entry)))
                copy.symlink_to(
                    root / named.relative_to(self._home) if named.is_relative_to(self._home) else named
                )
            elif entry.is_dir():
                self._copy(Path(entry), copy, root)
            elif entry.is_file():
                shutil.copy2(entry, copy)


def link_folder(home: Path, path: str, root: Path, left_out: Collection[str]) -> None:
    """Links each entry, not the folder, so that a tool that empties or adds to it leaves other checkouts alone."""
    target = root / path
    if target.is_symlink() or not target.resolve().is_relative_to(root):
        return  # A tracked link on the way would lead the write out of the checkout.
    target.mkdir(parents=True, exist_ok=True)
    for entry in (home / path).iterdir():
        name = f"{path}/{entry.name}"
        if entry.name in _CACHES or name in left_out:
            continue
        holds_more = entry.name.startswith("@") or entry.name == ".bin"
        if entry.is_dir() and (holds_more or any(each.startswith(f"{name}/") for each in left_out)):
            link_folder(home, name, root, left_out)
        elif not os.path.lexists(root / name):
            (root / name).symlink_to(_destination(entry, home, root))


def _destination(entry: Path, home: Path, root: Path) -> Path:
    """A link into the tree, as a workspace's package has, must lead to the checkout's."""
    if entry.is_symlink():
        named = Path(os.path.normpath(entry.parent / os.readlink(entry)))
        if named.is_relative_to(home) and os.path.lexists(own := root / named.relative_to(home)):
            return own
    return entry
