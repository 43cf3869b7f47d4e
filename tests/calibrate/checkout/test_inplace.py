"""The user's files come back, whatever happens to the run."""

import itertools
import json
import os
import re
import shlex
import signal
import sys
from pathlib import Path

import pytest

from tests.forked import run_forked
from tests.project import AFTER, PLANTS, has_ended, wait_for

TWO_FILES = [PLANTS[0], {**PLANTS[1], "file": "pkg/tool.py"}]

# Dies, by a real SIGKILL, just before the Nth call that changes or syncs a file of the repository.
KILLER = """
import os, signal, sys
from calibrate.checkout import inflight

def stepping(function):
    def step(*args, **kwargs):
        global left
        frame = sys._getframe()
        while frame and frame.f_code.co_filename != inflight.__file__:
            frame = frame.f_back
        if frame:
            left -= 1
            if left == 0:
                os.kill(os.getpid(), signal.SIGKILL)
        return function(*args, **kwargs)
    return step

for name in ("fchmod", "fsync", "replace", "unlink"):
    setattr(os, name, stepping(getattr(os, name)))
"""


@pytest.fixture
def two_files(shop):
    shop.write({"pkg/tool.py": b"\xef\xbb\xbf" + AFTER.replace("\n", "\r\n").encode()[:-2]})
    (shop.root / "pkg/tool.py").chmod(0o755)
    shop.commit({})
    return shop


def hanging(project):
    """Starts an in-place run, and returns it with its reviewer's pid once the plants are in."""
    marker = project.home / "pid"
    marker.unlink(missing_ok=True)
    reviewer = f"sh -c 'echo $$ > {marker}.new; mv {marker}.new {marker}; exec sleep 100'"
    process = project.start(*project.run_args(reviewer, "--in-place", plants=TWO_FILES))
    wait_for(marker.exists)
    return process, int(marker.read_text())


def test_the_reviewer_sees_plants_and_the_tree_comes_back(two_files):
    before = two_files.snapshot()
    seen = two_files.look(
        "echo {base}; cat {diff}; test -x pkg/tool.py && echo runs", "--in-place", plants=TWO_FILES
    )
    assert seen.startswith(two_files.git("rev-parse", "HEAD")) and seen.endswith("runs\n")
    assert "-    if age >= 18:\n+    if age > 18:\n" in seen and "+    amount = price - tax\r\n" in seen
    assert two_files.run("false", "--in-place", plants=TWO_FILES).refused("reviewer-failed")
    assert two_files.snapshot() == before


def test_sigkill_at_every_write(two_files):
    from calibrate import Options, run

    before = two_files.snapshot()
    args = two_files.run_args([], "--in-place", plants=TWO_FILES)
    next_run = Options(judge="offline", plants_file=two_files.outside(TWO_FILES), in_place=True)
    damaged = 0
    for step in itertools.count(1):
        env = {**os.environ, **two_files.env}
        code, _, _ = run_forked(args, two_files.root, env, f"left = {step}{KILLER}")
        if code != -signal.SIGKILL:
            break
        damaged += two_files.snapshot() != before
        assert run(next_run, repo=two_files.root, reviewer=lambda checkout: []).total == 2
        assert two_files.snapshot() == before, f"after a kill at write {step}"
    assert code == 2
    assert damaged >= 15
    assert list(two_files.temp.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signals_restore_the_files_and_end_the_reviewer(two_files, number):
    before = two_files.snapshot()
    # A shell's background job ignores SIGINT, and would pass that on.
    previous = signal.signal(number, signal.SIG_DFL) if signal.getsignal(number) == signal.SIG_IGN else None
    process, reviewer = hanging(two_files)
    if previous is not None:
        signal.signal(number, previous)
    process.send_signal(number)
    out, _ = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["error"]["code"]) == (1, "interrupted")
    assert two_files.snapshot() == before
    wait_for(lambda: has_ended(reviewer))


def test_a_living_owner_is_left_alone_and_a_reused_pid_is_none(two_files):
    before = two_files.snapshot()
    process, reviewer = hanging(two_files)
    planted = two_files.snapshot()
    assert two_files.cli("recover", "--json").refused("in-flight", str(process.pid))
    assert two_files.run([]).refused("in-flight")
    assert two_files.snapshot() == planted != before
    process.kill()
    process.communicate()
    record = two_files.root / ".git/review-calibration/in-flight.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), "pid": os.getpid()}))
    assert "restored 2 files" in two_files.run([]).err
    assert two_files.snapshot() == before
    wait_for(lambda: has_ended(reviewer))


def test_a_file_edited_since_is_never_overwritten(two_files):
    result = two_files.run("sh -c 'echo \"# mine\" >> shop.py'", "--in-place", plants=TWO_FILES)
    assert result.refused("in-flight", "shop.py", "restore --source")
    edited = two_files.snapshot()
    assert two_files.cli("recover", "--json").refused("in-flight")
    assert two_files.snapshot() == edited
    assert two_files.cli("recover", "--json", "--keep-edits").json["restored"] == ["pkg/tool.py"]
    assert (two_files.root / "shop.py").read_text().endswith("# mine\n")
    assert two_files.cli("recover").err == "Nothing to recover.\n"


def test_a_reviewer_that_commits_is_named(shop):
    head = shop.git("rev-parse", "HEAD")
    result = shop.run("git -c user.name=a -c user.email=a@example.com commit -qam wip", "--in-place")
    assert result.refused("reviewer-failed", "made a commit", f"git reset {head}")
    assert (shop.root / "shop.py").read_text() == AFTER


def test_no_bytecode_of_a_plant_is_left(shop):
    shop.run(f"{sys.executable} -c 'import shop'", "--in-place")
    assert not list(Path(shop.root).rglob("*.pyc"))


def test_refusals(shop):
    shop.commit({"shop.py": AFTER + "# later\n"})
    assert shop.run([], "--in-place", "--commit", "HEAD~1").refused("dirty-tree", "differs from commit")
    shop.write({"shop.py": "unsaved\n"})
    assert shop.run([], "--in-place").refused("dirty-tree", "shop.py")
    assert (shop.root / "shop.py").read_text() == "unsaved\n"


def test_a_reviewers_edit_to_another_file_is_reported(two_files):
    result = two_files.run("sh -c 'cp shop.py pkg/tool.py; echo LGTM'", "--in-place")
    assert "pkg/tool.py changed during the review" in result.err


def kill_a_run(project):
    process, _ = hanging(project)
    process.kill()
    process.communicate()


def follow(project, message):
    """Run the git command that a message gives."""
    project.git(*shlex.split(re.search(r"`git (.*?)`", message)[1]))


def test_plants_that_were_committed_after_a_kill_are_named(two_files):
    head = two_files.git("rev-parse", "HEAD")
    kill_a_run(two_files)
    wip = two_files.commit({"notes.txt": "mine"}, "wip")
    two_files.commit({"more.txt": "mine"})
    result = two_files.cli("recover", "--json")
    assert result.refused("in-flight", f"in commit {wip[:12]}")
    follow(two_files, result.err)
    assert two_files.git("rev-parse", "HEAD") == head
    assert two_files.git("status", "--porcelain") == "?? more.txt\n?? notes.txt"


def test_plants_that_were_staged_or_stashed_stop_the_next_run(two_files):
    kill_a_run(two_files)
    two_files.git("add", "-A")
    result = two_files.run([])
    assert result.refused("in-flight", "staged")
    follow(two_files, result.err)
    assert two_files.git("status", "--porcelain") == ""
    kill_a_run(two_files)
    two_files.write({"shop.py": (two_files.root / "shop.py").read_text() + "# mine\n"})
    two_files.git("restore", "pkg/tool.py")
    two_files.git("stash")
    assert two_files.run([]).refused("in-flight", "stash", two_files.git("rev-parse", "stash")[:12])


def test_a_later_commit_without_the_plants_is_no_cause_for_alarm(two_files):
    kill_a_run(two_files)
    two_files.git("restore", ".")
    two_files.commit({"shop.py": AFTER + "# mine\n"})
    assert two_files.cli("recover", "--keep-edits").code == 0
