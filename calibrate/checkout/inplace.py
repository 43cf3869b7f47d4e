"""`--in-place`: the reviewer works in the user's own tree."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from calibrate.checkout import inflight
from calibrate.checkout.planting import Planting
from calibrate.checkout.scratch import scratch
from calibrate.checkout.workspace import Checkout, Workspace
from calibrate.errors import CalibrationError
from calibrate.git.change import Change
from calibrate.git.client import PLAIN_DIFF, literal
from calibrate.git.repository import Repository
from calibrate.system.commands import child_environment
from mutants.apply import Drift, apply_edits


def require_clean(repo: Repository) -> None:
    if dirty := repo.dirty_files():
        raise CalibrationError(
            "dirty-tree",
            f"--in-place needs a clean working tree, and there are uncommitted changes in {', '.join(dirty[:5])}. "
            "Commit or stash them, or drop --in-place: the blind checkout never touches your files.",
        )


@contextmanager
def in_place(
    change: Change, planting: Planting, leases: Path, warn: Callable[[str], None]
) -> Iterator[Workspace]:
    repo, commit = change.repo, change.commit.id
    with inflight.owning(repo), scratch(leases) as place:
        require_clean(repo)
        files = {path: _both_versions(change, planting, path) for path in planting.files}
        head = repo.resolve("HEAD")
        # Bytecode of a plant would outlive it: the restored file can have the same size and mtime.
        env = {**child_environment(repo.cwd), "PYTHONPYCACHEPREFIX": str(place.path / "cache")}
        targets = [literal(path) for path in files]
        try:
            with inflight.planted(repo, commit, files):
                diff = place.path / "change.diff"
                # Plumbing, since `git diff` would rewrite the user's index to refresh it.
                diff.write_bytes(repo.git("diff-index", "-p", *PLAIN_DIFF, commit, "--", *targets))
                tracked = frozenset(repo.git.names("ls-files", "-z"))
                changed = frozenset({*files, *change.files}) & tracked
                checkout = Checkout(repo.root, commit, "HEAD", diff)
                yield Workspace(
                    checkout, tracked, changed, place.path / "output", env, place.tag, frozenset(files)
                )
        finally:
            _require_history_untouched(repo, head, targets)
            if edited := [path for path in repo.dirty_files() if path not in files]:
                warn(
                    f"{', '.join(edited[:5])} changed during the review, and may hold planted code. Check `git diff`."
                )


def _both_versions(change: Change, planting: Planting, path: str) -> tuple[bytes, bytes]:
    """The plants go into the bytes on disk, which line-end conversion may have made differ from the blob."""
    repo, file = change.repo, change.repo.root / path
    if file.is_file() and file.resolve() == file:
        original = file.read_bytes()
        blob = change.entries[path].blob
        if original == change.read(path) or repo.git.text("hash-object", "--", path) == blob:
            try:
                edits = [plant for plant in planting.plants if plant.file == path]
                return original, apply_edits(path, original, edits).data
            except Drift:
                pass
    raise CalibrationError(
        "dirty-tree",
        f"{path} in the working tree differs from commit {change.commit.id[:12]}. "
        "Check that commit out, or drop --in-place.",
    )


def _require_history_untouched(repo: Repository, head: str | None, targets: list[str]) -> None:
    if inflight.record_path(repo).exists():
        return  # The files could not be restored, which is the more urgent message.
    if repo.resolve("HEAD") != head:
        did = "made a commit or moved HEAD"
    elif repo.git("diff-index", "--cached", "--name-only", "HEAD", "--", *targets):
        did = "staged files"
    else:
        return
    raise CalibrationError(
        "reviewer-failed",
        f"The reviewer {did} while the plants were in your tree. Your files are restored, but git may hold "
        f"planted code: do not push, and undo it with `git reset {head}`. Drop --in-place for this reviewer.",
    )
