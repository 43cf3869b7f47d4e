"""Runs git, with nothing inherited that could point it at another repository."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from calibrate.errors import CalibrationError
from calibrate.system.commands import inherited_environment
from calibrate.system.text import tail

# The first with GIT_CONFIG_GLOBAL, which keeps the user's settings out of a checkout.
OLDEST_GIT = (2, 32)
_ALWAYS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
_IN_ENGLISH = {"LANGUAGE": "C", "LC_ALL": "C"}
NO_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
# Every setting that changes a patch is pinned, so that a user's configuration cannot.
PLAIN_DIFF = (
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--inter-hunk-context=0",
)


@cache
def _require_git() -> None:
    try:
        said = subprocess.run(["git", "version"], env=inherited_environment(), capture_output=True).stdout
    except OSError:
        said = b""
    found = tuple(map(int, re.findall(rb"\d+", said)[:3]))
    if not found:
        raise CalibrationError("git", "git was not found. Install it, or put it on PATH.")
    if found < OLDEST_GIT:
        needed, have = (".".join(map(str, version)) for version in (OLDEST_GIT, found))
        raise CalibrationError(
            "git", f"This needs git {needed} or later, and the one on PATH is {have}. Upgrade git."
        )


class GitResult(NamedTuple):
    code: int
    out: bytes
    err: bytes


@dataclass(frozen=True)
class Git:
    directory: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *args: str, stdin: bytes = b"") -> bytes:
        code, out, err = self.attempt(*args, stdin=stdin)
        if code != 0:
            raise CalibrationError("git", f"`git {args[0]}` failed in {self.directory}:\n{tail(err)}")
        return out

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self(*args, stdin=stdin)).removesuffix("\n")

    def names(self, *args: str, check: bool = True) -> list[str]:
        """The fields of a command that was given `-z`. `check=False` suits one that fails if it finds none."""
        out = self(*args) if check else self.attempt(*args).out
        return [os.fsdecode(name) for name in out.split(b"\0") if name]

    def attempt(self, *args: str, stdin: bytes = b"") -> GitResult:
        done = subprocess.run(self._command(*args), env=self._environment, input=stdin, capture_output=True)
        return GitResult(done.returncode, done.stdout, done.stderr.removesuffix(b"\n"))

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        """A process to talk to through its `stdin` and `stdout`. The caller ends it."""
        return subprocess.Popen(
            self._command(*args), env=self._environment, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )

    def resolve(self, ref: str) -> str | None:
        """The id of the commit that `ref` names."""
        code, out, _ = self.attempt("rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
        return out.decode().strip() if code == 0 and not out.startswith(b"^") else None

    def commit_tree(self, tree: str, message: str, parent: str | None = None) -> str:
        return self.text(
            "commit-tree", *(("-p", parent) if parent else ()), tree, stdin=f"{message}\n".encode()
        )

    def tree_with(self, commit: str | None, name: str, data: bytes) -> str:
        """The commit's tree, or an empty one, with a file added at the top."""
        blob = self.text("hash-object", "-w", "--stdin", stdin=data)
        rows = self("ls-tree", "-z", commit) if commit else b""
        return self.text("mktree", "-z", stdin=rows + os.fsencode(f"100644 blob {blob}\t{name}\0"))

    def _command(self, *args: str) -> list[str]:
        _require_git()
        return ["git", "-C", str(self.directory), *args]

    @property
    def _environment(self) -> dict[str, str]:
        return {**inherited_environment(), **_ALWAYS, **_IN_ENGLISH, **self.env}


def committing_as(name: str, email: str) -> dict[str, str]:
    """The variables that make this the author and the committer."""
    parts = {"NAME": name, "EMAIL": email}
    return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in parts.items()}


def literal(path: str) -> str:
    """A pathspec that means exactly this path."""
    return f":(top,literal){path}"
