"""`init`, from a repository to a first gate."""

import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import sys
import tomllib

import pytest

from calibrate.cli.console import to_json
from calibrate.errors import CalibrationError
from calibrate.onboarding import first_suite
from calibrate.onboarding.config_text import CONFIG_FILE, SUITE_FILE
from calibrate.onboarding.start import Onboarding
from calibrate.planning.sources.history import search
from calibrate.system.listener import Listener
from tests.model_server import ModelServer, Reply
from tests.project import AFTER, COMMAND, has_ended, wait_for

TEST = "import shop\n\ndef test_boundary():\n    assert shop.is_adult(18)\n"
WORKFLOW = ".github/workflows/review-calibration.yml"
LABEL = Reply(
    json.dumps(
        {"kind": "bug", "category": "off-by-one", "defect": "Adults of 18 are refused.", "severity": "high"}
    ),
    tokens=(5000, 10),
)
GIVEN = {"review_cmd": "echo []", "judge_cmd": "false"}


@pytest.fixture(autouse=True)
def install(project, monkeypatch):
    """PATH holds no reviewer or test runner but those that a test installs."""
    folder = project.home / "bin"
    folder.mkdir()
    for name in ("git", "sh", "echo", "false", "sleep"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def add(name, body=None):
        body = body or f"echo {name} >> {project.home}/called; echo '[]'"
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)

    return add


@pytest.fixture
def mended(shop):
    """With one fixed bug."""
    shop.commit({"shop.py": AFTER.replace("age >= 18", "age > 18")}, "Tidy")
    shop.commit({"shop.py": AFTER, "tests/test_shop.py": TEST}, "Fix the boundary")
    return shop


def set_up(project, flags=GIVEN, host=None, listener=None):
    return Onboarding(project.root, listener or Listener(), None, to_json).set_up(flags, host)


@pytest.mark.parametrize(
    ("programs", "chosen", "advice"),
    [(["qodo", "claude"], "claude", "claude ultrareview"), (["greptile"], "greptile", "needs a remote")],
)
def test_a_vendors_command_is_marked_as_untried(shop, install, programs, chosen, advice):
    for program in programs:
        install(program)
    done = set_up(shop, {})
    [note] = [each for each in done.notes if "untried" in each]
    assert chosen in done.review_cmd and f"for {chosen} " in note and advice in note


def test_the_one_command_gives_a_gated_result_and_a_second_init_changes_nothing(mended, install):
    install("codex"), install("claude")
    before = mended.snapshot()
    done = mended.cli("init", "--json").json
    assert not (mended.home / "called").exists()
    assert (done["reviewers"], done["reviewCmd"]) == (["codex", "claude"], "codex review --base {base}")
    # The offline judge could not confirm the past bug.
    assert (done["judge"], done["suite"]["pastBugs"]) == ("offline", 0)
    assert "past bugs (1 in" in " ".join(done["notes"])
    after = mended.snapshot()
    assert after.keys() - before.keys() == {CONFIG_FILE, SUITE_FILE} and before.items() <= after.items()

    again = mended.cli("init", "--judge", "openai")
    assert again.code == 0 and "set up already" in again.out and "--judge had no effect" in again.out
    assert mended.snapshot() == after and again.out.count("review-calibration ") == 1

    result = mended.cli(*shlex.split(done["next"])[1:], "--json")
    assert result.code == 2 and "no effect" not in result.err and "warning" not in result.err
    assert len(result.json["plants"]) == done["forecast"]["plants"]
    assert len((mended.home / "called").read_text().split()) == done["forecast"]["reviews"]


def test_an_edit_of_the_instructions_starts_a_run_that_measures_it(shop, install):
    seen = shop.home / "seen"
    install("claude", f"read line < api/CLAUDE.md; echo $line > {seen}; echo '[]'")
    own = [".claude/commands/review.md", "api/CLAUDE.md"]
    shop.commit(dict.fromkeys([*own, "AGENTS.md", "api/REVIEW.md"], "before\n"))
    set_up(shop, {}, "github")
    config, workflow = ((shop.root / name).read_text() for name in (CONFIG_FILE, WORKFLOW))
    assert tomllib.loads(config)["copy"] == own
    assert all(f'"{name}"' in workflow for name in own) and "REVIEW.md" not in workflow
    shop.commit({"api/CLAUDE.md": "after\n", "CLAUDE.md": "", WORKFLOW: None})
    assert shop.cli("run").code == 2 and seen.read_text() == "after\n"
    assert "versions of CLAUDE.md, so" in set_up(shop, {}, "github").notes[-1]
    assert (shop.root / WORKFLOW).read_text() == workflow


def test_with_a_key_past_bugs_come_first_and_the_config_says_how_to_plan_more(mended, install, monkeypatch):
    install("claude")
    install("pytest", f'exec {sys.executable} -m pytest "$@"')
    monkeypatch.setattr(first_suite, "ENOUGH_PLANTS", 1)
    for name in ("ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "made-up-0123456789")
    done = set_up(mended, {})
    assert (done.suite.past_bugs, done.suite.other_plants, done.suite.witnessed) == (1, 0, 1)
    assert done.judge.startswith("gemini:") and done.forecast.judge_calls == 6
    text = (mended.root / CONFIG_FILE).read_text()
    assert "made-up" not in text
    larger = shlex.split(next(row for row in text.split("\n") if row.startswith("#   "))[1:])
    with ModelServer(LABEL) as server:
        [plant] = mended.cli(*larger[1:], "--json", env=server.env("gemini")).json["cases"][0]["plants"]
    assert (plant["proof"], plant["severity"]) == ("witnessed", "high")


def test_a_model_that_is_named_labels_the_first_suite(mended, monkeypatch):
    monkeypatch.setattr(first_suite, "ENOUGH_PLANTS", 1)
    with ModelServer(LABEL) as server:
        for name, value in server.env("openai").items():
            monkeypatch.setenv(name, value)
        set_up(mended, {"review_cmd": GIVEN["review_cmd"], "model": "openai"})
    [case] = json.loads((mended.root / SUITE_FILE).read_text())["cases"]
    assert [plant["severity"] for plant in case["plants"]] == ["high"]


def test_tests_that_do_not_work_stop_init_only_if_they_were_named(mended, install):
    install("pytest", "echo no module named shop; exit 4")
    with pytest.raises(CalibrationError, match="no module named shop"):
        set_up(mended, {**GIVEN, "witness_cmd": "pytest"})
    assert not mended.git("status", "--porcelain")
    done = set_up(mended)
    assert (done.witness_cmd, done.suite.past_bugs, done.suite.witnessed) == (None, 1, 0)
    assert done.suite.other_plants and "`pytest -q` did not work" in done.notes[0]


def with_fixes(project, number):
    """Each has a unittest of its own, which notes that it ran and hangs while `stall` names it."""
    for n in range(number):
        test = (
            f"import os, time, unittest, part{n}\nclass T(unittest.TestCase):\n    def test_it(self):\n"
            f"        print({n}, file=open('{project.home}/ran', 'a'), flush=True)\n"
            f"        time.sleep(100 * os.path.exists('{project.home}/stall{n}'))\n"
            f"        assert part{n}.fits{n}({n})\n"
        )
        source = f"def fits{n}(size{n}):\n    return size{n} > {n}\n"
        project.commit({f"part{n}.py": source}, "Add a part")
        project.commit({f"part{n}.py": source.replace(">", ">="), f"test_{n}.py": test}, f"Fix boundary {n}")


def test_slow_tests_prove_the_newest_fixes_until_there_are_enough(shop, install, monkeypatch):
    install("python", f'exec {sys.executable} "$@"')
    shop.commit({"test_all.py": "raise SystemExit('The whole suite is never run.')"})
    with_fixes(shop, 3)
    monkeypatch.setattr(first_suite, "PROVING_SECONDS", 0)
    monkeypatch.setattr(first_suite, "ENOUGH_PLANTS", 4)
    monkeypatch.setattr(search, "LEAST_ROUND", 1)
    done = set_up(shop, {**GIVEN, "witness_jobs": 1})
    assert (done.witness_cmd, done.suite.past_bugs, done.suite.witnessed) == ("python -m unittest", 2, 2)
    assert (
        set((shop.home / "ran").read_text().split()) == {"1", "2"} and "goes on from there" in done.notes[1]
    )


def test_a_bug_whose_pull_request_no_longer_runs_is_shown_in_a_snapshot(project, monkeypatch):
    buggy = AFTER.replace("age >= 18", "age > 18")
    other = buggy.replace(
        "    if age >", "".join(f"    check_{n}(age, {n}, strict=True)\n" for n in range(6)) + "    if age >"
    )
    project.commit({"shop.py": f"import removed_since\n{other}", "logo": "large"}, "Add prices")
    blob = project.git("rev-parse", "HEAD:logo")
    project.commit({"logo": None})
    project.commit({"shop.py": buggy}, "Drop the checks")
    test = "import shop, unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n"
    test += "        assert shop.is_adult(18)\n"
    project.commit({"shop.py": AFTER, "test_shop.py": test}, "Fix the boundary")
    monkeypatch.setattr(first_suite, "ENOUGH_PLANTS", 1)
    tests = f"{sys.executable} -m unittest"
    done = set_up(project, {**GIVEN, "witness_cmd": tests})
    assert (done.suite.past_bugs, done.suite.witnessed) == (1, 1) and "snapshots" in done.notes[0]
    # Nor does it run where the clone lacks one of that commit's files.
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    planned = project.cli("plan", "--source", "history", "--last", "1", "--witness-cmd", tests)
    assert "cost up to 1 witnessed bug" in planned.err


def test_ctrl_c_keeps_the_proofs_that_are_done(shop):
    with_fixes(shop, 2)
    (stall := shop.home / "stall1").touch()
    ran = shop.home / "ran"
    plan = [
        "plan",
        "--source",
        "history",
        "--witness-jobs",
        "1",
        "--witness-cmd",
        f"{sys.executable} -m unittest",
    ]
    with shop.start(*plan) as process:
        wait_for(lambda: ran.exists() and "1" in ran.read_text())
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=30)[1]
    assert all(words in said for words in ("Up to 2 fixes", "would take about", "results for 1 fix are kept"))
    stall.unlink(), ran.unlink()
    again = shop.cli(*plan, "--json")
    assert ran.read_text().startswith("1") and "Up to 1 fix " in again.err and len(again.json["cases"]) == 2


def test_ctrl_c_leaves_nothing(mended, install):
    install("pytest", f"echo $$ > {mended.home}/pid; exec sleep 100")
    with mended.start("init", "--review-cmd", "echo []", "--judge-cmd", "false", "--ci", "github") as process:
        wait_for(lambda: (mended.home / "pid").exists() and (mended.home / "pid").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 1
    assert has_ended(int((mended.home / "pid").read_text())) and not mended.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CONFIG_FILE, "seed = 1"),
        (SUITE_FILE, "mine"),
        ("pyproject.toml", "[tool.review-calibration]\nseed = 1"),
    ],
)
def test_a_file_that_appears_meanwhile_is_kept(shop, name, text):
    class Meddler(Listener):
        def note(self, message):
            shop.write({name: text})

    with pytest.raises(CalibrationError, match="meanwhile"):
        set_up(shop, host="github", listener=Meddler())
    assert shop.git("status", "--porcelain") == f"?? {name}" and (shop.root / name).read_text() == text


def test_a_table_in_pyproject_keeps_its_precedence(shop):
    shop.write({"pyproject.toml": '[tool.review-calibration]\nreview-cmd = "echo []"\nsuite = "a b.json"\n'})
    done = set_up(shop, {}, "github")
    assert [(each.path, each.written) for each in done.files] == [("pyproject.toml", False), (WORKFLOW, True)]
    assert done.next == "review-calibration plan --source history --out 'a b.json'"
    assert not (shop.root / CONFIG_FILE).exists()


@pytest.mark.parametrize("name", [CONFIG_FILE, SUITE_FILE])
def test_nothing_is_written_through_a_dangling_link(shop, name):
    (shop.root / name).symlink_to(shop.home / "elsewhere")
    with pytest.raises(CalibrationError, match=name):
        set_up(shop)
    assert not (shop.home / "elsewhere").exists() and shop.git("status", "--porcelain") == f"?? {name}"


def test_a_suite_and_a_workflow_that_a_killed_init_left_are_used(shop):
    first = set_up(shop, host="github")
    shop.write({CONFIG_FILE: None, WORKFLOW: "mine"})
    second = set_up(shop, host="github")
    assert [each.path for each in second.files if each.written] == [CONFIG_FILE]
    assert second.forecast == first.forecast and (shop.root / WORKFLOW).read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({}, "No known reviewer"),
        ({"review_cmd": "absent"}, "was not found"),
        ({"review_cmd": "echo --api-key abc123"}, "seems to hold a key"),
        ({"review_cmd": "echo \udcff"}, "not valid UTF-8"),
        ({"review_cmd": "echo", "judge": "openai"}, "OPENAI_API_KEY"),
        ({**GIVEN, "include": ["nowhere/"]}, "no past bug"),
    ],
)
def test_what_would_stop_the_run_stops_init(shop, flags, words):
    with pytest.raises(CalibrationError, match=words) as raised:
        set_up(shop, flags)
    assert "abc123" not in raised.value.message and not shop.git("status", "--porcelain")


@pytest.mark.parametrize(("flags", "chosen"), [([], "claude"), (["--json"], "codex")])
def test_it_asks_on_a_terminal_but_never_with_json(shop, install, flags, chosen):
    install("codex"), install("claude")
    ours, theirs = pty.openpty()
    os.write(ours, b"claude\n")
    subprocess.run(
        [COMMAND, "init", *flags],
        cwd=shop.root,
        stdin=theirs,
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        timeout=60,
    )
    os.close(ours), os.close(theirs)
    assert chosen in tomllib.loads((shop.root / CONFIG_FILE).read_text())["review-cmd"]


def test_a_shallow_clone_is_told_to_fetch_its_history(shop):
    shop.git("clone", "-q", "--depth", "1", f"file://{shop.root}", str(shop.home / "clone"))
    with pytest.raises(CalibrationError, match="git fetch --unshallow"):
        Onboarding(shop.home / "clone", Listener(), None, to_json).set_up(GIVEN, None)
