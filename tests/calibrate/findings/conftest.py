import json

import pytest

from calibrate.findings import read_review
from calibrate.findings.files import FileIndex
from tests.project import FIXTURES

SAMPLES = FIXTURES / "reviewer-output"


@pytest.fixture(scope="session")
def tree():
    changed = ["src/shop/cart.py", "src/shop/auth.py", "web/cart.js"]
    changed += ["a/util.py", "b/util.py", "my docs/read me.py", "app/[id]/page.tsx"]
    return FileIndex(SAMPLES / "project", [*changed, "lib/old.py", "Makefile"], changed)


@pytest.fixture(scope="session")
def read(tree):
    """Reads bytes, text, or a value to be written as JSON."""

    def read_output(output, format=None, log=""):
        if not isinstance(output, str | bytes):
            output = json.dumps(output)
        return read_review(output.encode() if isinstance(output, str) else output, tree, format, log.encode())

    return read_output
