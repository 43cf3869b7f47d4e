"""`--link`: a folder of the user's, shared with a checkout and safe from it."""

import os
from collections.abc import Collection
from pathlib import Path

# Tools write these beside the packages, and each checkout must have its own.
_CACHES = {".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__", ".git"}
_BUILD_OUTPUT = {"target", "build", "out", "obj", "dist"}


def is_build_output(folder: Path) -> bool:
    """Through a link, compiled mutants would land in it, and pass for the user's own build."""
    return folder.name in _BUILD_OUTPUT or (folder / ".rustc_info.json").exists()


def link_folder(home: Path, path: str, root: Path, left_out: Collection[str]) -> None:
    """Links each entry, not the folder, so that a tool that empties or adds to it leaves the user's alone."""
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
    """A link of the user's to their own tree, as a workspace's package has, must lead to the checkout's."""
    if entry.is_symlink():
        named = Path(os.path.normpath(entry.parent / os.readlink(entry)))
        if named.is_relative_to(home) and os.path.lexists(own := root / named.relative_to(home)):
            return own
    return entry
