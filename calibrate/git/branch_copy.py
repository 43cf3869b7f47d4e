"""A bare repository of ours that mirrors one branch of a remote, and adds files to it."""

from dataclasses import dataclass
from pathlib import Path

from calibrate.git.client import NO_USER_CONFIG, Git, committing_as
from calibrate.git.remote import REMOTE, Remote
from calibrate.git.repository import Entry, tree_entries

_AUTHOR = committing_as("review-calibration", "review-calibration@invalid")


@dataclass(frozen=True)
class BranchCopy:
    """It has no tree and no index, so no name on the branch ever becomes a path. One writer at a time."""

    directory: Path
    branch: str

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def _git(self) -> Git:
        # Named outright: git must never look upwards, and find the user's repository.
        return Git(self.directory.parent, {**NO_USER_CONFIG, **_AUTHOR, "GIT_DIR": str(self.directory)})

    def prepare(self, object_format: str) -> None:
        if not (self.directory / "objects").is_dir():
            self._git("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        (self.directory / f"{self._ref}.lock").unlink(missing_ok=True)  # Left by a kill.

    def reset(self, remote: Remote, contact_seconds: float, transfer_seconds: float) -> str | None:
        """Returns the branch's commit; None when the remote has no such branch."""
        rows = remote.call(self.directory, contact_seconds, "ls-remote", REMOTE, self._ref).splitlines()
        tip = next((row.split()[0] for row in rows if row.endswith(f"\t{self._ref}")), None)
        if tip is not None and tip != self._git.resolve(self._ref):
            quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            remote.call(
                self.directory, transfer_seconds, "fetch", *quiet, REMOTE, f"+{self._ref}:{self._ref}"
            )
            return self._git.resolve(self._ref)
        return tip

    def files(self, commit: str) -> dict[str, Entry]:
        """Those at the top."""
        return tree_entries(self._git, commit)

    def read(self, blob: str) -> bytes:
        return self._git("cat-file", "blob", blob)

    def add(
        self, remote: Remote, parent: str | None, name: str, data: bytes, message: str, seconds: float
    ) -> str:
        """Never forced, so it fails if the branch has moved from `parent`."""
        git = self._git
        commit = git.commit_tree(git.tree_with(parent, name, data), message, parent)
        remote.call(self.directory, seconds, "push", "--quiet", REMOTE, f"{commit}:{self._ref}")
        git("update-ref", self._ref, commit)
        return commit
