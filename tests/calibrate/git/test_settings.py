"""The user's git: its settings and its version."""

import os
import shutil
from pathlib import Path

import pytest

EXTERNAL = "[diff]\nexternal = echo THEIRS\n"


@pytest.mark.parametrize("where", ["global", "system", "included", "environment", "driver"])
def test_the_users_diff_settings_do_not_reach_the_reviewer(shop, where):
    shop.commit({".gitattributes": "*.txt diff=own\n", "notes.txt": "plain\n"})
    own = '[diff "own"]\ntextconv = echo THEIRS\ncommand = echo THEIRS\n'
    env = {
        "global": {"GIT_CONFIG_GLOBAL": shop.outside(EXTERNAL)},
        "system": {"GIT_CONFIG_SYSTEM": shop.outside(EXTERNAL), "GIT_CONFIG_NOSYSTEM": "0"},
        "included": {"GIT_CONFIG_GLOBAL": shop.outside(f"[include]\npath = {shop.outside(EXTERNAL)}\n")},
        "driver": {"GIT_CONFIG_GLOBAL": shop.outside(own)},
        "environment": {
            "GIT_EXTERNAL_DIFF": "echo THEIRS",
            "GIT_PAGER": "echo THEIRS",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "diff.external",
            "GIT_CONFIG_VALUE_0": "echo THEIRS",
        },
    }[where]
    seen = shop.look("git diff {base}; git var GIT_PAGER", env=env)
    assert "THEIRS" not in seen and "+plain\n" in seen and "+    if age > 18:\n" in seen


def test_the_users_other_settings_reach_the_reviewer_whole(shop):
    file = shop.outside('[own "a.\\"b\\\\"]\nflag\nempty =\ntext = " é\\n\\"#;\\\\"\ntext = two\n')
    seen = shop.look("git config --get-regexp ^own", env={"GIT_CONFIG_GLOBAL": file})
    assert seen == shop.git("config", "--file", file, "--get-regexp", "^own") + "\n"


@pytest.mark.parametrize(("version", "enough"), [("2.31.8", False), ("2.32.0 (Apple Git-132)", True)])
def test_an_old_git_is_named(shop, version, enough):
    fake = Path(shop.home, "git")
    fake.write_text(
        f'#!/bin/sh\n[ "$1" = version ] && exec echo "git version {version}"\nexec {shutil.which("git")} "$@"\n'
    )
    fake.chmod(0o755)
    result = shop.cli("recover", "--json", env={"PATH": f"{shop.home}:{os.environ['PATH']}"})
    assert result.code == 0 if enough else result.refused("git", "2.32 or later", version)
