"""`--link` and `--copy`: the user's files stay as they are, and bring no answer."""

from tests.project import AFTER, BEFORE

PACKAGES = {
    "node_modules/.package-lock.json": "mine",
    "node_modules/left/index.js": "mine",
    "node_modules/@scope/pad/index.js": "mine",
}


def ignoring(project):
    (project.root / ".git/info/exclude").write_text("node_modules\ndist\nvenv\n")


def test_no_write_in_a_checkout_reaches_a_linked_folder_of_the_user(shop):
    ignoring(shop)
    shop.write(PACKAGES)
    (shop.root / "node_modules/left/absolute").symlink_to(shop.root / "node_modules/left/index.js")
    (shop.root / "node_modules/alias").symlink_to("left")
    before = shop.snapshot()
    paths = " ".join([*PACKAGES, "node_modules/left/absolute", "node_modules/alias/index.js"])
    seen = shop.look(f"cat {paths}; for f in {paths}; do echo theirs > $f; done", "--link", "node_modules")
    assert seen == "mine" * 5 and shop.snapshot() == before
    assert not list(shop.temp.iterdir())


def test_todays_build_and_an_installed_copy_do_not_show_a_past_bugs_fix(project):
    ignoring(project)
    project.commit({"shop.py": BEFORE})
    project.commit({"shop.py": AFTER.replace("age >= 18", "age > 18")})
    project.commit({"shop.py": AFTER, "tests/test_shop.py": "pass\n"}, "Fix the boundary")
    project.write({"dist/bundle.js": "a>=18", "venv/lib/shop.py": AFTER, "venv/lib/other/shop.py": BEFORE})
    options = ("--source", "history", "--copy", "dist", "--link", "venv")
    assert (
        project.look("find -L dist venv -type f 2>/dev/null", *options, plants=None)
        == "venv/lib/other/shop.py\n"
    )
