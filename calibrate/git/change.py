"""What one commit changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

from calibrate.errors import CalibrationError, CommitError
from calibrate.git.client import PLAIN_DIFF, Git
from calibrate.git.clones import Clones
from calibrate.git.repository import REGULAR_MODES, Commit, Entry, Folder, Repository
from calibrate.schema.public import PullRequest
from mutants.eligibility import MAX_SOURCE_BYTES

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_LONE_CR = re.compile(rb"\r(?!\n)")


class DiffRow(NamedTuple):
    """One row of git's raw diff."""

    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    status: str
    old_path: str
    path: str


def differences(repo: Repository, base: str | None, head: str) -> Iterator[DiffRow]:
    """`base` is None for the first commit."""
    sides = (base, head) if base else ("--root", "--no-commit-id", head)
    fields = iter(repo.git.names("diff-tree", "-r", "-M", "-l1000", "--raw", "--no-abbrev", "-z", *sides))
    for facts in fields:
        old_mode, new_mode, old_blob, new_blob, status = facts[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        yield DiffRow(old_mode, new_mode, old_blob, new_blob, status, old_path, path)


@dataclass(frozen=True)
class ChangedFile:
    path: str
    old_path: str | None
    """None for a new file."""
    old_blob: str | None


@dataclass(frozen=True)
class Change:
    repo: Repository
    commit: Commit
    files: dict[str, ChangedFile]
    """Deleted files included."""
    is_foreign: bool = False
    """It is of another repository than the user's."""
    _contents: dict[str, bytes] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, repo: Repository, ref: str) -> "Change":
        commit = repo.commit(ref)
        if commit.parent and repo.resolve(commit.parent) is None:
            raise CommitError(
                "git",
                f"The parent of {commit.id[:12]} is missing from this shallow clone, so its change is unknown. "
                "Run `git fetch --deepen=1`, or set `fetch-depth: 2` (GitHub) or `GIT_DEPTH: 2` (GitLab).",
                "its parent is missing from this shallow clone",
            )
        return cls._of_commit(repo, commit)

    @classmethod
    def between(cls, clone: Repository, base: str, head: str) -> "Change":
        """A public benchmark's pull request, as one commit on its merge base."""
        return replace(cls._of_commit(clone, replace(clone.commit(head), parent=base)), is_foreign=True)

    @classmethod
    def _of_commit(cls, repo: Repository, commit: Commit) -> "Change":
        files = {}
        for each in differences(repo, commit.parent, commit.id):
            old = (each.old_path, each.old_blob) if each.old_mode in REGULAR_MODES else (None, None)
            files[each.path] = ChangedFile(each.path, *old)
        return cls(repo, commit, files)

    def reshown(self, subject: str) -> "Change":
        """The same tree as a change of nothing on top of itself, by nobody, for parts of it to be shown as new."""
        nobody = b"Developer <developer@example.com> " + b" ".join(self.commit.committer.split()[-2:])
        commit = replace(self.commit, author=nobody, committer=nobody)
        return replace(self, commit=commit).retitled(subject, "").on_itself()

    def retitled(self, subject: str, description: str) -> "Change":
        message = f"{subject}\n\n{description}".rstrip().encode(errors="replace") + b"\n"
        return replace(self, commit=replace(self.commit, message=message))

    def on_itself(self) -> "Change":
        """The same tree as a change of nothing, for some files of the base to be put back as they were."""
        return Change(self.repo, replace(self.commit, parent=self.commit.id), {}, self.is_foreign)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Every file of the commit."""
        if not self.is_foreign:  # Its files came with its clone.
            self.repo.download(self.commit.id, *filter(None, [self.commit.parent]))
        return self.repo.entries(self.commit.id)

    def unreadable_reason(self, path: str) -> str | None:
        """Why `path` is no regular file of a plantable size in this commit."""
        entry = self.entries.get(path)
        if entry is None:
            return "deleted by the commit" if path in self.files else "not a file in the commit"
        if entry.mode not in REGULAR_MODES:
            return "a submodule" if entry.mode == "160000" else "a link, and links are never followed"
        if entry.size > MAX_SOURCE_BYTES:
            return "larger than 2 MB"
        if re.search("[\ud800-\udfff]", path):
            return "its name is not UTF-8"
        return None

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents[path] = self.repo.read(self.entries[path].blob)
        return self._contents[path]

    def read_parent(self, path: str) -> bytes | None:
        changed = self.files.get(path)
        return self.repo.read(changed.old_blob) if changed and changed.old_blob else None

    def added_lines(self, path: str) -> frozenset[int]:
        """The lines that the commit added or changed."""
        changed = self.files.get(path)
        if changed is None:
            return frozenset()
        data = self.read(path)
        if changed.old_blob is None:
            return frozenset(range(1, len(data.splitlines()) + 1))
        spans = hunks(self.repo.git, changed.old_blob, self.entries[path].blob, data)
        return frozenset(line for span in spans for line in span)


def hunk_headers(git: Git, old: str, new: str) -> list[tuple[int, ...]]:
    """Between two blobs, with no context: the first line and the number of lines, of the old and then the new."""
    patch = git("diff", *PLAIN_DIFF, "--text", "-U0", old, new, "--")
    return [tuple(int(number or 1) for number in header) for header in _HUNK.findall(patch)]


def hunks(git: Git, old: str, new: str, data: bytes) -> Iterator[range]:
    """The new lines of each hunk between two blobs; the range is empty where lines were only removed."""
    # git ends a line at LF alone; compilers, and so plants, end one at a lone CR too.
    starts = [0, 1]
    for line in data.split(b"\n"):
        starts.append(starts[-1] + 1 + len(_LONE_CR.findall(line + b"\n")))
    for _, _, start, length in hunk_headers(git, old, new):
        first = start + (length == 0)
        yield range(starts[first], starts[first + length])


class Shown(Protocol):
    """A case, or a review of one."""

    @property
    def commit(self) -> str: ...

    @property
    def pull_request(self) -> PullRequest | None: ...


class Changes:
    """Looks changes up, and remembers the last few only: a long suite must not hold every commit's files."""

    def __init__(self, folder: Folder, clones: Clones | None = None) -> None:
        self.folder, self.clones = folder, clones or Clones.of(folder.cwd, None)
        self._lookup = lru_cache(maxsize=16)(self._change)

    @property
    def repo(self) -> Repository:
        return self.folder.as_repository()

    def __getitem__(self, ref: str) -> Change:
        """In the user's repository."""
        return self._lookup(ref, None)

    def of(self, shown: Shown) -> Change:
        """In whichever repository it is."""
        return self._lookup(shown.commit, shown.pull_request)

    def _change(self, ref: str, pull_request: PullRequest | None) -> Change:
        if pull_request is None:
            return Change.of(self.repo, ref)
        if clone := self.clones.find(pull_request):
            return Change.between(clone, pull_request.base, ref)
        raise CalibrationError(
            "git",
            f"{self.clones.root} has no clone of {pull_request.repository}. Name its folder with --repos.",
        )
