"""Ignored folders that a Django project's settings name, as for logs or uploads. Its tests expect them to be there."""

from pathlib import PurePosixPath

from calibrate.git.repository import Repository

SETTINGS = (":(glob)**/settings*.py", ":(glob)**/settings/*.py")


def working_folders(repo: Repository) -> list[str]:
    """A checkout gets them empty: the user's own may hold the real database."""
    if not repo.git.names("ls-files", "-z", "--", ":(glob)**/manage.py"):
        return []
    settings = repo.git.attempt("grep", "-h", "", "HEAD", "--", *SETTINGS)[1].decode(errors="replace")
    ignored = repo.git.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [
        path
        for path in ignored
        if path.endswith("/")
        and not (repo.root / path / "pyvenv.cfg").exists()
        and any(
            f"{quote}{PurePosixPath(path).name}{end}" in settings for quote in "'\"" for end in (quote, "/")
        )
    ]
