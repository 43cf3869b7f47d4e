import json
import shutil
import subprocess
import sys

import pytest

from tests.project import FIXTURES

DEMO = FIXTURES / "demo"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True)


@pytest.fixture
def checkout(tmp_path):
    run("git", "init", cwd=tmp_path)
    for state in ("before", "after"):
        shutil.copytree(DEMO / state, tmp_path, dirs_exist_ok=True)
        run("git", "add", ".", cwd=tmp_path)
        run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", state, cwd=tmp_path)
    return tmp_path


def review(checkout):
    return json.loads(run(sys.executable, DEMO / "reviewer.py", "HEAD~", cwd=checkout).stdout)


@pytest.mark.parametrize("state", ["before", "after"])
def test_the_project_passes_its_own_tests(state):
    assert "Ran 0" not in run(sys.executable, "-B", "-m", "unittest", cwd=DEMO / state).stderr


def test_the_clean_change_raises_nothing(checkout):
    assert review(checkout) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("index < len(rows)", "index <= len(rows)"),
        ("range(len(rows))", "range(len(rows) - 1)"),
        ("if user is None:", "if user is not None:"),
        ("if timeout is not None:", "if timeout:"),
        ("size > 9", "size >= 9"),
        ("user.new or user.vip", "user.new and user.vip"),
        ("max(rows)", "min(rows)"),
    ],
)
def test_the_rules_hold_on_other_code(checkout, right, wrong):
    source = '''
def largest(rows, index, user, size, timeout: float | None):
    """For either kind of user."""
    if user is None:
        return 0
    if size > 9:
        raise ValueError("size can be at most 9")
    if timeout is not None:
        print(timeout)
    if index < len(rows):
        return rows[index]
    for i in range(len(rows)):
        print(i, user.new or user.vip)
    return max(rows)
'''
    (checkout / "other.py").write_text(source.replace(right, wrong))
    run("git", "add", ".", cwd=checkout)
    [finding] = review(checkout)
    assert finding["line"] == source[: source.index(right)].count("\n") + 1
    assert f"`{right}`" in finding["message"]
