"""The one place that calls git."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from calibrate.errors import CalibrationError
from calibrate.system.commands import FORGE_TOKEN, GIT_LOCATION_VARIABLES
from calibrate.system.text import tail

# The first with GIT_CONFIG_GLOBAL, which keeps the user's settings out of a checkout.
OLDEST_GIT = (2, 32)
_ALWAYS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    FORGE_TOKEN: "",
}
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
    # GitPython runs git as it is imported, with the environment as it stands.
    secret = {name: os.environ.pop(name) for name in [FORGE_TOKEN] if name in os.environ}
    try:
        import git

        found = git.Git().version_info
    except ImportError:
        raise CalibrationError("git", "git was not found. Install it, or put it on PATH.") from None
    finally:
        os.environ.update(secret)
    if found < OLDEST_GIT:
        needed, have = (".".join(map(str, version)) for version in (OLDEST_GIT, found))
        raise CalibrationError(
            "git", f"This needs git {needed} or later, and the one on PATH is {have}. Upgrade git."
        )


@dataclass(frozen=True)
class Git:
    directory: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *args: str, stdin: bytes = b"") -> bytes:
        code, out, err = self.attempt(*args, stdin=stdin)
        if code != 0:
            raise CalibrationError("git", f"`git {args[0]}` failed in {self.directory}:\n{tail(err)}")
        return out

    def text(self, *args: str) -> str:
        return os.fsdecode(self(*args)).removesuffix("\n")

    def names(self, *args: str) -> list[str]:
        """The fields of a command that was given `-z`."""
        return [os.fsdecode(name) for name in self(*args).split(b"\0") if name]

    def attempt(self, *args: str, stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        with tempfile.TemporaryFile() as stream:
            stream.write(stdin)
            stream.seek(0)
            code, out, err = self._execute(
                args,
                istream=stream,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        return code, out or b"", os.fsencode(err)

    def start(self, *args: str) -> Any:
        """A process to talk to through its `stdin` and `stdout`. The caller ends it."""
        return self._execute(args, istream=subprocess.PIPE, as_process=True)

    def _execute(self, args: Sequence[str], **how: Any) -> Any:
        _require_git()
        import git

        # GitPython can add variables but not remove them, so `env` does that.
        inherited = [name for name in GIT_LOCATION_VARIABLES if name in os.environ and name not in self.env]
        prefix = ["env", *(word for name in inherited for word in ("-u", name))] if inherited else []
        command = [*prefix, "git", "-C", str(self.directory), *args]
        return git.Git(self.directory).execute(command, env={**_ALWAYS, **self.env}, **how)


def committing_as(name: str, email: str) -> dict[str, str]:
    """The variables that make this the author and the committer."""
    parts = {"NAME": name, "EMAIL": email}
    return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in parts.items()}


def literal(path: str) -> str:
    """A pathspec that means exactly this path."""
    return f":(top,literal){path}"
