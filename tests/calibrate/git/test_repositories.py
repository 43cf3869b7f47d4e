"""Repositories as users have them."""

import os

import pytest

from tests.project import AFTER, BEFORE, PLANTS, fix_for

TOLD = [fix_for(plant) for plant in PLANTS]


def planned(project, *args, **where):
    result = project.cli("plan", "--json", *args, **where)
    assert result.code == 0, result.err
    return result.json


def files_of(suite):
    return {plant["file"] for case in suite["cases"] for plant in case["plants"]}


def test_subdirectory_worktree_and_detached_head_give_the_same_result(shop):
    expected = planned(shop)
    (shop.root / "docs").mkdir()
    shop.git("worktree", "add", "-q", "--detach", str(shop.home / "linked"))
    for cwd in (shop.root / "docs", shop.home / "linked"):
        assert planned(shop, cwd=cwd) == expected
        assert shop.run(TOLD, cwd=cwd).json["recall"] == 1


def test_the_users_git_settings_change_nothing(shop):
    hooks = shop.home / "hooks"
    hooks.mkdir()
    for name in ("pre-commit", "post-checkout", "reference-transaction"):
        (hooks / name).write_text(f"#!/bin/sh\ntouch {shop.home}/hook-ran\nexit 1\n")
        (hooks / name).chmod(0o755)
    config = shop.outside(
        f"[commit]\ngpgsign=true\n[core]\nhooksPath={hooks}\nautocrlf=true\n"
        "[diff]\nnoprefix=true\ninterHunkContext=50\n[color]\nui=always\n"
    )
    env = {"GIT_CONFIG_GLOBAL": config}
    view = "git diff {base}; git status --short; cat shop.py {diff}"
    assert planned(shop, env=env) == planned(shop)
    assert shop.look(view, env=env) == shop.look(view)
    assert not (shop.home / "hook-ran").exists()


def test_variables_of_a_hook_reach_no_checkout_witness_or_reviewer(shop):
    env = {"GIT_DIR": str(shop.root / ".git"), "GIT_INDEX_FILE": str(shop.root / ".git/index")}
    before = shop.snapshot()
    witness = {"cmd": "sh", "args": ["-c", 'test -z "$GIT_DIR$GIT_INDEX_FILE" && grep -q ">= 18" shop.py']}
    seen = shop.look("env; git branch --show-current", plants=[{**PLANTS[0], "witness": witness}], env=env)
    assert "GIT_DIR" not in seen and "GIT_INDEX_FILE" not in seen
    assert seen.endswith("change\n")
    assert shop.snapshot() == before


def test_root_commit(project):
    project.commit({"shop.py": AFTER})
    assert "+    if age > 18:" in project.look("git diff {base}...HEAD")


def test_merge_is_taken_against_its_first_parent(project):
    project.commit({"shop.py": BEFORE})
    project.git("checkout", "-q", "-b", "topic")
    project.commit({"shop.py": AFTER})
    project.git("checkout", "-q", "trunk")
    project.commit({"other.py": AFTER})
    project.git("merge", "-q", "--no-edit", "topic")
    assert files_of(planned(project)) == {"shop.py"}
    assert project.look("git diff --name-only {base}") == "shop.py\n"


def test_an_old_commit_is_planted_in_its_own_content(shop):
    for number in range(5):
        shop.commit({"shop.py": f"LATER = {number}\n"})
    seen = shop.look("cat shop.py; git cat-file --batch-all-objects --batch", "--commit", "HEAD~5")
    assert "age > 18" in seen and "LATER" not in seen
    assert shop.run(TOLD, "--commit", "HEAD~5").json["commit"] == "HEAD~5"


def test_shallow_clones(shop):
    shop.commit({"more.py": AFTER + "# more\n"})
    for depth in (1, 2):
        shop.git("clone", "-q", f"--depth={depth}", f"file://{shop.root}", str(shop.home / f"depth{depth}"))
    assert shop.run([], plants=None, cwd=shop.home / "depth1").refused("git", "parent", "git fetch --deepen")
    assert (
        shop.look("git log --format=%s", plants=None, cwd=shop.home / "depth2")
        == "Change the shop\nAdd prices\n"
    )


def test_odd_entries_are_skipped_with_reasons_and_odd_names_are_planted(project):
    first = project.commit({"gone.py": "GONE = 1\n", "old.py": "def f(a, b):\n    return a < b\n"})
    (project.root / "link.py").symlink_to(project.outside(AFTER, ".py"))
    project.git("mv", "old.py", "new.py")
    (project.root / "module").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{first},module")
    project.commit({"gone.py": None, "logo.png": b"\x89PNG\0", "café x.py": AFTER, 'a"b.py': AFTER + "\n"})
    suite = planned(project)
    assert files_of(suite) == {"café x.py", 'a"b.py'}
    reasons = {skip["file"]: skip["reason"] for skip in suite["skipped"]}
    assert set(reasons) == {"gone.py", "logo.png", "link.py", "new.py", "module"}
    assert (
        "link" in reasons["link.py"] and "submodule" in reasons["module"] and "deleted" in reasons["gone.py"]
    )
    assert project.look("git status --short", plants=None) == ""


def test_a_reviewer_is_found_from_where_the_user_stands(shop):
    shop.write({"tools/.venv/bin/review": f"#!/bin/sh\n{shop.saying(TOLD)}\n", "tools/prompt.json": "[]"})
    (shop.root / "tools/.venv/bin/review").chmod(0o755)
    tools = shop.root / "tools"
    assert shop.run("./.venv/bin/review", cwd=tools).json["recall"] == 1
    assert shop.run("sh .venv/bin/review", cwd=tools).json["recall"] == 1
    assert shop.run("review", cwd=tools, env={"PATH": f".venv/bin:{os.environ['PATH']}"}).json["recall"] == 1
    assert shop.run("cat prompt.json", cwd=tools).json["recall"] == 0


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_ends_give_the_same_plants(project, ending):
    project.commit({"shop.py": BEFORE.replace("\n", ending)})
    project.commit({"shop.py": AFTER.replace("\n", ending)})
    assert project.run(TOLD).json["recall"] == 1
    assert planned(project)["cases"][0]["scope"] == "diff"


def test_bad_places(shop):
    assert shop.run([], "--commit", "--all").refused("git", "names no commit")
    assert shop.run([], cwd=shop.temp).refused("git", "not in a git repository")
