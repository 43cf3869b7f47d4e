"""Pushes new branches from a throwaway repository."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from calibrate.git.client import NO_USER_CONFIG, Git


def push_new(root: Path, url: str, authorization: str, branches: Mapping[str, str]) -> bytes | None:
    """`branches` gives each name's commit. Returns git's complaint, if any.

    The user's settings are left out, since `pushInsteadOf` or a redirect could lead to another repository.
    The header goes in a private file, where no listing of processes shows it.
    """
    with tempfile.NamedTemporaryFile("w", dir=root / ".git") as config:
        config.write(f"[http]\n\tfollowRedirects = false\n\textraHeader = Authorization: {authorization}\n")
        config.write("\tlowSpeedLimit = 1\n\tlowSpeedTime = 300\n")
        config.flush()
        git = Git(
            root, {**NO_USER_CONFIG, "GIT_CONFIG_GLOBAL": config.name, "GIT_ASKPASS": "", "SSH_ASKPASS": ""}
        )
        refspecs = (f"{commit}:refs/heads/{name}" for name, commit in branches.items())
        code, _, complaint = git.attempt("push", "--quiet", "--atomic", "--no-verify", "--", url, *refspecs)
    return complaint or b"git push failed" if code else None
