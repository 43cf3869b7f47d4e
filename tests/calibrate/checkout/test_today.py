"""A tracked file that `--copy` names: the reviewer gets today's, and no answer with it."""

from pathlib import Path

import pytest

from tests.project import AFTER, BEFORE, PLANTS

DIFF = "git diff --name-only main"


@pytest.fixture
def edited(project):
    """The commit before the last is under review. It edits the instructions too."""
    project.commit({"shop.py": BEFORE, "AGENTS.md": "first\n", "lib/notes.txt": "old\n"}, "Start")
    project.commit({"shop.py": AFTER, "AGENTS.md": "second\n"}, "Add prices")
    later = {"lib/notes.txt": "fixed\n", "lib/new.py": "", "lib/AGENTS.md": "new\n", "tests/test_shop.py": ""}
    project.commit({"AGENTS.md": "third\n", "store.py": AFTER + "# Moved.\n", **later})
    return project


def copying(*paths):
    return ["--commit", "HEAD~1", *(word for path in paths for word in ("--copy", path))]


def test_it_is_on_both_sides_and_the_history_stays(edited):
    edited.write({"AGENTS.md": "today\n"})
    before = edited.snapshot()
    shell = (
        f"cat AGENTS.md lib/AGENTS.md; git show main:AGENTS.md; {DIFF}; git status -s; git log --format=%s"
    )
    seen = edited.look(shell, *copying("AGENTS.md", "lib/AGENTS.md"))
    assert seen.splitlines() == ["today", "new", "today", "shop.py", "Add prices", "Update files", "Start"]
    assert edited.snapshot() == before


def test_a_link_brings_its_target_also_where_there_is_no_history(edited):
    (edited.root / "CLAUDE.md").symlink_to("AGENTS.md")
    edited.git("add", "CLAUDE.md")
    named = copying("CLAUDE.md", "tests/test_shop.py")
    seen = edited.look(
        "cat CLAUDE.md; git status -s; git log --format=%s; ls",
        *named,
        "--hide-tests",
        "--uncommitted",
        plants=[{**PLANTS[0], "line": 3, "original": 'CURRENCY = "EUR"', "mutated": 'CURRENCY = "USD"'}],
    )
    assert seen.split("\n")[:3] == ["third", " A shop.py", "Initial commit"] and "tests" not in seen


def test_no_folder_and_no_bugs_file_brings_the_fix(edited):
    correct = "def is_adult(age):\n    if age >= 18:"
    plants = [{**PLANTS[0], "line": 6, "original": correct, "mutated": correct.replace(">=", ">")}]
    edited.write({"shop.py": "# Rewritten.\n"})
    log = edited.outside("", ".txt")
    shell = f"(ls . lib; cat lib/notes.txt shop.py; {DIFF}) >> {log}; echo []"
    named = copying("lib", "tests", "shop.py", "store.py")
    result = edited.run(f"sh -c '{shell}'", *named, "--baseline", plants=plants)
    seen = Path(log).read_text()
    assert (seen.count("age > 18"), seen.count("age >= 18"), seen.count("old\n")) == (1, 1, 2)
    assert not any(word in seen for word in ("Rewritten", "store.py", "new.py", "tests", "fixed"))
    assert "name the file itself" in result.err


def test_a_past_bug_stays_in_its_file(project):
    project.commit({"shop.py": BEFORE, "AGENTS.md": "old\n"})
    project.commit({"shop.py": AFTER.replace("age >= 18", "age > 18")})
    project.commit({"shop.py": AFTER, "tests/test_shop.py": "pass\n"}, "Fix the boundary")
    project.commit({"AGENTS.md": "today\n"})
    options = ("--source", "history", "--healthy", "0", "--copy", "AGENTS.md", "--copy", "shop.py")
    seen = project.look(f"cat AGENTS.md; grep 18 shop.py; {DIFF}", *options, plants=None)
    assert seen == "today\n    if age > 18:\nshop.py\n"


def test_an_edit_makes_another_reviewer(edited):
    def shard(index):
        options = (*copying("AGENTS.md"), "--repeats", "2", "--shard", f"{index}/2")
        return edited.run("echo []", *options).json

    first = shard(1)
    edited.write({"lib/notes.txt": "other\n"})
    assert shard(2)["reviewerId"] == first["reviewerId"]
    edited.write({"AGENTS.md": "today\n"})
    assert edited.cli("merge", first["runId"], shard(2)["runId"], "--json").refused("mismatch", "--copy")
    assert edited.cli("run", "--resume", first["runId"], "--json").refused("mismatch", "--copy")
