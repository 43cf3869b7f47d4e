import os

import pytest
from hypothesis import settings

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
