"""Many files through one git process."""

import pytest

from calibrate.errors import CalibrationError
from calibrate.git.blobs import Blobs
from calibrate.git.repository import Repository
from tests.project import AFTER


def test_a_git_that_has_died_is_an_error_that_names_it(shop):
    with Blobs(Repository.find(shop.root)) as blobs:
        assert blobs("HEAD:shop.py") == AFTER.encode()
        blobs._process.kill()
        blobs._process.wait()
        with pytest.raises(CalibrationError, match="git could not read"):
            blobs("HEAD:shop.py")
