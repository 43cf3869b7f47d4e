"""`npm test` and its like: the runner behind the script, in each package, on the checkout's own code."""

import json
import shlex

import pytest

from calibrate.git.repository import Repository
from calibrate.onboarding.survey import GuessedTests, guess_tests, languages_in
from calibrate.packages.tree import Tree
from calibrate.packages.workspace import Workspace
from calibrate.proving.runners import workspace as runner
from tests.calibrate.proving.test_runners import SCRIPT, plants_in, proofs
from tests.tools import program


def manifest(name, scripts=None, **more):
    return json.dumps({"name": name, "scripts": scripts or {}, **more})


def started(command, **scripts):
    files = {
        "package.json": manifest("top", scripts, workspaces=["packages/*", "!packages/old"]),
        "packages/a/package.json": manifest("@x/a", {"test": "jest"}, dependencies={"@x/b": "*"}),
        "packages/b/package.json": manifest("@x/b", {"test": "vitest", "build": "tsup"}),
        "packages/c/package.json": manifest("@x/c", {"test": "mocha"}),
        "packages/old/package.json": manifest("old", {"test": "jest"}),
    }
    workspace = Workspace(Tree(files, lambda path: files[path].encode()))
    return [
        " && ".join(
            " ".join([f"{step.folder}:", *map("=".join, step.env), *step.words])
            for step in (*each.before, each.step)
        )
        for each in runner.tests_behind(shlex.split(command), workspace)
    ]


A, B = "packages/a: jest", "packages/b: vitest"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("npm test --workspaces --if-present", [B, A]),
        ("pnpm --color -r run test", [B, A]),
        ("pnpm test -r", [B, A]),
        ("yarn workspaces foreach -Apt run test", [B, A]),
        ("turbo run test --concurrency 2", [B, A]),
        ("npx lerna run test --ignore @x/b", [A]),
        ("nx run-many -t test", [B, A]),
        ("npm run test -w packages/a -- -t adult", [f"{A} -t adult"]),
        ("pnpm --filter './packages/*' --filter '!a' test --silent", [f"{B} --silent"]),
        ("yarn workspace @x/a test", [A]),
        ("cd packages/a && yarn test", [A]),
        ("pnpm -r build && pnpm -C packages/a test", [A]),
        ("eslint . && tsc --noEmit && cross-env TZ=UTC c8 --100 node --test", [": TZ=UTC node --test"]),
        ("prisma generate && yarn jest && rm -r tmp", [": prisma generate && : jest"]),
        ("run-s unit:*", [": vitest run"]),
        ("mocha", []),
        ("jest | tee log", []),
        ("jest $FLAGS", []),
        ("cd .. && jest", []),
        ("pnpm --filter '...[main]' test", []),
        ("npm test", []),
        ("jest 'open", []),
    ],
)
def test_a_script_is_read_down_to_its_runners(script, expected):
    assert started("npm test", test=script, **{"unit:all": "vitest run"}) == expected


def test_a_runner_that_is_named_needs_no_script():
    assert started("pnpm exec vitest", test="jest") == []


ADULT = """const { adult } = require("@x/core");
require("fs").statSync("checks"); // It runs in its package's folder.
require("node:test")("adult", () => require("assert")(adult(18)));
"""


def two_packages(project, core=SCRIPT):
    """`app` tests `core` through its build, and what is installed is the user's own build."""
    program("node")
    build = f"echo >> {project.home}/builds; mkdir -p dist; cp src/shop.js dist/"
    files = {
        ".gitignore": "node_modules\ndist\n",
        "package.json": manifest("top", {"test": "pnpm -r test"}, private=True),
        "pnpm-workspace.yaml": "packages:\n  - 'packages/*' # all\n",
        "packages/core/package.json": manifest("@x/core", {"build": build}, main="dist/shop.js"),
        "packages/core/src/shop.js": core,
        "packages/app/package.json": manifest(
            "@x/app", {"test": "node --test checks/*.js"}, dependencies={"@x/core": "workspace:*"}
        ),
        "packages/down/package.json": manifest("@x/down", {"test": "node --test"}),
        "packages/down/a.test.js": f'require("fs").writeFileSync("{project.home}/down", "");\n',
    }
    project.commit(files, "Add the shop")
    project.write(
        {"packages/core/dist/shop.js": SCRIPT, "packages/app/node_modules/@x/core/index.js": SCRIPT}
    )
    return files


def test_a_plant_is_witnessed_through_another_packages_build(project):
    files = two_packages(project)
    project.git("rm", "-rq", "packages/down")
    # Here the top builds every package.
    build = json.loads(files["packages/core/package.json"])["scripts"]["build"]
    scripts = {"test": "pnpm -r test", "build": f"cd packages/core; {build}"}
    core = manifest("@x/core", exports={".": "./dist/shop.js"})
    moved = {"package.json": manifest("top", scripts), "packages/core/package.json": core}
    project.commit({**moved, "packages/app/checks/b.test.js": ADULT})
    killed, _, _ = plants_in(files, "packages/core/src/shop.js")
    brought = ["--link", "packages/app/node_modules", "--link", "packages/core/dist"]
    assert proofs(project, "pnpm test", [killed], *brought) == (["packages/app/checks/b.test.js::adult"], [])
    assert (project.root / "packages/core/dist/shop.js").read_text() == SCRIPT
    assert (project.root / "packages/app/node_modules/@x/core/index.js").read_text() == SCRIPT


def test_a_fix_runs_no_other_package_and_each_version_is_built_once(project):
    two_packages(project, SCRIPT.replace(">= 18", "> 18"))
    fix = {"packages/core/src/shop.js": SCRIPT, "packages/app/checks/b.test.js": ADULT}
    beside = {"packages/core/docs/age.html": "18", "examples/age.js": "adult(18);\n"}
    project.commit({**fix, **beside}, "Fix the age")
    repo = Repository.find(project.root)
    assert guess_tests(repo, languages_in(repo)) == GuessedTests(
        "pnpm test", link=("packages/app/node_modules",)
    )
    done = project.cli("plan", "--json", "--source", "history", "--witness-cmd", "pnpm test")
    [plant] = done.json["cases"][0]["plants"]
    assert (plant["package"], plant["witnessedBy"]) == (
        "packages/core",
        "packages/app/checks/b.test.js::adult",
    )
    assert not (project.home / "down").exists()
    # The fix, the fix undone, and the commit that wrote the bug.
    assert (project.home / "builds").read_text().count("\n") == 3
