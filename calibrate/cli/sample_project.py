"""The demo's repository, made afresh from the bundled sample project."""

import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from calibrate.git.client import NO_USER_CONFIG, Git
from calibrate.system.bundled import bundled

# Fixed, so that the commit's id, and with it the plants, are the same everywhere.
_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (
        ("NAME", "Sample project"),
        ("EMAIL", "sample@example.com"),
        ("DATE", "2026-01-05T09:00:00Z"),
    )
}


def sample_reviewer() -> str:
    return f"{shlex.join([sys.executable, str(bundled('demo') / 'reviewer.py')])} {{base}}"


@contextmanager
def sample_repository() -> Iterator[Path]:
    source = bundled("demo")
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        git = Git(root, {**NO_USER_CONFIG, **_IDENTITY})
        git("init", "-q", "--template=", "-b", "main")
        for state, message in (
            ("before", "Start the project"),
            ("after", (source / "message.txt").read_text()),
        ):
            git("rm", "-r", "-q", "--ignore-unmatch", ".")
            skip = shutil.ignore_patterns("__pycache__")
            shutil.copytree(
                source / state, root, ignore=skip, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
            git("add", "--all", "--force")
            git("commit", "-q", "-m", message)
        yield root
