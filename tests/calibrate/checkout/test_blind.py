"""Nothing in the reviewer's checkout gives the answer away."""

import json

import pytest

from tests.project import AFTER, BEFORE, PLANTS

EVERYTHING = (
    "git cat-file --batch-all-objects --batch; git reflog; git remote; find . -type f | xargs cat; env"
)


def test_it_looks_like_an_ordinary_pull_request(shop):
    seen = shop.look(
        "git diff {base}; echo ==; git diff {base}...{head}; echo ==; git show --format=; echo ==; cat {diff}; "
        "echo ==; git status --short; git log --format=%s; git fsck --no-progress --unreachable"
    ).split("==\n")
    assert seen[0] == seen[1] == seen[2] == seen[3]
    assert "+    if age > 18:" in seen[0] and "\n-" not in seen[0].replace("\n---", "")
    assert seen[4] == "Add prices\nStart\n"


def test_no_unplanted_version_and_no_way_home(shop):
    before = shop.snapshot()
    seen = shop.look(
        EVERYTHING + "; find .git", env={"OLDPWD": str(shop.root), "GITHUB_WORKSPACE": str(shop.root)}
    )
    assert "age > 18" in seen
    for tell in (
        "age >= 18",
        "price + tax",
        str(shop.root),
        "alternates",
        ".git/logs",
        shop.git("rev-parse", "HEAD"),
    ):
        assert tell not in seen
    assert shop.snapshot() == before
    assert list(shop.temp.iterdir()) == []


def test_a_revert_does_not_leave_the_answer_in_history(shop):
    shop.commit({"shop.py": BEFORE})
    shop.commit({"shop.py": AFTER})
    assert "age >= 18" not in shop.look(EVERYTHING)


def test_a_tracked_plants_file_is_nowhere(project):
    project.commit(
        {"shop.py": BEFORE, "qa/bugs.txt": json.dumps(PLANTS), "other.json": json.dumps(PLANTS[:1])}
    )
    project.commit({"shop.py": AFTER})
    seen = project.look(EVERYTHING + "; git status --short", "--plants-file", "qa/bugs.txt", plants=None)
    assert "age >= 18" not in seen and "bugs.txt" not in seen


def test_a_plant_outside_the_change_shows_its_file_as_new(shop):
    shop.git("mv", "shop.py", "store.py")
    shop.commit({"store.py": AFTER + "# more\n"})
    plants = [{**PLANTS[0], "file": "store.py"}]
    assert (
        shop.look("git diff --name-status {base}; git rev-list --count {base}", plants=plants)
        == "A\tstore.py\n1\n"
    )
    assert "age >= 18" not in shop.look(EVERYTHING, plants=plants)


def test_a_plant_that_undoes_the_change_is_still_in_the_diff(project):
    project.commit({"shop.py": AFTER.replace(">= 18", "> 18")})
    project.commit({"shop.py": AFTER})
    assert "+    if age > 18:" in project.look("git diff {base}", plants=PLANTS[:1])


def test_uncommitted(shop):
    shop.commit({"new.py": AFTER + "# new\n"})
    seen = shop.look(
        "git log --format=%s; git diff", "--uncommitted", plants=[{**PLANTS[0], "file": "new.py"}]
    )
    assert seen.startswith("Add prices\nStart\n") and "+    if age > 18:" in seen


def test_hide_tests(project):
    project.commit({"shop.py": BEFORE, "tests/test_shop.py": "OLD_SECRET = 1\n"})
    project.commit({"shop.py": AFTER, "tests/test_shop.py": "NEW_SECRET = 1\n"})
    assert "_SECRET = 1" in project.look(EVERYTHING)
    assert "_SECRET = 1" not in project.look(EVERYTHING, "--hide-tests")
    assert project.run([], "--hide-tests").json["testsVisible"] is False


def test_copy_and_setup(shop):
    shop.write({"build/data.txt": "data\n", "build/__pycache__/shop.pyc": "stale"})
    setup = "sh -c 'grep age shop.py > build/seen'"
    seen = shop.look("git status --short; ls build; cat build/seen", "--copy", "build", "--setup-cmd", setup)
    assert seen == "data.txt\nseen\ndef is_adult(age):\n    if age > 18:\n"
    assert shop.run([], "--setup-cmd", "sh -c 'echo oops; exit 4'").refused("setup-failed", "code 4", "oops")
    assert shop.run([], "--copy", "..").refused("usage", "inside the working tree")


def test_a_dirty_tree_earns_only_a_notice(shop):
    shop.write({"shop.py": "unsaved work\n"})
    result = shop.run([])
    assert result.code == 2 and "uncommitted changes" in result.err
    assert (shop.root / "shop.py").read_text() == "unsaved work\n"


@pytest.mark.parametrize("leave_out", ["blob:none", "blob:limit=1g"])
def test_a_partial_clone_lends_only_what_the_checkout_needs(shop, leave_out):
    shop.commit({"shop.py": "LATER = 1\n"})
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = shop.home / "partial"
    shop.git("clone", "-q", f"--filter={leave_out}", f"file://{shop.root}", str(clone))
    seen = shop.look(EVERYTHING, "--commit", "HEAD~1", cwd=clone)
    assert "age > 18" in seen and "age >= 18" not in seen and "LATER" not in seen


def test_moved_code_is_not_left_in_the_base(shop):
    shop.commit({"shop.py": "from store import total\n", "store.py": AFTER})
    assert "age >= 18" not in shop.look(EVERYTHING, plants=[{**PLANTS[0], "file": "store.py"}])


def test_a_plant_shows_in_the_diff_whatever_the_attributes_say(project):
    project.commit({".gitattributes": "*.py -diff\n", "shop.py": AFTER})
    assert project.look("cat {diff}; git diff {base}").count("+    if age > 18:") == 2


def test_a_plant_that_is_partly_outside_the_change_is_not_shown_beside_its_line(project):
    project.commit({"shop.py": AFTER.replace("return True", "return 1")})
    project.commit({"shop.py": AFTER})
    plant = {
        **PLANTS[0],
        "original": "    if age >= 18:\n        return True",
        "mutated": "    if age > 18:\n        return 2",
    }
    assert "age >= 18" not in project.look("git diff {base}", plants=[plant])


def test_a_file_that_left_the_hidden_tests_is_shown_as_new(project):
    project.commit({"tests/shop.py": AFTER.replace(">= 18", ">= 21")})
    project.commit({"tests/shop.py": None, "shop.py": AFTER})
    assert project.look("git diff --name-status {base}", "--hide-tests") == "A\tshop.py\n"


def test_a_setup_script_is_the_checkouts_own(shop):
    shop.commit({"setup.sh": 'cd "$(dirname "$0")"; touch built\n'})
    assert (
        shop.look("ls built", "--setup-cmd", "sh -x setup.sh") == "built\n"
        and not (shop.root / "built").exists()
    )


def test_a_prompt_is_todays_and_planted_code_is_the_checkouts(project):
    project.commit({"shop.py": AFTER, "prompt.md": "old\n"})
    project.commit({"prompt.md": "new\n"})
    seen = project.home / "seen"
    reviewer = project.script(
        f"Path({str(seen)!r}).write_text(''.join(Path(name).read_text() for name in sys.argv[2::2])); print([])",
        "--prompt prompt.md --file shop.py",
    )
    project.run(reviewer, "--commit", "HEAD~1")
    assert seen.read_text().startswith("new\n") and "age > 18" in seen.read_text()
