"""No output replaces a file that is needed, and no earlier pass outlives a later run."""

import errno
import json
import os
import signal
from pathlib import Path

import pytest

from calibrate.cli import dispatch
from calibrate.system import atomic
from tests.project import PLANTS, fix_for, wait_for

CAUGHT = [fix_for(plant) for plant in PLANTS]
FILES = {"r.json": None, "r.html": "html", "r.md": "markdown", "r.xml": "junit", "r.log": "github"}
EVERY = [
    word
    for name, kind in FILES.items()
    for word in (("--report", f"{kind}={name}") if kind else ("--out", name))
]


@pytest.fixture
def passed(shop, monkeypatch):
    assert shop.run(CAUGHT, *EVERY).code == 0
    monkeypatch.chdir(shop.root)
    return shop


def everything(project):
    return {path: path.read_bytes() for path in project.home.rglob("*") if path.is_file()}


def test_no_output_is_a_file_that_is_needed(passed, capsys):
    assert passed.cli("plan", "--out", "suite.json").code == 0
    assert passed.run([], "--suite", "suite.json", "--out", "b.json", plants=None).code == 2
    passed.write({"review-calibration.toml": "seed = 0\n", "mine.sh": "echo LGTM", "sub/x": ""})
    Path("soft").symlink_to("r.json")
    Path("hooks").symlink_to(".git")
    Path("loop").symlink_to("loop")
    os.link("shop.py", "hard")
    run = "run --judge offline --review-cmd true"
    refusals = {
        "compare r.json b.json --out r.json": "an input",
        "compare r.json b.json --report markdown=sub/../b.json": "an input",
        "compare soft b.json --out r.json": "an input",
        "merge r.json b.json --out soft": "an input",
        "rescore r.json --out r.json": "an input",
        "report b.json --out b.json": "an input",
        "report b.json --out review-calibration-decisions.jsonl": "an input",
        "report b.json --decisions new.jsonl --out new.jsonl": "an input",
        "run --resume latest --out suite.json": "an input",
        "run --review-cmd=./mine.sh --out sub/../review-calibration.toml": "an input",
        f"{run} --judge-pairs b.json --out b.json": "an input",
        "demo --out shop.py": "tracked",
        "plan --out hard": "tracked",
        f"{run} --out r.json --report html=shop.py": "tracked",
        f"{run} --out hooks/config": "git directory",
        f"{run} --store kept --out kept/runs/new.json": "the store",
        f"{run} --out new.md --report ./new.md": "two outputs",
        f"{run} --out soft --report html=r.json": "two outputs",
        f"{run} --out new --report new/a.md": "Cannot write",
        f"{run} --out loop": "Cannot write",
    }
    before = everything(passed)
    for line, phrase in refusals.items():
        assert dispatch(line.split()) == 1, line
        assert phrase in capsys.readouterr().err, line
    assert passed.run("sh mine.sh", "--out", "mine.sh", plants=None).refused("usage", "an input")
    assert everything(passed) == before


def test_a_resumed_runs_suite_is_spared_from_any_folder(shop):
    shop.write({"sub/x": ""})
    assert shop.cli("plan", "--out", "sub/suite.json").code == 0
    assert shop.run([], "--suite", "suite.json", plants=None, cwd=shop.root / "sub").code == 2
    assert shop.cli("--resume", "latest", "--out", "sub/suite.json", "--json").refused("usage", "a suite")


def test_a_tracked_result_is_replaced_only_by_its_own_kind(passed):
    first = passed.cli("rescore", "latest", "--json").json["madeFrom"][0]
    compare = ("compare", first, "latest", "--report-only", "--out", "c.json", "--report", "c.html")
    assert passed.cli("plan", "--out", "suite.json").code == passed.cli(*compare).code == 0
    passed.commit({"page.html": "<!doctype html><title>Shop</title>"})
    assert passed.cli("plan", "--commit", "HEAD~1", "--out", "suite.json").code == 0
    assert passed.cli(*compare).code == 0
    for wrong in (["--out", "suite.json"], ["--out", "r.md"], ["--report", "page.html"]):
        assert passed.run(CAUGHT, *wrong).refused("usage", "tracked")
    passed.commit({})
    in_place = passed.run(CAUGHT, "--commit", "HEAD~2", "--in-place", *EVERY)
    assert in_place.code == 0 and "changed during" not in in_place.err
    assert passed.run("false", "--commit", "HEAD~2", *EVERY).refused("reviewer-failed")
    assert passed.run(CAUGHT, "--commit", "HEAD~2", *EVERY).code == 0


@pytest.mark.parametrize(
    ("number", "words"), [(signal.SIGTERM, "Interrupted before"), (signal.SIGKILL, "has not finished")]
)
def test_a_stopped_run_leaves_no_pass(passed, number, words):
    marker = passed.home / "started"
    process = passed.start(*passed.run_args(f"sh -c 'touch {marker}; exec sleep 100'", *EVERY))
    wait_for(marker.exists)
    process.send_signal(number)
    process.communicate(timeout=60)
    passed.cli("recover")
    assert all(words in Path(name).read_text() for name in FILES)
    assert json.loads(Path("r.json").read_text())["error"]["code"] == "interrupted"


@pytest.mark.parametrize("fits", [(), ("r.json",)])
def test_a_full_disk_leaves_no_pass(passed, monkeypatch, fits):
    write = atomic.write_atomically

    def full(path, data, **more):
        if path.name in FILES and path.name not in fits:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data, **more)

    monkeypatch.setattr(atomic, "write_atomically", full)
    assert dispatch(passed.run_args(CAUGHT, *EVERY)) == 1
    left = {name: json.loads(Path(name).read_text()) for name in FILES if Path(name).exists()}
    assert {name: each["error"]["code"] for name, each in left.items()} == dict.fromkeys(fits, "system")


@pytest.mark.parametrize(
    "line", ["compare gone latest --out r.json", "merge gone --out r.json", "report gone --out r.md"]
)
def test_every_command_voids_its_output(passed, line):
    assert dispatch(line.split()) == 1
    assert "`gone`" in Path(line.split()[-1]).read_text()


def test_what_is_no_run_leaves_earlier_results(passed):
    assert passed.cli("plan", "--out", "suite.json").code == 0
    before = passed.snapshot()
    assert passed.run("no-such-reviewer", *EVERY).refused("usage")
    assert passed.run(CAUGHT, "--dry-run", *EVERY).code == 0
    assert passed.run(CAUGHT, "--dry-run", "--commit", "nope", *EVERY).refused("git")
    assert passed.cli("plan", "--commit", "nope", "--out", "suite.json").code == 1
    assert passed.snapshot() == before


def test_a_device_takes_any_number_of_outputs(shop):
    assert shop.run(CAUGHT, "--out", os.devnull, "--report", f"html={os.devnull}").code == 0
