"""Read-only questions to the user's repository."""

import os
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from calibrate.errors import CalibrationError
from calibrate.git.client import Git
from calibrate.schema.unfinished import is_unfinished
from calibrate.system.text import tail

REGULAR_MODES = ("100644", "100755")


@dataclass(frozen=True)
class Commit:
    id: str
    tree: str
    parent: str | None
    """The first parent."""
    author: bytes
    committer: bytes
    message: bytes

    @property
    def subject(self) -> str:
        return self.message.decode(errors="replace").strip().partition("\n")[0]


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str
    size: int


def tree_entries(git: Git, *args: str) -> dict[str, Entry]:
    """What `ls-tree` lists, by path."""
    entries = {}
    for row in git.names("ls-tree", "-l", "-z", *args):
        facts, _, path = row.partition("\t")
        mode, _, blob, size = facts.split()
        entries[path] = Entry(mode, blob, int(size) if size.isdigit() else 0)
    return entries


@dataclass(frozen=True)
class Folder:
    """Where the user works. Only a public benchmark's suite runs in one that is no repository."""

    cwd: Path
    """The user's working directory."""
    root: Path

    @staticmethod
    def of(cwd: Path) -> "Folder":
        return Repository.around(cwd) or Folder(cwd.resolve(), cwd.resolve())

    @property
    def git(self) -> Git:
        return Git(self.root)

    def as_repository(self) -> "Repository":
        """Raises outside one."""
        return self if isinstance(self, Repository) else Repository.find(self.cwd)

    def relative(self, path: Path) -> str | None:
        """A path given relative to `cwd`, as git names it; None when it lies outside."""
        absolute = Path(os.path.normpath(self.cwd / path))
        for candidate in (absolute, absolute.parent.resolve() / absolute.name):
            if candidate.is_relative_to(self.root):
                return candidate.relative_to(self.root).as_posix()
        return None


@dataclass(frozen=True)
class Repository(Folder):
    git_dir: Path
    """This worktree's own."""
    common_dir: Path
    object_format: str

    @classmethod
    def find(cls, cwd: Path) -> "Repository":
        cwd = cwd.resolve()
        questions = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
        code, out, err = Git(cwd).attempt("rev-parse", *questions)
        if code != 0:
            raise CalibrationError(
                "git",
                f"{cwd} is not in a git repository with a working tree. Run this inside one, "
                f"or try `review-calibration demo`.\n{tail(err)}",
            )
        root, git_dir, common, object_format = os.fsdecode(out).removesuffix("\n").split("\n")
        return cls(cwd, Path(root), Path(git_dir), (cwd / common).resolve(), object_format)

    @classmethod
    def around(cls, cwd: Path) -> "Repository | None":
        """For what also works outside one."""
        try:
            return cls.find(cwd)
        except CalibrationError:
            return None

    @classmethod
    def at(cls, place: Path) -> "Repository":
        """A clone, bare or not, of which only the git directory is used. One above `place` does not count."""
        place = place.resolve()
        git = Git(place, {"GIT_CEILING_DIRECTORIES": str(place.parent)})
        code, out, err = git.attempt(
            "rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-object-format"
        )
        if code != 0:
            raise CalibrationError(
                "git", f"{place} is not a git repository. Remove it, or name another --repos.\n{tail(err)}"
            )
        git_dir, common, object_format = os.fsdecode(out).removesuffix("\n").split("\n")
        return cls(place, Path(git_dir), Path(git_dir), (place / common).resolve(), object_format)

    @cached_property
    def is_partial(self) -> bool:
        keys = r"^remote\..*\.promisor$|^extensions\.partialclone$"
        return self.git.attempt("config", "--get-regexp", keys).code == 0

    def download(self, *commits: str) -> None:
        """Have a partial clone fetch these commits' files, in one request each: a diff makes it do that."""
        if self.is_partial:
            nothing = self.git.text("hash-object", "-t", "tree", os.devnull)
            for commit in commits:
                self.git("diff-tree", "-r", "--shortstat", nothing, commit)

    def resolve(self, ref: str) -> str | None:
        return self.git.resolve(ref)

    def commit(self, ref: str) -> Commit:
        commit_id = self.resolve(ref)
        if commit_id is None:
            raise CalibrationError(
                "git",
                f"`{ref}` names no commit in this repository. Check it with `git log`; "
                "in a shallow clone, run `git fetch --unshallow` first.",
            )
        # The raw object names its parent even where a shallow clone pretends that there is none.
        head, _, message = self.git("cat-file", "commit", commit_id).partition(b"\n\n")
        fields: dict[bytes, bytes] = {}
        for line in head.split(b"\n"):
            name, _, value = line.partition(b" ")
            fields.setdefault(name, value)
        parent = fields[b"parent"].decode() if b"parent" in fields else None
        return Commit(
            commit_id, fields[b"tree"].decode(), parent, fields[b"author"], fields[b"committer"], message
        )

    def entries(self, commit: str) -> dict[str, Entry]:
        return tree_entries(self.git, "-r", commit)

    def read(self, blob: str) -> bytes:
        return self.git("cat-file", "blob", blob)

    def history_boundary(self, tip: str, depth: int) -> list[str]:
        """The commits at which a history of `depth` commits from `tip` is cut off."""
        rows = [row.split() for row in self.git.text("rev-list", "--parents", "-n", "200", tip).split("\n")]
        parents = {row[0]: row[1:] for row in rows}
        boundary, seen, queue = [], {tip}, deque([(tip, 1)])
        while queue:
            commit, level = queue.popleft()
            if level == depth or not parents[commit] or any(each not in parents for each in parents[commit]):
                boundary.append(commit)
                continue
            queue.extend((each, level + 1) for each in parents[commit] if each not in seen)
            seen.update(parents[commit])
        return boundary

    def dirty_files(self) -> list[str]:
        """Tracked files that differ from HEAD, in the tree or the index. A voided output is no edit."""
        rows = self.git.names("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
        return [row[3:] for row in rows if not is_unfinished(self.root / row[3:])]
