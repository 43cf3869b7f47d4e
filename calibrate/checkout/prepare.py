"""`--copy`, `--link` and `--setup-cmd`: what a checkout needs beyond its commit's files."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from calibrate.checkout.links import Mirror, is_build_output, link_folder
from calibrate.checkout.today import read_files, tracked_among
from calibrate.errors import CalibrationError
from calibrate.git.repository import Folder, Repository
from calibrate.git.snapshot import File
from calibrate.settings.options import CheckoutOptions
from calibrate.system import process
from calibrate.system.commands import anchored, script_position, split_command
from mutants.eligibility import MAX_SOURCE_BYTES
from mutants.languages import is_source
from mutants.plant import Plant

SETUP_TIMEOUT = 1800
TELLING_BYTES = 24


@dataclass(frozen=True)
class Preparation:
    repo: Folder
    copies: tuple[str, ...]
    links: tuple[str, ...]
    setup: tuple[str, ...]
    mirror: Mirror
    today: Mapping[str, File]
    """For the reviewer only: a proof runs the commit's own files."""

    @classmethod
    def of(cls, repo: Folder, options: CheckoutOptions, mirror: Mirror) -> "Preparation":
        named = [_inside(repo, "--copy", given) for given in options.copy_paths]
        today = (
            read_files(repo, tracked_among(repo, options.copy_paths)) if isinstance(repo, Repository) else {}
        )
        copies = [path for path in named if path not in today]
        links: list[str] = []
        for given in options.link:
            path = _inside(repo, "--link", given)
            if not (repo.root / path).is_dir():
                raise CalibrationError("usage", f"--link {given} is not a folder. For a file, use --copy.")
            (copies if is_build_output(repo.root / path) else links).append(path)
        setup = split_command(options.setup_cmd, "--setup-cmd") if options.setup_cmd else []
        return cls(repo, tuple(copies), tuple(links), tuple(setup), mirror, today)

    @property
    def brought(self) -> tuple[str, ...]:
        return *self.copies, *self.links

    def copy_into(self, root: Path, withheld: Collection[str] = ()) -> None:
        if not self.brought:
            return
        # Today's tracked files are no part of an older commit, and may hold the answer.
        left_out = {
            *withheld,
            *self.repo.git.names("ls-files", "-z", check=isinstance(self.repo, Repository)),
        }
        for path in self.copies:
            self._copy(path, root, left_out)
        for path in self.links:
            own = {each for each in left_out if each.startswith(f"{path}/")}
            link_folder(self.mirror.with_copies(self.links), path, root, own)
        patterns = ("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) + "\n" for path in self.brought)
        (root / ".git" / "info" / "exclude").write_bytes(os.fsencode("".join(patterns)))

    def answers_to(self, plants: Sequence[Plant], is_past: bool) -> set[str]:
        """What must not be brought to a reviewer: copies of the correct code, and for an old commit, today's build."""
        found = {path for path in self.copies if is_past and is_build_output(self.repo.root / path)}
        for edit in (edit for plant in plants for edit in plant.edits):
            correct, faulty = (
                "".join(text.split()).encode(errors="replace") for text in (edit.original, edit.mutated)
            )
            namesakes = self._by_name.get(PurePosixPath(edit.file).name.partition(".")[0], ())
            # The bug's file may have been renamed since.
            for path in (*namesakes, *filter(is_source, self.today)):
                if _is_copy(self.repo.root / path, correct, faulty, edit.file, path):
                    found.add(path)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for top in (self.repo.root / path for path in self.brought):
            inside = (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
            for path in (top, *inside):
                found[path.name.partition(".")[0]].append(path.relative_to(self.repo.root).as_posix())
        return found

    def set_up(self, root: Path, env: Mapping[str, str], tag: str) -> process.Finished | None:
        if not self.setup:
            return None
        argv = project_command(self.setup, self.repo, root)
        return process.run(argv, cwd=root, env=env, timeout=SETUP_TIMEOUT, tag=tag)

    def _copy(self, path: str, root: Path, left_out: Collection[str]) -> None:
        source, target = self.repo.root / path, root / path
        if path in left_out or source.name in ("__pycache__", ".git") or source.suffix == ".pyc":
            return
        if not target.resolve().is_relative_to(root):
            return  # A tracked link on the way would lead the write out of the checkout.
        if source.is_dir() and not source.is_symlink():
            for child in os.listdir(source):
                self._copy(f"{path}/{child}", root, left_out)
        elif not os.path.lexists(target) and (source.is_symlink() or source.is_file()):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target, follow_symlinks=False)


def _is_copy(file: Path, correct: bytes, faulty: bytes, source: str, path: str) -> bool:
    """Other packages have an `index.js` too, so a short line counts only in a file that is named and placed alike."""
    if not file.is_file() or file.stat().st_size > MAX_SOURCE_BYTES:
        return False
    is_named_alike = f"/{path}".endswith("/" + "/".join(source.split("/")[-2:]))
    text = b"".join(file.read_bytes().split())
    has_fix = correct in text if correct else faulty not in text
    return has_fix and (is_named_alike or len(correct) >= TELLING_BYTES)


def _inside(repo: Folder, option: str, given: Path) -> str:
    path = repo.relative(given)
    if path is None or path == "." or ".git" in path.split("/"):
        raise CalibrationError("usage", f"{option} {given}: name a file or folder inside the working tree.")
    if not os.path.lexists(repo.root / path):
        raise CalibrationError(
            "usage", f"{option} {given}: there is no such file. Create it, or drop the option."
        )
    return path


def project_command(argv: tuple[str, ...], repo: Folder, root: Path) -> list[str]:
    """A test or set-up command. The checkout's own script comes first: the user's would test the user's code."""
    if not os.path.isabs(argv[0]) and "/" in argv[0] and (root / argv[0]).exists():
        return list(argv)
    script = script_position(argv)
    return anchored(argv, repo.cwd, script=script is not None and not os.path.exists(root / argv[script]))


def require_setup(finished: process.Finished | None) -> None:
    if finished is not None and not finished.passed:
        raise CalibrationError(
            "setup-failed",
            f"--setup-cmd {finished.describe()}. It runs in a fresh checkout; "
            f"bring ignored files that it needs with --copy or --link.\n{finished.last_words}",
        )
