"""Programs that some tests need. CI installs them, and there a missing one is a failure."""

import os
import shutil

import pytest


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{names[0]} is not installed")
    return path
