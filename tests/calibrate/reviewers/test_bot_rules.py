"""The rules of a bot's review that need no host."""

import re
from datetime import datetime
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from calibrate.checkout.workspace import Checkout
from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.reviewers.bot.allowance import wait_asked
from calibrate.reviewers.bot.branches import head_line, is_automation
from calibrate.reviewers.bot.commit_message import branch_stem, sanitize_message
from calibrate.reviewers.bot.preset import Preset, preset_for, presets
from calibrate.reviewers.bot.progress import own_posts, progress_of
from calibrate.reviewers.bot.sandbox import require_no_remote
from calibrate.schema.hosted import Post
from calibrate.settings.config import load_options
from calibrate.settings.options import BotOptions

BOT = Preset(
    logins=["helper[bot]"],
    trigger="/look",
    check="Helper",
    done=["check"],
    working=["reaction:eyes"],
    clean=["any:Nothing to report"],
    skipped=["any:Skipped"],
    failed=["any:Gave up"],
    quota=["comment:out of credit"],
    wait=["available in", "wait"],
)
GREEN = Post(kind="check", author="Helper", body="", state="success")


def said(body, kind="comment", author="Helper"):
    return Post(kind=kind, author=author, body=body)


@pytest.mark.parametrize(
    ("posts", "state"),
    [
        ([], "waiting"),
        ([GREEN], "checked"),
        ([GREEN, said("**Nothing  to report.**")], "clean"),
        ([GREEN, said("Nothing to report", author="someone")], "checked"),
        ([GREEN, said("Skipped. Nothing to report.")], "skipped"),
        ([GREEN, said("You are out of credit")], "quota"),
        ([GREEN, said("Skipped"), said("Wrong sign", "inline")], "reviewed"),
        ([said("The loop is skipped", "inline")], "waiting"),
        ([GREEN, said("x", "inline"), said("eyes", "reaction")], "waiting"),
        ([GREEN.model_copy(update={"state": "pending"}), said("Skipped")], "waiting"),
        ([GREEN.model_copy(update={"author": "Tests"}), said("Nothing to report")], "waiting"),
        ([GREEN.model_copy(update={"state": "timed_out"}), said("x", "inline")], "skipped"),
        ([GREEN, said("/look")], "checked"),
        ([GREEN, said("Gave up", "check"), said("x", "inline")], "skipped"),
        ([GREEN, said("Gave up: out of credit")], "quota"),
    ],
)
def test_where_a_bot_stands(posts, state):
    assert progress_of(BOT, own_posts(BOT, posts)).state == state


@pytest.mark.parametrize(
    ("notices", "seconds"),
    [
        ({"12:00": "More will be available in 25 minutes."}, 1500),
        ({"12:00": "Please wait **3 minutes and 57 seconds** first."}, 237),
        ({"12:00": "Wait a little. **Available in:** **1 hour, 1 minute**"}, 3660),
        ({"11:50": "Wait 25 minutes"}, 900),
        ({"09:00": "Wait 25 minutes"}, 0),
        ({"12:05": "Wait 25 minutes"}, 1500),
        ({"11:59": "Wait 2 minutes", "11:00": "Wait 3 hours"}, 60),
        ({"12:00": "You get 5 reviews in 60 minutes."}, None),
    ],
)
def test_what_is_left_of_the_wait_that_a_notice_names(notices, seconds):
    posts = [
        Post(kind="comment", author="Helper", body=f"Out of credit. {text}", at=f"2026-01-01T{at}:00Z")
        for at, text in notices.items()
    ]
    now = datetime.fromisoformat("2026-01-01T13:00:00+01:00")
    assert wait_asked(BOT, [said("The tests wait 9 seconds."), *posts], now) == seconds


def test_a_message_keeps_its_sense_and_loses_its_effects():
    message = (
        "WIP: Round prices down (#12) [skip ci]\n\nFixes shop/real#3, as @ann asked in https://example.com/i/4.\n"
        "/merge\nCalls total() for SHOP-7.\n\nCo-authored-by: Ann <ann@example.com>\n"
    )
    assert sanitize_message(message) == (
        "Round prices down",
        ", as ann asked in \nmerge\nCalls total() for SHOP 7.",
    )
    assert sanitize_message("#12") == ("Update the code", "")
    assert (branch_stem("12 fixes: Ünïcode & all"), branch_stem("修正")) == ("fixes-n-code-all", "update")


PIECES = re.split(
    " ", "@ # ! 1 a GH- / \n \r &#64; &commat; http:// www. WIP Draft: [skip ci] ( ) AB- Acked-by: . -"
)


@given(st.lists(st.sampled_from([*PIECES, " "]), max_size=12).map("".join))
@example("Mend #@1 and GH@-2")
def test_no_message_calls_on_anyone(message):
    title, body = sanitize_message(message)
    for text in (title, body):
        assert not re.search(r"(?m)@|&commat;|[#!]\d|\bGH-\d|\b[A-Z]{2}-\d|\w://\S|^\s*/", text)
    assert title and not re.match(r"(?i)wip\b|draft\b", title)


def test_what_would_run_or_call_people_stays_behind():
    active = [
        ".github/workflows/a.yml",
        ".GitHub/Workflows/a.yml",
        ".gitlab-ci.yml",
        "docs/CODEOWNERS",
        "Jenkinsfile",
    ]
    assert all(map(is_automation, active))
    assert not any(map(is_automation, [".github/copilot-instructions.md", "src/workflows/a.py", "README.md"]))


@pytest.mark.parametrize(
    "setting",
    [
        ("remote.origin.url", "git@github.com:Shop/Real.git"),
        ("remote.fork.pushurl", "ssh://git@work-alias:2222/shop/real/"),
        ("remote.origin.url", "short:real"),
        ("branch.trunk.remote", "https://user@example.com/git/shop/real"),
    ],
)
def test_a_remote_is_no_sandbox(project, setting):
    project.git("config", "url.https://example.com/shop/.insteadOf", "short:")
    project.git("config", *setting)
    repo = Repository.find(project.root)
    with pytest.raises(CalibrationError, match="is a remote of this repository"):
        require_no_remote(repo, "shop/real")
    require_no_remote(repo, "shop/real-sandbox")
    require_no_remote(repo, "hop/real")


def test_a_comment_on_removed_lines_lands_where_they_were(project):
    base = project.commit({"a.py": "one\ntwo\nthree\nfour\nfive\nsix\n"})
    head = project.commit({"a.py": "new\nnew\none\nthree\nFOUR\nfive\nsix\n"})
    workspace = SimpleNamespace(checkout=Checkout(project.root, base, head, project.root))
    assert [head_line(workspace, "a.py", line) for line in range(1, 7)] == [3, 3, 4, 5, 6, 7]
    assert head_line(workspace, "gone.py", 1) is None


def test_presets_are_valid_and_can_be_overridden(tmp_path):
    for name in presets():
        assert preset_for(BotOptions(bot=name, bot_login="x"), tmp_path).done or name == "custom"
    (tmp_path / "own.toml").write_text('clean = ["comment:All good"]\ntrigger = "/file"')
    own = preset_for(BotOptions(bot="coderabbit", bot_preset="own.toml", bot_trigger=""), tmp_path)
    assert (own.clean, own.trigger, own.check) == (("comment:All good",), "", "CodeRabbit")
    for text, phrase in (
        ('clean = ["All good"]', "KIND:PHRASE"),
        ("claen = []", "claen"),
        ("x =", "not valid TOML"),
    ):
        (tmp_path / "own.toml").write_text(text)
        with pytest.raises(CalibrationError, match=phrase):
            preset_for(BotOptions(bot="coderabbit", bot_preset="own.toml"), tmp_path)


def test_an_address_with_a_token_is_refused_and_not_repeated():
    for url in ("https://me:hunter2hunter2@example.com", "https://hunter2hunter2@example.com"):
        with pytest.raises(CalibrationError, match="no user name or token") as refusal:
            load_options({"forge_url": url}, None)
        assert "hunter2" not in refusal.value.message
