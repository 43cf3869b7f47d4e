"""A change as a model is shown it: its commits' whole messages, and its diff with lock files collapsed."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from calibrate.git.change import differences
from calibrate.git.client import NO_USER_CONFIG, PLAIN_DIFF, Git
from calibrate.git.repository import Repository
from calibrate.system.text import count

_LOCK_FILE = re.compile(
    r"(?:^|/)(?:[^/]+\.lock(?:b|file)?|[^/]+[.-]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go(?:\.work)?\.sum"
    r"|pylock(?:\.[\w-]+)?\.toml|Package\.resolved)$"
)
_STATUSES = {"A": " (new)", "D": " (deleted)"}
_GITLINK = "160000"


@dataclass(frozen=True)
class _File:
    title: str
    old: bytes
    hunks: str


@dataclass(frozen=True)
class ChangeText:
    commits: str
    files: dict[str, _File]

    @classmethod
    def between(cls, repo: Repository, base: str | None, head: str) -> Self:
        """`base` is an ancestor of `head`, or None for the first commit."""
        span = [f"{base}..{head}"] if base else ["-1", head]
        log = repo.git("log", "--reverse", "--no-show-signature", "--format=commit %H%n%n%B", *span, "--")
        files = {}
        for each in differences(repo, base, head):
            old = _content(repo, each.old_mode, each.old_blob)
            new = _content(repo, each.new_mode, each.new_blob)
            note = f" (was {each.old_path})" if each.old_path != each.path else _STATUSES.get(each.status, "")
            files[each.path] = _File(f"=== {each.path}{note}", old, _hunks(each.path, old, new))
        return cls(log.decode(errors="replace").strip(), files)

    @property
    def diff(self) -> str:
        return "\n".join(f"{each.title}\n{each.hunks}" for each in self.files.values())

    def with_content(self, path: str, new: bytes) -> Self:
        """The same change, had it left this in one of its files."""
        known = self.files[path]
        return replace(self, files={**self.files, path: replace(known, hunks=_hunks(path, known.old, new))})


def _content(repo: Repository, mode: str, blob: str) -> bytes:
    if mode == _GITLINK:
        return f"Submodule at {blob}\n".encode()
    return repo.read(blob) if int(mode) else b""


def _hunks(path: str, old: bytes, new: bytes) -> str:
    """Of bare contents, so that no attribute or setting can hide a file or change its diff."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(data)
        git = Git(Path(folder), NO_USER_CONFIG)
        _, patch, _ = git.attempt("diff", "--no-index", "-U10", *PLAIN_DIFF, "old", "new")
    _, mark, rest = patch.decode(errors="replace").partition("\n@@ ")
    if not mark:
        return "(the same content)" if old == new else "(a binary file)"
    if _LOCK_FILE.search(path):
        added, removed = rest.count("\n+"), rest.count("\n-")
        return f"(a lock file, not shown: {count(added, 'line')} added, {removed} removed)"
    return f"@@ {rest}".rstrip("\n")
