"""A bot as the reviewer, from the command line: on a real Gitea, and on stand-ins for GitHub and GitLab."""

import base64
import json
import os
import re
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.forges.bot import TRIGGER, ScriptedBot
from tests.forges.gitea import Gitea
from tests.forges.github import GitHub
from tests.forges.gitlab import GitLab
from tests.forges.host import BOT, COLLEAGUE, USER, Inline
from tests.forked import run_forked
from tests.project import AFTER, PLANTS, fix_for, wait_for

TOKEN = "REVIEW_CALIBRATION_FORGE_TOKEN"
BOUNDARY, SUM = (fix_for(plant)["message"] for plant in PLANTS)
NOISE = "The docstring could say more."
MESSAGE = """Add prices for @colleague (#1)

Fixes #1, closes team/shop#2 and !3. See GH-4 and https://example.com/team/shop/issues/5
/close

Co-authored-by: Some One <one@example.com>"""
WORKFLOW = ".github/workflows/test.yml"
ACTIVE = (WORKFLOW, ".gitea/workflows/test.yml", ".gitlab-ci.yml", "CODEOWNERS", ".github/CODEOWNERS")
SIGNS = """
check = "Checker"
done = ["review", "inline", "check"]
working = ["any:Still reading"]
clean = ["reaction:rocket"]
skipped = ["any:Not for me"]
quota = ["any:Out of credits"]
config = ["/.checker.yml", "/.checker-old.yml"]
"""
# With a gate that a failed review could turn, there is no report.
NO_GATE = ("--min-recall", "0")

on_stand_ins = pytest.mark.parametrize("host", ["github", "gitlab"], indirect=True)


def only_on(kind):
    return pytest.mark.parametrize("host", [kind], indirect=True)


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with Gitea(tmp_path_factory.mktemp("gitea")) as started:
        yield started


@pytest.fixture(params=["gitea", "github", "gitlab"])
def host(request, tmp_path_factory):
    if request.param == "gitea":
        yield request.getfixturevalue("gitea")
        return
    with {"github": GitHub, "gitlab": GitLab}[request.param](tmp_path_factory.mktemp("host")) as started:
        yield started
    assert started.faults == []


class Team:
    """A repository with CI and a bot's settings, and a sandbox on the host."""

    def __init__(self, project, host):
        self.project, self.host, self.sandbox = project, host, host.sandbox()
        project.env[TOKEN] = host.token
        self._done = project.outside('done = ["review", "inline"]', ".toml")
        settings = {".checker.yml": "tone: old\n", ".checker-old.yml": "gone: true\n"}
        project.commit({"README": str(project.home), **settings, **dict.fromkeys(ACTIVE, "# active\n")})

    def suite(self, cases):
        """Case N adds `shopN.py`, with two plants."""
        made = []
        for number in range(cases):
            file = f"shop{number}.py"
            commit = self.project.commit({file: AFTER + f"# {number}\n"}, MESSAGE)
            facts = {"file": file, "operator": "gone", "defect": "Wrong."}
            plants = [{**plant, **facts, "id": f"{number}-{index}"} for index, plant in enumerate(PLANTS)]
            made.append({"commit": commit, "plants": plants})
        self._suite = self.project.outside({"schemaVersion": 1, "cases": made})

    def args(self, *more, bot="custom", has_sign=True):
        custom = ["--bot-login", BOT, "--bot-trigger", TRIGGER, "--forge", self.host.kind]
        custom += ["--bot-preset", self._done] if has_sign and "--bot-preset" not in more else []
        return [
            *("run", "--json", "--suite", self._suite, "--bot", bot, *(custom if bot == "custom" else ())),
            *("--forge-url", self.host.url, "--sandbox", self.sandbox.name),
            *("--bot-poll", "0.02", "--forge-pause", "0", "--review-timeout", "60"),
            *("--judge", "offline"),
            *more,
        ]

    def run(self, *more, bot="custom", **where):
        return self.project.cli(*self.args(*more, bot=bot), **where)

    def signs(self):
        return "--bot-preset", self.project.outside(SIGNS, ".toml")

    def killed(self, condition, *more):
        """What a run said until it got SIGKILL, once the condition held."""
        pid = Path(self.project.outside(""))
        prelude = f"import os, pathlib; pathlib.Path({str(pid)!r}).write_text(str(os.getpid()))"
        env = {**os.environ, **self.project.env}
        with ThreadPoolExecutor() as pool:
            running = pool.submit(run_forked, self.args(*more), self.project.root, env, prelude)
            wait_for(lambda: running.done() or condition())
            assert not running.done(), running.result()
            os.kill(int(pid.read_text()), signal.SIGKILL)
            return running.result()[2]

    def is_tidy(self, branches=("main",)):
        assert [pull for pull in self.sandbox.pulls() if pull.open or pull.merged] == []
        assert sorted(self.sandbox.branches()) == list(branches)
        return True


@pytest.fixture
def team(project, host):
    return Team(project, host)


def run_id(said):
    return re.search(r"--resume ([\w-]+)", said)[1]


def case_of(visit):
    """The number of the case and its file, once the planted code is seen to be there."""
    [file] = visit.changed
    lines = visit.read(file).splitlines()
    assert [lines[plant["line"] - 1] for plant in PLANTS] == [plant["mutated"] for plant in PLANTS]
    return int(file[4]), file


def finds_the_boundary(visit):
    visit.review("", [Inline(case_of(visit)[1], 7, BOUNDARY)])


def collapsed(title, *lines):
    return "\n".join([f"<details>\n<summary>{title}</summary>\n", *lines, "\n</details>"])


def report_of(result):
    assert result.code != 1, result.err
    return result.json


def statuses(report):
    return [plant["status"] for plant in report["plants"]]


def found(report):
    return sorted((each["file"], each["line"], each["outcome"]) for each in report["findings"])


def errors(report):
    return [review["error"] for review in report["reviews"]]


def watched_git(project):
    """The variables that make each call of git write its arguments and environment to the file."""
    log, folder = project.home / "children", project.home / "bin"
    folder.mkdir()
    record = f'{{ echo "git $*"; export -p; }} >> {log}'
    (folder / "git").write_text(f'#!/bin/sh\n{record}\nexec {shutil.which("git")} "$@"\n')
    (folder / "git").chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}, log


def holds_token(data, token):
    """As it is, or within Basic authentication, whatever the length of the user name."""
    encoded = (base64.b64encode(b"u" * shift + token.encode())[4:-4] for shift in range(3))
    return any(form in data for form in (token.encode(), *encoded))


def test_a_suite_is_scored_exactly_and_only_harmless_things_are_pushed(team):
    project, sandbox = team.project, team.sandbox
    team.suite(3)
    project.commit({".checker.yml": "tone: newer\n", ".checker-old.yml": None})
    project.write({".checker.yml": "tone: today\n"})
    before, branches = project.snapshot(), sandbox.branches()

    def script(visit):
        case, file = case_of(visit)
        while len(bot.visits) < 2:  # Two must be open at once.
            yield
        if case == 0:
            again = collapsed("More comments (2)", f"- `{file}:7`: {BOUNDARY}", f"- `{file}:18`: {SUM}")
            visit.review(again, [Inline(file, 7, BOUNDARY)])
        elif case == 1:
            sandbox.review(visit.pull, COLLEAGUE, f"- `{file}:18`: {SUM}", [Inline(file, 18, SUM)])
            sandbox.comment(visit.pull, COLLEAGUE, "Out of credits. Not for me.")
            visit.review("", [Inline(file, 7, BOUNDARY), Inline(file, 1, NOISE)])
        else:
            draft = visit.comment(f"Still reading.\n\n- `{file}:7`: {BOUNDARY}")
            visit.review("", [Inline(file, 1, NOISE)])
            reads = len(sandbox.requests)
            while len(sandbox.requests) < reads + 20:
                yield
            visit.edit(draft, f"- `{file}:18`: {SUM}")

    env, log = watched_git(project)
    setup = f"sh -c 'echo setup >> {log}; env >> {log}'"
    with ScriptedBot(sandbox, script) as bot:
        result = team.run(
            *team.signs(), "--jobs", "2", "--setup-cmd", setup, "--out", project.home / "out", env=env
        )
    report = report_of(result)
    assert errors(report) == [None] * 3
    assert found(report) == [
        ("shop0.py", 7, "true-positive"),
        ("shop0.py", 18, "true-positive"),
        ("shop1.py", 1, "unmatched"),
        ("shop1.py", 7, "true-positive"),
        ("shop2.py", 1, "unmatched"),
        ("shop2.py", 18, "true-positive"),
    ]
    assert statuses(report) == ["caught", "caught", "caught", "missed", "missed", "caught"]
    assert (report["recall"], report["precision"]) == pytest.approx((4 / 6, 4 / 6), abs=1e-3)
    assert (len(sandbox.pulls()), bot.most_open) == (3, 2)
    assert team.is_tidy() and sandbox.branches() == branches and project.snapshot() == before

    for visit in bot.visits:
        pull = visit.pull
        assert sandbox.said(pull, USER) == [TRIGGER] and not pull.draft and pull.base != "main"
        for commit in (visit.base_sha, pull.sha):
            assert [path for path in sandbox.files(commit) if not path.startswith("shop")] == [
                ".checker.yml",
                "README",
            ]
            assert sandbox.git("show", f"{commit}:.checker.yml") == "tone: today"
        words = "\n".join(
            [pull.title, pull.body, pull.head, pull.base, sandbox.git("log", "--format=%B", pull.sha)]
        )
        assert pull.title.startswith("Add prices")
        assert not re.search(r"(?im)@|[#!]\d|GH-\d|issues/|^/|Some One|calibrat|plant|mutant", words)

    children = log.read_text()
    pushes = re.findall(r"(?m)^git .*\bpush .*", children)
    assert len(pushes) == 3 and not re.search(r" (--force|-f\b|--mirror|--delete|\+|:)", "\n".join(pushes))
    assert not [request for request in sandbox.writes if re.search(r"/merge\b", request.target)]
    assert "\nsetup\n" in children
    kept = [path.read_bytes() for path in project.home.rglob("*") if path.is_file()]
    for data in (*kept, f"{result.out}{result.err}{team.host.requests}".encode()):
        assert not holds_token(data, team.host.token)


@on_stand_ins
def test_a_skip_a_green_check_and_a_quota_notice_are_failed_reviews_and_no_misses(team):
    team.suite(5)

    def script(visit):
        case, _ = case_of(visit)
        if case == 0:
            team.sandbox.react(visit.pull, BOT, "rocket")
        elif case != 2:
            visit.comment("Not for me: too many files." if case == 1 else "Out of credits.")
        if team.host.kind == "github":
            team.sandbox.check(visit.pull, BOT, "Checker", "success")
        else:
            visit.status("Checker", "success")

    with ScriptedBot(team.sandbox, script) as bot:
        result = team.run(*team.signs(), *NO_GATE)
    report = report_of(result)
    assert statuses(report) == ["missed"] * 2 + ["unjudged"] * 8
    assert (report["total"], report["failedReviews"]) == (2, 4)
    clean, skip, check, *quota = errors(report)
    assert clean is None and "Not for me" in skip and "no review" in check
    assert all("Out of credits" in error for error in quota)
    # Once the quota is spent, nothing more is opened.
    assert [case_of(visit)[0] for visit in bot.visits] == [0, 1, 2, 3] and team.is_tidy()


@on_stand_ins
def test_silence_measures_nothing_in_an_empty_public_sandbox_with_a_named_workflow(team):
    team.suite(1)
    team.sandbox = sandbox = team.host.sandbox(public=True, empty=True)
    assert team.run().refused("usage", "--allow-public-sandbox") and sandbox.writes == []
    result = team.run("--allow-public-sandbox", "--bot-files", WORKFLOW, "--review-timeout", "0.2")
    assert result.code == 1 and f"Nothing came from {BOT}" in result.err and '"missed"' not in result.out
    pull = sandbox.pulls()[0]
    for commit in (pull.sha, f"{pull.sha}^"):
        assert set(sandbox.files(commit)) & set(ACTIVE) == {WORKFLOW}
    assert pull.open and team.project.cli("recover", "--json").json["pullRequestsClosed"] == 1
    assert team.is_tidy() and sandbox.files("main") == ["README.md"]


def test_a_killed_run_resumes_and_opens_and_triggers_nothing_again(team):
    project, sandbox, killed = team.project, team.sandbox, threading.Event()
    team.suite(2)

    def script(visit):
        while not killed.is_set():
            yield
        finds_the_boundary(visit)

    with ScriptedBot(sandbox, script) as bot:
        run = run_id(team.killed(lambda: len(bot.visits) == 2, "--jobs", "2"))
        left = [path.read_bytes() for path in project.home.rglob("*") if path.is_file()]
        assert not any(holds_token(data, team.host.token) for data in left)
        # For one of the two, the kill came before its number was written down.
        record, _ = project.root.glob(".git/review-calibration/pulls/[0-9]*.json")
        record.write_text(json.dumps(json.loads(record.read_text()) | {"number": None, "triggered": False}))
        killed.set()
        report = report_of(project.cli("run", "--resume", run, "--json"))
    assert statuses(report) == ["caught", "missed"] * 2
    assert [sandbox.said(pull, USER) for pull in sandbox.pulls()] == [[TRIGGER]] * 2
    assert sum(request.target.endswith(".git/git-receive-pack") for request in sandbox.writes) == 2
    assert team.is_tidy() and project.cli("recover", "--json").json["pullRequestsClosed"] == 0


@on_stand_ins
def test_recover_closes_what_a_killed_run_left_and_nothing_else(team):
    project, sandbox = team.project, team.sandbox
    team.suite(1)
    theirs = sandbox.open(COLLEAGUE, "develop-0a1b2c3d", "Add prices")
    branches, while_alive = sandbox.branches(), []

    def is_waiting():
        if bot.visits:
            while_alive.append(project.cli("recover", "--json").json["pullRequestsClosed"])
        return while_alive

    with ScriptedBot(sandbox, lambda visit: None) as bot:
        assert run_id(team.killed(is_waiting))
    assert while_alive == [0] and len(sandbox.branches()) == len(branches) + 2
    assert project.cli("recover", "--json", env={TOKEN: ""}).refused("usage", TOKEN)
    assert [project.cli("recover", "--json").json["pullRequestsClosed"] for _ in range(2)] == [1, 0]
    assert [(pull.head == theirs.head, pull.open) for pull in sandbox.pulls()] == [
        (True, True),
        (False, False),
    ]
    assert sandbox.branches() == branches


def test_a_dry_run_and_a_sandbox_that_is_refused_write_nothing(team):
    project, host, sandbox = team.project, team.host, team.sandbox
    team.suite(2)
    assert team.run("--dry-run").json["reviews"] == 2 and sandbox.requests
    wrong = team.run("--dry-run", env={TOKEN: "wrong-token-0123456789"})
    assert wrong.refused("usage", TOKEN) and "wrong-token" not in wrong.out + wrong.err
    assert team.run("--sandbox", f"{sandbox.name}-not").refused("usage", "404", "--sandbox")
    for address in (sandbox.url, f"git@work:{sandbox.name.upper()}"):
        project.git("config", "remote.backup.url", address)
        assert team.run("--allow-public-sandbox").refused("usage", "is a remote")
    project.git("remote", "remove", "backup")
    assert team.run("--record", sandbox.url).refused("usage", "is the record")
    team.sandbox = fork = host.sandbox(fork_of=sandbox)
    assert team.run().refused("usage", "is a fork")
    team.sandbox = copy = host.sandbox()
    copy.take(project.root, "trunk")
    assert team.run().refused("usage", "holds this repository's history")
    assert sandbox.writes == fork.writes == copy.writes == []


@on_stand_ins
def test_a_token_that_cannot_push_and_an_internal_sandbox_are_refused(team):
    team.suite(1)
    team.sandbox.writable = False
    assert team.run("--dry-run").refused("usage", "403", "may push")
    team.sandbox.writable, team.sandbox.visibility = True, "internal"
    assert team.run().refused("usage", "is not private") and team.sandbox.writes == []


@on_stand_ins
def test_pages_limits_and_outdated_comments_lose_nothing(team):
    host, sandbox = team.host, team.sandbox
    team.suite(1)
    host.page_cap = 2
    if host.kind == "github":
        host.refuse("secondary", "POST", "/pulls$")
        host.refuse("primary", "GET", "/reviews$")
    host.refuse("429", "POST", "/(comments|notes)$")
    host.refuse("502", "GET", "/(comments|discussions)$")
    host.refuse("lost", "DELETE", "")

    def script(visit):
        _, file = case_of(visit)
        for number in range(3):
            sandbox.comment(visit.pull, COLLEAGUE, f"Thought {number}.")
            sandbox.review(visit.pull, COLLEAGUE, "", [Inline(file, 2, f"Remark {number}.")])
        visit.review("", [Inline(file, 8, BOUNDARY, start=6), Inline(file, 18, SUM, start=17, outdated=True)])

    with ScriptedBot(sandbox, script):
        result = team.run()
    report = report_of(result)
    assert [(each["line"], each["endLine"]) for each in report["findings"]] == [(6, 8), (17, 18)]
    assert (report["recall"], report["precision"]) == (1, 1)
    for refusal in host.refusals:
        later = [request for request in host.requests if request.at > refusal.request.at]
        assert later[0].at >= refusal.until, refusal
    [pull] = sandbox.pulls()
    assert sandbox.said(pull, USER) == [TRIGGER]
    assert team.is_tidy(), result.err
    assert {old for old, _, _ in sandbox.pushes} == {"0" * 40}


@on_stand_ins
def test_a_comment_counts_as_it_stands_once_two_reads_agree_and_writes_are_spaced(team):
    host, sandbox, posted = team.host, team.sandbox, []
    team.suite(1)
    texts = [f"- `shop0.py:1`: {NOISE}", f"- `shop0.py:7`: {BOUNDARY}", f"- `shop0.py:18`: {SUM}"]

    def edit_after_each_read(request):
        if posted and texts and re.search("/(reviews|discussions)", request.target):
            sandbox.edit(posted[0], BOT, texts.pop(0))

    def script(visit):
        with host.lock:
            posted.append(visit.review("No issues found."))

    host.after = edit_after_each_read
    with ScriptedBot(sandbox, script):
        report = report_of(team.run("--forge-pause", "0.2"))
    assert found(report) == [("shop0.py", 18, "true-positive")]
    times = [request.at for request in sandbox.writes if request.target.startswith("/api/")]
    assert len(times) == 5 and times[-1] - times[2] > 0.25


@on_stand_ins
def test_a_write_whose_answer_was_lost_is_not_made_again(team):
    team.suite(1)
    team.host.refuse("lost", "POST", "/(pulls|merge_requests)$")
    team.host.refuse("lost", "POST", "/(comments|notes)$")
    with ScriptedBot(team.sandbox, finds_the_boundary):
        first = team.run()
        assert first.refused("system", "502")
        resume = ("run", "--resume", run_id(first.err), "--json")
        assert team.project.cli(*resume).refused("system", "502")
        report = report_of(team.project.cli(*resume))
    assert statuses(report) == ["caught", "missed"]
    assert [team.sandbox.said(pull, USER) for pull in team.sandbox.pulls()] == [[TRIGGER]] and team.is_tidy()


@pytest.mark.parametrize(
    ("host", "preset", "login"),
    [("github", "copilot", "copilot-pull-request-reviewer[bot]"), ("gitlab", "duo", "GitLabDuo")],
    indirect=["host"],
)
def test_a_request_for_review_whose_answer_was_lost_is_not_made_again(team, preset, login):
    team.suite(1)
    team.host.refuse("lost", "POST", "/(requested_reviewers|notes)$")
    first = team.run(bot=preset)
    assert first.refused("system", "502")
    before = len(team.sandbox.requests)

    def script(visit):
        while len(team.sandbox.requests) < before + 15:  # By then the resumed run is waiting.
            yield
        finds_the_boundary(visit)

    with ScriptedBot(team.sandbox, script, login, trigger=None):
        report = report_of(team.project.cli("run", "--resume", run_id(first.err), "--json"))
    assert statuses(report) == ["caught", "missed"]
    assert [pull.requested for pull in team.sandbox.pulls()] == [[login]]


@only_on("github")
def test_copilot(team):
    team.host.is_fine_grained = True  # It has no check.
    team.suite(3)
    login, overview = (
        "copilot-pull-request-reviewer[bot]",
        "## Pull request overview\n\nThis adds prices.\n\n",
    )

    def script(visit):
        case, file = case_of(visit)
        counted = "Copilot reviewed 1 out of 1 changed files in this pull request and generated"
        if case == 0:
            hidden = collapsed("Suppressed comments (1)", f"**{file}:18**\n* {SUM}")
            visit.review(
                f"{overview}{counted} 1 comment.\n\n{hidden}", [Inline(file, 7, BOUNDARY, login="Copilot")]
            )
        elif case == 1:
            note = "> Copilot was unable to run its full agentic suite in this review."
            visit.review(f"{note}\n\n{overview}{counted} no comments.")
        else:
            visit.review("Copilot encountered an error and was unable to review this pull request.")

    with ScriptedBot(team.sandbox, script, login, trigger=None):
        report = report_of(team.run(*NO_GATE, bot="copilot"))
    assert statuses(report) == ["caught"] * 2 + ["missed"] * 2 + ["unjudged"] * 2 and report["precision"] == 1
    assert ["reduced review" in str(review["warnings"]) for review in report["reviews"]] == [
        False,
        True,
        False,
    ]
    # A mention would call the coding agent.
    assert {(*pull.requested, *team.sandbox.said(pull, USER)) for pull in team.sandbox.pulls()} == {(login,)}


@only_on("github")
def test_coderabbit(team):
    team.suite(3)
    team.project.write({".coderabbit.yaml": "language: en\n"})
    sandbox, walkthrough = team.sandbox, collapsed("Walkthrough", "- `shop0.py:3`: adds prices.")

    def script(visit):
        case, file = case_of(visit)
        assert visit.read(".coderabbit.yaml") == "language: en"
        sandbox.check(visit.pull, "ci[bot]", "Build", None)
        visit.status("CodeRabbit", "pending")
        summary = visit.comment("Review skipped\n\nAuto reviews are disabled on this base branch.")
        reads = len(sandbox.requests)
        while len(sandbox.requests) < reads + 10:
            yield
        notice = ["", "No actionable comments were generated.", "## Review limit reached"][case]
        visit.edit(summary, f"{notice}\n\n{walkthrough}")
        if case == 0:
            nits = collapsed(
                "Nitpick comments (1)", collapsed(f"{file} (1)", f"`18-18`: **Wrong sum.**\n\n{SUM}")
            )
            visit.review(f"**Actionable comments posted: 1**\n\n{nits}", [Inline(file, 7, BOUNDARY)])
        visit.status("CodeRabbit", "success", "Review completed")

    with ScriptedBot(sandbox, script, "coderabbitai[bot]", "@coderabbitai review"):
        report = report_of(team.run(*NO_GATE, bot="coderabbit"))
    assert found(report) == [("shop0.py", 7, "true-positive"), ("shop0.py", 18, "true-positive")]
    assert statuses(report) == ["caught"] * 2 + ["missed"] * 2 + ["unjudged"] * 2
    assert "out of quota" in errors(report)[2]


@only_on("gitlab")
def test_duo(team):
    team.suite(3)

    def script(visit):
        case, file = case_of(visit)
        closing = [
            "I left one comment.",
            "I finished my review and found nothing to comment on.",
            "Error: DCR4002",
        ]
        visit.review(closing[case], [Inline(file, 7, BOUNDARY)] * (case == 0))

    with ScriptedBot(team.sandbox, script, "GitLabDuo", trigger=None):
        report = report_of(team.run(*NO_GATE, bot="duo"))
    assert statuses(report) == ["caught"] + ["missed"] * 3 + ["unjudged"] * 2 and report["precision"] == 1
    assert [pull.requested for pull in team.sandbox.pulls()] == [["GitLabDuo"]] * 3 and team.is_tidy()


def reads(sandbox, number):
    """For a script: lets the run make that many more requests."""
    start = len(sandbox.requests)
    while len(sandbox.requests) < start + number:
        yield


@only_on("github")
def test_a_token_that_cannot_read_checks_is_refused_before_anything_is_opened(team):
    team.suite(1)
    team.host.is_fine_grained = True
    assert team.run(bot="claude").refused("usage", "classic token") and team.sandbox.writes == []
    team.sandbox = team.host.sandbox(empty=True)
    assert team.run("--dry-run", bot="coderabbit").refused("usage", "classic token")


@only_on("github")
def test_a_review_that_outlasts_its_presets_time_is_collected_later_and_paid_for_once(team):
    team.suite(1)
    sandbox, args = team.sandbox, team.args(bot="claude")
    del args[args.index("--review-timeout") : args.index("--review-timeout") + 2]
    first = team.project.cli(*args, "--bot-preset", team.project.outside("timeout = 0.1", ".toml"))
    assert first.refused("reviewer-failed", "in 0.1 s", "stays open")
    [pull] = sandbox.pulls()
    sandbox.review(pull, "claude[bot]", "", [Inline("shop0.py", 7, BOUNDARY)])
    sandbox.check(pull, "claude[bot]", "Claude Code Review", "neutral", "Found 1 issue")
    resumed = team.project.cli("run", "--resume", run_id(first.err), "--json", "--review-timeout", "60")
    assert statuses(report_of(resumed)) == ["caught", "missed"]
    assert [sandbox.said(pull, USER) for pull in sandbox.pulls()] == [["@claude review"]] and team.is_tidy()


@only_on("github")
def test_a_stated_limit_is_waited_out_on_the_same_pull_request_and_one_review_at_a_time(team):
    team.suite(2)
    sandbox, trigger, at_work, most = team.sandbox, "@coderabbitai review", [], []

    def script(visit):
        visit.comment("## Review limit reached\n\nPlease wait **0 minutes and 1 second**.")
        visit.status("CodeRabbit", "success")
        while len(sandbox.said(visit.pull, USER)) < 2:
            yield
        at_work.append(visit)
        yield from reads(sandbox, 60)  # The notice and the green check are still there.
        most.append(len(at_work))
        at_work.remove(visit)
        finds_the_boundary(visit)
        visit.status("CodeRabbit", "success", "Review completed")

    with ScriptedBot(sandbox, script, "coderabbitai[bot]", trigger):
        result = team.run("--jobs", "2", bot="coderabbit")
    assert statuses(report_of(result)) == ["caught", "missed"] * 2 and "Waiting" in result.err
    assert [sandbox.said(pull, USER) for pull in sandbox.pulls()] == [[trigger] * 2] * 2
    assert most == [1, 1] and team.is_tidy()


@only_on("github")
def test_a_bot_with_no_sign_of_its_end_is_scored_only_after_a_long_silence(team):
    team.suite(2)

    def script(visit):
        case, file = case_of(visit)
        remark = visit.review("", [Inline(file, 1, NOISE)])
        while case == 1:
            visit.edit(remark, f"Read {len(team.sandbox.requests)} lines.")
            yield
        yield from reads(team.sandbox, 24)
        finds_the_boundary(visit)

    a_second_a_read = (
        "import itertools, types; from calibrate.reviewers.bot import reviewer\n"
        "reviewer.time = types.SimpleNamespace(monotonic=itertools.count().__next__)"
    )
    args = team.args("--review-timeout", "36", "--jobs", "1", *NO_GATE, has_sign=False)
    with ScriptedBot(team.sandbox, script):
        _, out, _ = run_forked(args, team.project.root, {**os.environ, **team.project.env}, a_second_a_read)
    assert statuses(json.loads(out)) == ["caught", "missed", "unjudged", "unjudged"]
    assert sorted(pull.open for pull in team.sandbox.pulls()) == [False, True]
