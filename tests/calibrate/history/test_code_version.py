"""A cached result is not trusted once the code that made it has changed."""

import shutil
import subprocess
import sys

import pytest

from tests.project import ROOT

PRINT = "from calibrate.history.code_version import code_version; print(code_version())"


@pytest.mark.parametrize("file", ["history/filters.py", "proving/runners/node_reporter.mjs"])
def test_an_edit_changes_the_version(tmp_path, file):
    shutil.copytree(ROOT / "calibrate", tmp_path / "calibrate")
    before = subprocess.check_output([sys.executable, "-c", PRINT], cwd=tmp_path)
    with (tmp_path / "calibrate" / file).open("a") as source:
        source.write("\n")
    assert subprocess.check_output([sys.executable, "-c", PRINT], cwd=tmp_path) != before
