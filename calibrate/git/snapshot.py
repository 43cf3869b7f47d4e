"""Writes a throwaway repository that holds a base, one commit on it, and nothing else."""

import glob
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from calibrate.git.change import Change
from calibrate.git.client import NO_USER_CONFIG, Git

BASE_BRANCH = "main"
HEAD_BRANCH = "change"
HISTORY_DEPTH = 10

# Local settings outrank the user's global ones, so the reviewer's own git behaves the same everywhere.
_CONFIG = f"""\
[core]
\tautocrlf = false
\tlogAllRefUpdates = false
\thooksPath = {os.devnull}
\tattributesFile = {os.devnull}
\tfsmonitor = false
\tfsync = none
[color]
\tui = false
\tdiff = false
[diff]
\tnoprefix = false
\tmnemonicPrefix = false
[commit]
\tgpgsign = false
[gc]
\tauto = 0
"""
# The files on disk must be the blobs, byte for byte, whatever the project's attributes say.
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n"


class File(NamedTuple):
    mode: str
    content: bytes


@dataclass(frozen=True)
class Layout:
    """How the two commits differ from the real ones. A value of None removes the file."""

    head: Mapping[str, bytes | None] = field(default_factory=dict)
    base: Mapping[str, bytes | None] = field(default_factory=dict)
    history: bool = True
    """Whether the base is the real parent; it cannot be once `base` changes it."""
    shared: Mapping[str, File] = field(default_factory=dict)
    """Files to put into both, over all else. A real parent gets them in a commit on top, and so keeps its history."""


def write_snapshot(change: Change, layout: Layout, root: Path) -> Git:
    """Make the repository at `root`, with the change checked out. Over an earlier one, equal files are left alone."""
    repo, commit = change.repo, change.commit
    git_dir = root / ".git"
    index = (git_dir / "index").read_bytes() if root.exists() else None
    if index:
        written = (git_dir / "index").stat()
        shutil.rmtree(git_dir)
    root.mkdir(exist_ok=True)
    git = Git(root, NO_USER_CONFIG)
    git("init", "-q", "--template=", f"--object-format={repo.object_format}", "-b", HEAD_BRANCH)
    if index:  # With its time, by which git knows which files it must look into.
        (git_dir / "index").write_bytes(index)
        os.utime(git_dir / "index", ns=(written.st_atime_ns, written.st_mtime_ns))
    with (git_dir / "config").open("a") as config:
        config.write(_CONFIG)
    (git_dir / "info").mkdir(exist_ok=True)
    # A planted file that the project marks `-diff` would show as "Binary files differ".
    planted = (glob.escape(f"/{path}") for path, content in layout.head.items() if content is not None)
    shown = b"".join(_quote(pattern) + b" diff\n" for pattern in planted)
    (git_dir / "info" / "attributes").write_bytes(_ATTRIBUTES.encode() + shown)

    # A partial clone would have to download its history blob by blob.
    real_base = commit.parent if layout.history and not layout.base and not repo.is_partial else None
    if real_base:
        (git_dir / "shallow").write_text("\n".join(repo.history_boundary(real_base, HISTORY_DEPTH)) + "\n")
    # Objects are borrowed through the environment for two commands, and the second copies only what
    # the branches reach. So no alternates file is left, and no object of the real commit comes along.
    objects = os.fsdecode(_quote(str(repo.common_dir / "objects")))
    borrowing = Git(root, {**NO_USER_CONFIG, "GIT_ALTERNATE_OBJECT_DIRECTORIES": objects})
    stream = b"".join(_import_stream(change, layout, real_base))
    borrowing("fast-import", "--quiet", "--date-format=raw-permissive", stdin=stream)
    # Not `repack`, which also copies every object of a partial clone's packs, reachable or not.
    pack = ("pack-objects", "--revs", "-q", "--window=0", "--compression=0")
    borrowing(*pack, str(git_dir / "objects/pack/pack"), stdin=f"{BASE_BRANCH}\n{HEAD_BRANCH}\n".encode())
    git("read-tree", "--reset", "-u", HEAD_BRANCH)
    return git


def _import_stream(change: Change, layout: Layout, real_base: str | None) -> Iterator[bytes]:
    commit = change.commit
    people = b"author %b\ncommitter %b\n" % (commit.author, commit.committer)
    base = f"refs/heads/{BASE_BRANCH}".encode()
    shared = [_file(path, file) for path, file in layout.shared.items()]
    if real_base and shared:
        yield b"commit %b\n%b%bfrom %b\n" % (base, people, _data(b"Update files\n"), real_base.encode())
    elif real_base:
        yield b"reset %b\nfrom %b\n\n" % (base, real_base.encode())
    else:
        yield b"commit %b\n%b%b" % (base, people, _data(b"Initial commit\n"))
        if commit.parent:
            yield from _tree(change, change.repo.commit(commit.parent).tree, layout.base)
    yield from shared
    yield b"commit refs/heads/%b\n%b%bfrom %b\n" % (HEAD_BRANCH.encode(), people, _data(commit.message), base)
    yield from _tree(change, commit.tree, layout.head)
    yield from shared


def _tree(change: Change, tree: str, overrides: Mapping[str, bytes | None]) -> Iterator[bytes]:
    yield b'M 040000 %b ""\n' % tree.encode()
    for path, content in overrides.items():
        if content is None:
            yield b"D %b\n" % _quote(path)
        else:
            mode = change.entries[path].mode if path in change.entries else "100644"
            yield _file(path, File(mode, content))


def _file(path: str, file: File) -> bytes:
    return b"M %b inline %b\n%b" % (file.mode.encode(), _quote(path), _data(file.content))


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _quote(path: str) -> bytes:
    return b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
