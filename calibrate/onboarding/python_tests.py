"""How a Python project's tests run: with pytest, Django's runner or unittest. Nothing is started but git."""

import os
import shlex
import shutil
from pathlib import Path, PurePosixPath

from calibrate.git.repository import Repository
from mutants.eligibility import is_test

_TOP = PurePosixPath()
_ENVIRONMENTS = (".venv", "venv", "env")
_VERSION_FILES = ("_version.py", "version.py", "__version__.py")
_PYTEST_CONFIGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py")


def python_command(repo: Repository) -> str | None:
    site = _django_folder(repo)
    places = (place / name / "bin" for place in (site or _TOP, _TOP) for name in _ENVIRONMENTS)
    own = [each for each in places if (repo.root / each).is_dir()]

    def python_with(program: str) -> str | None:
        """Of the project's environment, or of the one on PATH if it has none."""
        if own:
            return next((f"{each}/python" for each in own if (repo.root / each / program).is_file()), None)
        return _python_beside(found) if (found := shutil.which(program)) else None

    with_pytest = python_with("pytest")
    pytest = [with_pytest, "-m", "pytest", "-q"] if own and with_pytest else ["pytest", "-q"]
    if site and (python := python_with("django-admin")):
        label = [] if site == _TOP else [f"{site}/"]  # With no slash, Django would try to import it.
        if with_pytest and (folder := _folder_set_up_for_pytest(repo, site)):
            return shlex.join([*pytest, *(label if folder == site else [])])
        if _has_unittest_tests(repo, site):
            return shlex.join([python, str(site / "manage.py"), "test", *label, *_test_settings(repo, site)])
    python = None if with_pytest else python_with("python") or python_with("python3")
    if python and _has_unittest_tests(repo, _TOP):
        return shlex.join([python, "-m", "unittest", *_discovery(repo)])
    return shlex.join(pytest) if with_pytest or shutil.which("pytest") else None


def python_copies(repo: Repository) -> tuple[str, ...]:
    """Ignored files without which the project often cannot be imported: a build's version, and local settings."""
    ignored = repo.git.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    site = _django_folder(repo)

    def is_setting(path: PurePosixPath) -> bool:
        is_module = path.suffix == ".py" and "settings" in f"{path.parent.name}/{path.stem}"
        return site is not None and (is_module or path in (site / ".env", _TOP / ".env"))

    files = (PurePosixPath(path) for path in ignored if not path.endswith("/"))
    return tuple(str(path) for path in files if path.name in _VERSION_FILES or is_setting(path))


def _python_beside(program: str) -> str:
    """By name, since the command is written into a file that the team shares."""
    beside = (
        name
        for name in ("python", "python3")
        if Path(shutil.which(name) or "").parent == Path(program).parent
    )
    return next(beside, "python3")


def _django_folder(repo: Repository) -> PurePosixPath | None:
    """That of the topmost manage.py. A library's sample project has no tests under it, and does not count."""
    paths = [*map(PurePosixPath, repo.entries("HEAD"))]
    tests = [path for path in paths if path.suffix == ".py" and is_test(str(path))]

    def holds_most_tests(folder: PurePosixPath) -> bool:
        return 2 * sum(test.is_relative_to(folder) for test in tests) > len(tests)

    folders = (path.parent for path in paths if path.name == "manage.py")
    return min(filter(holds_most_tests, folders), key=lambda folder: len(folder.parts), default=None)


def _mentions(repo: Repository, pattern: str, *paths: str) -> bool:
    return repo.git.attempt("grep", "-qE", pattern, "HEAD", "--", *paths)[0] == 0


def _folder_set_up_for_pytest(repo: Repository, site: PurePosixPath) -> PurePosixPath | None:
    """Where the project tells pytest-django its settings, or has tests that only pytest can run."""
    for folder in (site, _TOP):
        configs = [f":(literal){folder / name}" for name in _PYTEST_CONFIGS]
        if _mentions(repo, "DJANGO_SETTINGS_MODULE|--ds[= ]", *configs):
            return folder
    return site if _mentions(repo, "mark[.]django_db", f":(literal){site}") else None


def _has_unittest_tests(repo: Repository, folder: PurePosixPath) -> bool:
    return _mentions(repo, "^class .*[(].*Test", f":(glob){folder / '**/test*.py'}")


def _test_settings(repo: Repository, site: PurePosixPath) -> list[str]:
    """A `settings/test.py` is there for this, unless the user has chosen another."""
    paths = (PurePosixPath(path) for path in repo.entries("HEAD") if f"/{path}".endswith("/settings/test.py"))
    modules = [".".join(p.relative_to(site).with_suffix("").parts) for p in paths if p.is_relative_to(site)]
    return (
        [f"--settings={modules[0]}"]
        if len(modules) == 1 and "DJANGO_SETTINGS_MODULE" not in os.environ
        else []
    )


def _discovery(repo: Repository) -> list[str]:
    """unittest looks only into packages."""
    entries = repo.entries("HEAD")
    for name in ("tests", "test"):
        if f"{name}/__init__.py" not in entries and any(path.startswith(f"{name}/test") for path in entries):
            return ["discover", "-s", name]
    return []
