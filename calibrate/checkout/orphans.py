"""Plants that went into git while a killed run had left them in the tree."""

import shlex
from collections import Counter
from collections.abc import Mapping

from calibrate.errors import CalibrationError
from calibrate.git.client import literal
from calibrate.git.repository import Repository

Versions = Mapping[str, tuple[bytes, bytes]]
"""The original and the planted bytes, by path."""


def require_no_orphans(repo: Repository, files: Versions, head: str, since: float) -> None:
    """`head` and `since` say where and when the run started: what git held by then is no plant of its."""
    newer = ("--ignore-missing", f"--max-age={int(since) - 1}", "--all", f"^{head}")
    listed = repo.git.text("rev-list", *newer, "--topo-order", "--", *map(literal, files))
    commits = [commit for commit in listed.split() if _planted_in(repo, commit, files)]
    here = [each for each in commits if repo.git.attempt("merge-base", "--is-ancestor", each, "HEAD")[0] == 0]
    git, problems = f"git -C {shlex.quote(str(repo.root))}", []
    if here:
        problems.append(
            f"Planted bugs are in commit {here[-1][:12]}. Do not push it. `{git} reset {here[-1][:12]}~` undoes "
            "it and any later commit, and keeps your own changes in the tree. If it is pushed already, "
            "commit the restored files."
        )
    elif staged := _planted_in(repo, "", files):
        problems.append(f"Planted bugs are staged. Undo that: `{git} reset -- {shlex.join(staged)}`.")
    if elsewhere := [each[:12] for each in commits if each not in here]:
        problems.append(
            f"Planted bugs are in a stash or on another branch, in commit {', '.join(elsewhere)}. "
            f"Before you use that work, undo its changes to {', '.join(files)}."
        )
    if problems:
        raise CalibrationError(
            "in-flight", "\n".join(["The working tree is recovered from a killed in-place run.", *problems])
        )


def _planted_in(repo: Repository, commit: str, files: Versions) -> list[str]:
    """With no commit, in the index."""
    found = []
    for path, (original, planted) in files.items():
        code, data, _ = repo.git.attempt("cat-file", "blob", f"{commit or ':0'}:{path}")
        # By lines, since git may have converted their ends, and the user may have edited others.
        held, old, new = (Counter(each.splitlines()) for each in (data, original, planted))
        added = (new - old).keys() & (held - old).keys()
        removed = old - new if not new - old else Counter()
        if code == 0 and (data.splitlines() == planted.splitlines() or added or removed & (old - held)):
            found.append(path)
    return found
