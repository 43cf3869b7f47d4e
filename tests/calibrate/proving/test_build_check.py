"""`--build-cmd`, and what a checkout is given beyond its tracked files."""

import json
import re
import sys
import tarfile

from calibrate.pipeline.context import Context
from calibrate.proving.failure_hints import why_it_may_fail
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from tests.project import AFTER, PLANTS, ROOT
from tests.tools import program

CHECK = f"{sys.executable} -S check.py"


def refusing(condition):
    return f"text = open('shop.py').read()\ncompile(text, 'shop.py', 'exec')\nassert not ({condition})\n"


def build(shop, condition):
    return f"{sys.executable} -S {shop.outside(refusing(condition), '.py')}"


def recipe(project, name):
    """As the manual prints it."""
    manual = (ROOT / "docs/guides/proving.md").read_text()
    return project.outside(re.search(rf"```sh\n(# Usage: {name}.*?)```", manual, re.DOTALL)[1], ".sh")


def test_a_generated_plant_that_does_not_build_gives_its_place_to_one_that_does(shop):
    for seed in (0, 1):
        only_label = build(
            shop, "'age >= 18:' not in text or 'price + tax' not in text or 'return True' not in text"
        )
        suite = shop.cli("plan", "--json", "--plants", "1", "--seed", seed, "--build-cmd", only_label).json
        assert [plant["function"] for plant in suite["cases"][0]["plants"]] == ["label"]
    suite = shop.cli("plan", "--json", "--build-cmd", only_label).json
    assert ({each["kind"] for each in suite["exclusions"]}, suite["schemaVersion"]) == ({"unviable"}, 3)


def test_the_plants_of_a_review_build_together(shop):
    command = build(shop, "'age > 18' in text and 'price - tax' in text")
    suite = shop.cli("plan", "--json", "--plants-file", shop.outside(PLANTS), "--build-cmd", command).json
    assert [plant["line"] for plant in suite["cases"][0]["plants"]] == [7]
    assert [(each["line"], each["kind"]) for each in suite["exclusions"]] == [(18, "unviable")]


def test_a_build_must_pass_unplanted_and_see_the_checkout(shop):
    assert shop.cli("plan", "--json", "--build-cmd", "false").refused("setup-failed", "--build-cmd", "code 1")
    assert "checks no plant there" in shop.cli("plan", "--build-cmd", "true").err


def test_a_past_bug_whose_code_only_fails_to_build_is_dropped(project):
    project.commit({"shop.py": AFTER.replace(">= 18", "> 18"), "tests/test_a.py": ""})
    test = "import shop\nassert shop.is_adult(18)\n"
    project.commit({"shop.py": AFTER, "tests/test_a.py": test}, "Fix the age limit")
    plan = ["plan", "--json", "--source", "history", "--witness-cmd", f"{sys.executable} -S tests/test_a.py"]
    assert project.cli(*plan).json["cases"][0]["plants"][0]["proof"] == "witnessed"
    result = project.cli(*plan, "--build-cmd", build(project, "'age > 18' in text"))
    assert result.refused("no-plants", "do not build before the fix")


def test_a_linked_folder_is_shared_and_cannot_be_emptied(shop):
    shop.write({f"node_modules/{name}": "x" for name in ("dep/a.js", "@org/dep/a.js", ".cache/old")})
    shop.write({"target/debug/app": "the user's"})
    shop.commit({".gitignore": "node_modules/\ntarget/\n", "shop.py": AFTER + "\n"})
    (shop.root / "node_modules/@org/shop").symlink_to("../../shop.py")
    before = shop.snapshot()
    seen = shop.look(
        "basename $(readlink node_modules/dep); grep -c 'age > 18' node_modules/@org/shop; ls -A node_modules; "
        "git status --short; echo mutant > target/debug/app; rm -rf node_modules/@org/* node_modules/*",
        *("--link", "node_modules", "--link", "target"),
    )
    assert seen.split() == ["dep", "1", "@org", "dep"]
    assert shop.snapshot() == before
    assert shop.run([], "--link", ".gitignore").refused("usage", "not a folder", "--copy")


def test_the_recipe_gives_each_commit_its_own_dependencies(project):
    program("npm")
    for version in (1, 2):
        folder = project.home / f"v{version}" / "package"
        folder.mkdir(parents=True)
        (folder / "package.json").write_text(json.dumps({"name": "limit", "version": f"{version}.0.0"}))
        (folder / "index.js").write_text(f"exports.v{version} = 18;")
        with tarfile.open(project.home / f"limit{version}.tgz", "w:gz") as archive:
            archive.add(folder, "package")

    def files(version, sign):
        return {
            "package.json": json.dumps(
                {"dependencies": {"limit": f"file:{project.home}/limit{version}.tgz"}}
            ),
            "shop.js": f"exports.adult = (age) => {{\n  return age {sign} require('limit').v{version};\n}};\n",
        }

    project.commit({**files(1, ">"), "test/a.js": ""})
    project.commit(
        {**files(1, ">="), "test/a.js": "require('assert')(require('../shop').adult(18))"}, "Fix limit"
    )
    project.commit({**files(2, ">="), ".gitignore": "node_modules"}, "Upgrade")
    project.write({"node_modules/limit/index.js": "exports.v2 = 18;"})
    plan = ["plan", "--json", "--source", "history", "--witness-cmd", "node test/a.js"]
    assert project.cli(*plan, "--link", "node_modules").refused("setup-failed", "package.json has changed")

    install = f"echo >> {project.home}/installs; npm install --offline --no-audit --no-update-notifier"
    setup = f"sh {recipe(project, 'once.sh')} node_modules '{install}' package.json package-lock.json"
    caches = {name: str(project.home / "cache") for name in ("XDG_CACHE_HOME", "npm_config_cache")}
    suite = project.cli(*plan, "--setup-cmd", setup, env=caches).json
    assert [plant["proof"] for case in suite["cases"] for plant in case["plants"]] == ["witnessed"]
    assert (project.home / "installs").read_text() == "\n"


def test_the_recipe_brings_files_from_git_lfs(shop):
    program("git-lfs")
    shop.git("lfs", "install", "--local")
    shop.git("lfs", "track", "*.bin")
    shop.commit(
        {
            "an age.bin": "18",
            "check.py": "import shop\nassert shop.is_adult(int(open('an age.bin').read()))\n",
        }
    )
    plan = ["plan", "--json", "--plants-file", shop.outside(PLANTS[:1]), "--witness-cmd", CHECK]
    assert shop.cli(*plan).refused("setup-failed", "Git LFS")
    suite = shop.cli(*plan, "--setup-cmd", f"sh {recipe(shop, 'lfs.sh')} {shop.root}").json
    assert suite["cases"][0]["plants"][0]["proof"] == "witnessed"


def test_advice_blames_only_what_the_tests_depend_on(project):
    old = project.commit({"a.go": "package a\n"})
    project.commit({"go.mod": "module a\n", "flake.lock": "", "Cargo.lock": ""})
    advice = why_it_may_fail(Context.open(project.root, Options(), Listener()).changes[old])
    assert "before go.mod" in advice and ".lock" not in advice
