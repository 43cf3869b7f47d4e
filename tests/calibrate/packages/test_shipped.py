"""Plants go in the code that ships, over all the packages, and recall is told for each."""

import json
from collections import Counter

import pytest

from calibrate.packages.shipped import Shipped
from calibrate.packages.tree import Tree
from calibrate.render.summary import breakdowns
from calibrate.schema.report import Report

MANIFESTS = {
    "package.json": {
        "private": True,
        "workspaces": ["apps/*", "packages/*"],
        "devDependencies": {"lint": "*"},
    },
    "apps/web/package.json": {"name": "web", "private": True, "dependencies": {"ui": "*"}},
    "apps/docs/package.json": {"name": "site", "private": True},
    "site/package.json": {"private": True, "devDependencies": {"vitepress": "1"}},
    "packages/ui/package.json": {"name": "ui", "private": True},
    "packages/lint/package.json": {"name": "lint", "private": True},
    "packages/tools/package.json": {"name": "tools", "files": ["dist", "scripts"], "bin": "dist/cli.js"},
    "packages/tools/src/esm/package.json": {"type": "module"},
    "apps/broken/package.json": [1],
}
OTHERS = {
    "api/pyproject.toml": "[project]\nname = 'api'\n",
    "api/docs/apps.py": "",
    "pyproject.toml": "[tool.uv.workspace]\nmembers = ['api']\n",
    ".gitattributes": "apps/web/client/** linguist-generated\napps/web/client/own.ts -linguist-generated\n",
    "api/sdk/.openapi-generator/FILES": "models.py\n",
}
SHIPS = [
    "api/app/templates/render.py",
    "api/docs/views.py",
    "api/sdk/own.py",
    "apps/web/client/own.ts",
    "apps/web/src/scripts/menu.ts",
    "packages/tools/cli.ts",
    "packages/tools/scripts/install.js",
    "packages/tools/src/esm/tools/a.js",
    "packages/ui/button.tsx",
]
STAYS = [
    ".copier/update.py",
    "api/scripts/release.py",
    "api/sdk/models.py",
    "apps/docs/page.tsx",
    "apps/web/benchmarks/speed.ts",
    "apps/web/client/sdk.ts",
    "apps/web/vitest.setup.ts",
    "hooks/after.py",
    "packages/lint/index.js",
    "packages/tools/bundle.mjs",
    "packages/tools/templates/app/main.js",
    "packages/ui/button.stories.tsx",
    "release.js",
    "site/guide/data.ts",
]


def shipped(files, *include):
    rules = Shipped(Tree(files, lambda path: files[path].encode()), include)
    return [path for path in sorted([*SHIPS, *STAYS]) if path in files and not rules.reason_against(path)]


FILES = {**dict.fromkeys([*SHIPS, *STAYS], ""), **OTHERS, **{k: json.dumps(v) for k, v in MANIFESTS.items()}}


@pytest.mark.parametrize(
    ("include", "gained"),
    [
        ([], []),
        (["api/", "*.py", "packages/*"], []),
        (["scripts/"], ["api/scripts/release.py"]),
        (["apps/docs/**", "*.stories.tsx"], ["apps/docs/page.tsx", "packages/ui/button.stories.tsx"]),
        (["/release.js", "client"], ["release.js", "apps/web/client/sdk.ts"]),
    ],
)
def test_manifests_tell_what_ships_and_a_pattern_that_names_a_place_overrides_them(include, gained):
    assert shipped(FILES, *include) == sorted([*SHIPS, *gained])


def test_a_repository_of_scripts_ships_them():
    assert shipped({".copier/update.py": ""}) == [".copier/update.py"]


def functions(number):
    return "".join(f"def check{n}(a, b):\n    return a < b and b > {n}\n" + "\n" * 8 for n in range(number))


def test_packages_take_turns_and_each_has_its_recall(project):
    manifests = {f"libs/{name}/pyproject.toml": "" for name in ("big", "small")}
    project.commit(manifests)
    sizes = {"libs/big/a.py": 12, "libs/small/a.py": 2, "web/a.py": 2, "scripts/release.py": 12}
    project.commit({path: functions(number) for path, number in sizes.items()})
    suite = project.cli("plan", "--json", "--plants", "6").json
    plants = suite["cases"][0]["plants"]
    assert Counter(each["package"] for each in plants) == {"libs/big": 2, "libs/small": 2, None: 2}
    assert {"file": "scripts/release.py", "reason": "not shipped: tooling"} in suite["skipped"]

    small = next(each for each in plants if each["package"] == "libs/small" and each["mutated"])
    finding = {
        "file": small["file"],
        "line": small["line"],
        "message": f"Write `{small['original'].strip()}`",
    }
    run = ["run", "--review-cmd", project.saying([finding]), "--judge", "offline", "--suite"]
    for each in (each for each in plants if each["package"] == "libs/big"):
        del each["package"]  # As in an older suite.
    report = project.cli(*run, project.outside(suite), "--json").json
    rows = {name: (row["caught"], row["total"]) for name, row in report["perPath"].items()}
    assert rows == {"libs": (0, 2), "libs/small": (1, 2), "web": (0, 2)}
    assert breakdowns(Report.model_validate(report))["By path"].keys() == rows.keys()


def test_a_past_bug_in_a_script_is_left_out_unless_it_is_asked_for(project):
    code = "def adult(age):\n    return age > 18\n"
    project.commit({"shop.py": "", "scripts/age.py": code})
    project.commit(
        {"scripts/age.py": code.replace(">", ">="), "tests/test_age.py": "pass\n"}, "🐛 Update the age"
    )
    plan = ["plan", "--json", "--source", "history"]
    assert project.cli(*plan).refused("no-plants", "changes only code that is not shipped")
    assert (
        project.cli(*plan, "--include", "scripts/").json["cases"][0]["plants"][0]["file"] == "scripts/age.py"
    )
