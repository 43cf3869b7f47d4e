"""What `init` guesses, and the text that it writes."""

import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.git.repository import Repository
from calibrate.onboarding import survey
from calibrate.onboarding.config_text import SUITE_FILE, config_text
from calibrate.onboarding.models import KNOWN_REVIEWERS
from calibrate.onboarding.survey import GuessedTests, guess_tests, languages_in
from calibrate.settings.options import Options
from calibrate.system.atomic import create_all
from tests.project import ROOT

CASE = "class A(TestCase): ..."
MODULES = ("node_modules",)
JEST = '{"scripts": {"test": "jest"}}'


@pytest.mark.parametrize(
    ("tracked", "ignored", "guess"),
    [
        (
            {"shop/a.py": ""},
            [".venv/bin/pytest", ".venv/lib/_version.py", "shop/_version.py"],
            GuessedTests(".venv/bin/python -m pytest -q", copy_paths=("shop/_version.py",)),
        ),
        (
            {"manage.py": "", "shop/a.py": "", "shop/tests.py": CASE, "shop/settings/test.py": ""},
            [".venv/bin/django-admin", ".venv/bin/pytest", "shop/local_settings.py"],
            GuessedTests(
                ".venv/bin/python manage.py test --settings=shop.settings.test",
                copy_paths=("shop/local_settings.py",),
            ),
        ),
        (
            {"api/manage.py": "", "api/shop/a.py": "", "api/shop/tests.py": CASE},
            ["api/.venv/bin/django-admin"],
            GuessedTests("api/.venv/bin/python api/manage.py test api/"),
        ),
        (
            {
                "api/manage.py": "",
                "api/a.py": "",
                "api/tests.py": CASE,
                "api/pytest.ini": "DJANGO_SETTINGS_MODULE=s",
            },
            [".venv/bin/django-admin", ".venv/bin/pytest"],
            GuessedTests(".venv/bin/python -m pytest -q api/"),
        ),
        (
            {"sample/manage.py": "", "a.py": "", "tests/test_a.py": CASE},
            [".venv/bin/django-admin", ".venv/bin/python"],
            GuessedTests(".venv/bin/python -m unittest discover -s tests"),
        ),
        ({"a.go": "", "b.go": "", "c.py": "", "go.mod": ""}, [], GuessedTests("go test -vet=off ./...")),
        ({"a.go": ""}, [], None),
        ({"src/a.rs": "", "Cargo.toml": ""}, [], GuessedTests("cargo test")),
        (
            {"a.ts": "", "package.json": '{"scripts": {"test": "vitest"}}'},
            ["node_modules/.bin/vitest"],
            GuessedTests("npx vitest run", link=MODULES),
        ),
        (
            {"a.js": "", "package.json": '{"jest": {}}'},
            ["node_modules/.bin/jest"],
            GuessedTests("npx jest", link=MODULES),
        ),
        ({"a.js": "", "package.json": '{"jest": {}}'}, [], None),
        (
            {"a.js": "", "package.json": '{"scripts": {"test": "node --test t/"}}'},
            [],
            GuessedTests("node --test t/"),
        ),
        (
            {"a.js": "", "package.json": '{"scripts": {"test": "lint && node --test"}}'},
            [],
            GuessedTests("node --test"),
        ),
        (
            {"a/a.js": "", "package.json": '{"workspaces": ["a"]}', "a/package.json": JEST, "yarn.lock": ""},
            ["node_modules/.bin/jest", "a/node_modules/b.js"],
            GuessedTests("yarn workspaces run test", link=(*MODULES, "a/node_modules")),
        ),
        ({"a/a.js": "", "package.json": '{"workspaces": ["a"]}', "a/package.json": JEST}, [], None),
        ({"a.js": "", "package.json": "[not JSON"}, [], None),
    ],
)
def test_the_tests_of_the_main_language_are_guessed(project, monkeypatch, tracked, ignored, guess):
    monkeypatch.setattr(survey.shutil, "which", lambda name: name)
    project.commit(
        {**tracked, ".gitignore": ".venv\nnode_modules\n_version.py\nlocal_*\n", **dict.fromkeys(ignored, "")}
    )
    repo = Repository.find(project.root)
    assert guess_tests(repo, languages_in(repo)) == guess


def test_a_missing_extra_is_named(project, monkeypatch):
    project.commit({"a.go": "", "b.go": "", "a_test.go": "", "c.py": ""})
    monkeypatch.setitem(sys.modules, "tree_sitter_go", None)
    found = languages_in(Repository.find(project.root))
    assert [(each.name, each.files, each.missing_extra) for each in found] == [
        ("Go", 2, "go"),
        ("Python", 1, None),
    ]


def test_the_reviewers_commands_are_those_of_the_manual():
    manual = "".join(
        (ROOT / "docs" / page).read_text() for page in ("start/first-gate.md", "guides/reviewers.md")
    )
    assert all(f"| `{each.command}` |" in manual for each in KNOWN_REVIEWERS)


TEXT = st.text(st.sampled_from([*map(chr, range(0xA1)), *"\"'\\\n\r#\x7f\u2028\ufeff🐛" * 8]), min_size=1)


@given(TEXT, TEXT, TEXT)
def test_any_text_stays_text_in_the_config(reviewer, judge, tests):
    options = Options(review_cmd=reviewer, judge_cmd=judge, witness_cmd=tests, review_exit_codes=(0, 1))
    assert tomllib.loads(config_text(options)) == {
        "review-cmd": reviewer,
        "review-exit-codes": [0, 1],
        "judge-cmd": judge,
        "suite": SUITE_FILE,
        "min-recall": 0.5,
    }


def test_files_are_made_all_or_not_at_all(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "nowhere")
    with pytest.raises(FileExistsError):
        create_all({tmp_path / "a/b/first": "1", tmp_path / "link": "2"})
    assert [each.name for each in tmp_path.iterdir()] == ["link"]
