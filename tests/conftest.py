import os
import tempfile
from contextlib import suppress

import pytest
from hypothesis import settings

from calibrate.system.pool import cores

pytest.register_assert_rewrite("tests.project")

from tests.project import AFTER, BEFORE, Project  # noqa: E402

PROVIDER_VARIABLES = (
    "ANTHROPIC_",
    "OPENAI_",
    "GEMINI_",
    "GOOGLE_",
    "AWS_",
    "VERTEX_",
    "CLOUD_ML_",
    "REVIEW_CALIBRATION_",
)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


def pytest_configure():
    """The tests write many small repositories, which is quicker in memory."""
    with suppress(OSError):
        room = os.statvfs("/dev/shm")
        is_usable = room.f_bavail * room.f_frsize > 4e9 and not room.f_flag & (os.ST_NOEXEC | os.ST_RDONLY)
        if is_usable and "TMPDIR" not in os.environ:
            tempfile.tempdir = os.environ["TMPDIR"] = "/dev/shm"


def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests often wait for a child process."""
    return cores() + 1


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test may see a real key, server address or git setting."""
    for name in list(os.environ):
        if name.startswith(PROVIDER_VARIABLES) or name.startswith(("GIT_", "GITHUB_", "GITLAB_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    # With a file of certificates, each call to a loopback model would first load it.
    for name in ("PYTHONDONTWRITEBYTECODE", "SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


@pytest.fixture
def shop(project):
    """A repository whose last commit adds three small functions."""
    project.commit({"shop.py": BEFORE}, "Start")
    project.commit({"shop.py": AFTER}, "Add prices")
    return project
