"""Importing a public benchmark, and running its suite outside any repository. A folder stands in for GitHub."""

import json
import shutil
from pathlib import Path

import pytest

from calibrate.datasets.aacr import read_aacr
from calibrate.datasets.claims import drawn
from calibrate.datasets.records import LabelledPull
from calibrate.judging.stock_controls import stock_controls
from calibrate.planning.imported import Choice, _not_chosen
from calibrate.schema.public import PullRequest
from judges.prompt import question
from judges.reference import echo_claim, oracle_claim
from judges.verdict import Defect
from tests.project import AFTER, BEFORE
from tests.public_sets import BASE, HEAD, aacr_comment, aacr_record, finding, pull, written

OLD = "".join(f"limit_{n} = {n}\n" for n in range(1, 31))
BUG, OTHER = "Adults of 18 are refused.", "The tax is added twice."
# Says yes to a finding that holds the defect's words. Asked as an assessor, it goes by the code that it is shown.
MODEL = r"""
import re
text = sys.stdin.read()
part = lambda name: (re.search(rf"BEGIN {name} (\w+)\n(.*?)\nEND {name} \1", text, re.S) or "   ")[2]
if "BEGIN DEFECT" in text:
    assert "CORRECT CODE" not in text
    print(json.dumps({"match": part("DEFECT") in part("FINDING")}))
else:
    faulty = re.findall("(?m)^-(.*)", part("FINDING"))
    fixed = re.findall(r"(?m)^\+(.*)", part("FINDING"))
    is_there = faulty and not all(line in part("CODE") for line in fixed)
    print(json.dumps({"verdict": "valid" if is_there else "invalid"}))
"""


class Hub:
    """One pull request of two commits, whose base branch has moved on, served under any name."""

    def __init__(self, project):
        self.project, home = project, project.home
        project.commit({"README": "A shop.\n"}, "Start")
        self.fork = project.commit(
            {"shop.py": BEFORE, "limits.py": OLD, "review.py": "raise SystemExit(9)\n"}
        )
        self.base = project.commit({"later.py": "on_trunk = True\n"}, "Move on")
        project.git("checkout", "-q", "--detach", self.fork)
        project.commit({"shop.py": AFTER}, "Add prices")
        self.head = project.commit({"limits.py": OLD.split("\n", 2)[2].replace("= 10", "= 0")}, "Fix a typo")
        project.git("update-ref", "refs/pull/1/head", self.head)
        project.git("checkout", "-q", "trunk")
        project.git("config", "uploadpack.allowFilter", "true")
        self.work, self.served, self.cache = home / "work", home / "served", home / "cache"
        self.work.mkdir()
        (home / "gitconfig").write_text(f'[url "file://{self.served}/"]\n\tinsteadOf = https://github.com/\n')
        project.env |= {
            "GIT_CONFIG_GLOBAL": str(home / "gitconfig"),
            "GIT_ALLOW_PROTOCOL": "file",
            "XDG_CACHE_HOME": str(self.cache),
        }
        self.model = project.script(MODEL)

    def serve(self, name):
        (self.served / name).parent.mkdir(parents=True, exist_ok=True)
        (self.served / name).symlink_to(self.project.root / ".git")

    def record(self, comments, **more):
        return aacr_record(comments, **{"base": self.base, "head": self.head, **more})

    def cli(self, *args):
        return self.project.cli(*args, "--json", cwd=self.work)

    def imported(self, name, files, *args):
        return self.cli(
            "import", name, written(self.project.home / "set", files), "--out", "suite.json", *args
        )

    def run(self, reviewer, *args):
        command = reviewer if isinstance(reviewer, str) else self.project.saying(reviewer)
        return self.cli(
            "run", "--suite", "suite.json", "--review-cmd", command, "--judge-cmd", self.model, *args
        )


@pytest.fixture
def hub(project):
    return Hub(project)


def said(message, line, file="shop.py"):
    return {"file": file, "line": line, "message": message}


def test_every_record_is_accounted_for_and_only_new_defects_count(hub):
    hub.serve("acme/shop")
    comments = [
        aacr_comment(BUG),
        aacr_comment(BUG),
        aacr_comment("Rename it.", 18, category="Maintainability and Readability"),
        aacr_comment("This limit was always wrong.", 25, path="limits.py"),
        aacr_comment("This limit was needed.", 10, path="limits.py", side="left"),
        aacr_comment(path="../project/shop.py"),
        aacr_comment(line=900),
    ]
    accepted = [
        hub.record(comments),
        hub.record([aacr_comment()], repository="acme/gone"),
        hub.record([aacr_comment()], number=2, head=HEAD),
    ]
    rejected = [hub.record([aacr_comment(OTHER, 27)]), hub.record([aacr_comment()], number=3)]
    suite = hub.imported("aacr", {"positive_samples.json": accepted, "negative_samples.json": rejected}).json
    [case] = suite["cases"]
    assert case["pullRequest"]["base"] == hub.fork
    assert [(p["file"], p["line"], p["optionalAs"]) for p in case["plants"]] == [
        ("shop.py", 7, None),
        ("shop.py", 18, "remark"),
        ("limits.py", 25, "old-code"),
        ("limits.py", 8, None),
    ]
    assert {each["pullRequest"]: each["reason"] for each in suite["dropped"]} == {
        "acme/gone#1": "its repository is gone or cannot be reached",
        "acme/shop#2": "one of its commits is gone or cannot be fetched",
        "acme/shop#3": "it has no accepted comment",
    }
    assert (suite["benchmark"]["pullRequests"], sum(suite["benchmark"]["comments"].values())) == (4, 11)
    assert len(suite["exclusions"]) == 3

    # The clone is partial, and holds all that a run needs.
    clones = hub.cache / "review-calibration/repos"
    assert [str(each.relative_to(clones)) for each in clones.glob("*/*")] == ["acme/shop"]
    assert "?" in hub.project.git(
        "rev-list", "--objects", "--all", "--missing=print", cwd=clones / "acme/shop"
    )
    shutil.rmtree(hub.served)
    findings = [said(BUG, 7), said("Rename it.", 18), said(OTHER, 27)]
    (hub.work / "review.py").write_text(
        "import os\nos.system(f'(git log --all --format=%s; git diff --name-only main; git remote) "
        f"> {hub.work}/seen')\nprint({json.dumps(findings)!r})"
    )
    result = hub.run("python3 review.py", "--assessor-cmd", hub.model, "--assess", "--report", "report.md")
    report = result.json
    assert (hub.work / "seen").read_text().split("\n") == [
        "Proposed change",
        "Initial commit",
        "limits.py",
        "shop.py",
        "",
    ]
    assert (report["caught"], report["total"], report["noisePerReview"], report["healthy"]) == (
        1,
        2,
        [1, 1],
        None,
    )
    assert (report["configuredJudgeBounded"], report["assessor"]["trusted"]) == (True, True)
    page = (hub.work / "report.md").read_text()
    for words in (
        "AACR-Bench by Lei Zhang",
        "Apache-2.0",
        "sha256",
        "People accepted",
        "training",
        "leaderboard",
    ):
        assert words in page
    assert "later fix" not in page and "This limit was needed." in page


def test_a_suite_runs_outside_a_repository_where_other_commands_find_its_runs(hub):
    clone = hub.project.home / "clones/acme/shop"
    hub.project.git("clone", "-q", str(hub.project.root), str(clone))
    hub.project.git("gc", "-q", "--prune=now", cwd=clone)
    before = [(clone / ".git/config").read_text(), hub.project.git("for-each-ref", cwd=clone)]
    hub.serve("review-bench/acme_shop")
    findings = [
        finding(BUG),
        finding(OTHER, 18, severity="low"),
        finding("It was so before.", 27, scope="pre-existing"),
        finding("Test it.", 27, category="testing"),
        finding("No bug.", 27, tp_fp="fp"),
    ]
    listed, repos = pull(base=hub.base, head=hub.head), ("--repos", "../clones")
    files = {
        "golden/a.json": {"pr": listed, "findings": findings},
        "corpus/manifest.json": [listed | {"title": "Hi"}],
    }
    assert hub.imported("reviewbench", files, *repos).json["cases"][0]["subject"] == "Hi"
    assert [(clone / ".git/config").read_text(), hub.project.git("for-each-ref", cwd=clone)] == before
    shutil.rmtree(hub.served)

    assert hub.run([], *repos, "--dry-run").json["reviews"] == 1
    reviewer = hub.project.saying([said(BUG, 7)])
    for shard in ("1/2", "2/2"):
        hub.run(reviewer, *repos, "--shard", shard, "--label", shard[0])
    good = hub.cli("merge", "1", "2").json
    assert (good["caught"], good["total"], list(good["perSeverity"])) == (1, 1, ["high", "low"])
    assert good["perSeverity"]["high"]["total"] == 1 and good["benchmarks"][0]["licence"] == "MIT"
    echo = hub.run([said("The code reads `if age >= 18:`", 7)], *repos, "--label", "echo").json
    assert echo["caught"] == 0
    assert hub.cli("run", "--resume", "echo").json["total"] == 1
    assert hub.cli("rescore", "echo", "--reread", "--judge-cmd", hub.model).json["caught"] == 0
    assert hub.cli("compare", good["runId"], "echo").json["old"]["recall"] == 1
    assert len(hub.cli("runs", "list").json["runs"]) == 5
    assert not hub.cache.exists()


def test_what_is_gone_by_the_time_of_a_run_is_no_miss(hub):
    for name in ("acme/shop", "acme/other"):
        hub.serve(name)
    records = [hub.record([aacr_comment(BUG)]), hub.record([aacr_comment(OTHER)], repository="acme/other")]
    assert len(hub.imported("aacr", {"positive_samples.json": records}).json["cases"]) == 2
    shutil.rmtree(hub.cache)
    (hub.served / "acme/other").unlink()
    report = hub.run([said(BUG, 7)]).json
    assert (report["caught"], report["total"]) == (1, 1)
    assert "1 of 2 pull requests cannot be had: acme/other#1" in report["warnings"][0]
    offline = hub.cli("run", "--suite", "suite.json", "--review-cmd", "false", "--judge", "offline")
    assert offline.refused("no-judge", "have none")
    hub.model = hub.project.saying({"match": True})
    assert hub.run([said(BUG, 7)]).refused("control-failed", "echo")
    shutil.rmtree(hub.served)
    assert hub.run([], "--repos", "none").refused("git", "2 of 2 pull requests")


def test_a_sample_depends_on_its_seed_and_filters_and_not_on_the_order_of_the_files():
    class Accepted:
        accepted = True

    pulls = [
        LabelledPull(
            PullRequest(repository=f"acme/r{n % 2}", number=n, base=BASE), HEAD, (Accepted,), language
        )
        for n, language in enumerate(["Go", "C"] * 5 + ["C", "Go"] * 15, 1)
    ]

    def taken(pulls, **choice):
        left = _not_chosen(pulls, Choice(**choice))
        return {each.pull_request.number for n, each in enumerate(pulls) if n not in left}

    assert taken(pulls, sample=5) == taken(pulls[::-1], sample=5) != taken(pulls, sample=5, seed=1)
    assert taken(pulls, sample=5) < taken(pulls, sample=6)
    assert taken(pulls, languages=["go"], repositories=["Acme/r1"], sample=9) == {1, 3, 5, 7, 9}
    with pytest.raises(Exception, match="They have: C, Go"):
        taken(pulls, languages=["Golang"])


def test_the_judge_is_told_of_no_correct_code_and_the_assessor_has_controls_of_its_own():
    defect = Defect("shop.py", 7, "if age > 18:", "if age > 18:", BUG, has_fix=False)
    assert oracle_claim(defect).text == BUG and BUG not in echo_claim(defect).text
    assert "CORRECT CODE" not in repr(question(defect, oracle_claim(defect)))
    pairs = stock_controls(6)
    assert len(pairs) == 6
    assert all(faulty.claim == fixed.claim and faulty.code != fixed.code for faulty, fixed in pairs)


def test_an_assessor_is_measured_on_a_balanced_sample_of_the_reported_half(hub):
    hub.serve("acme/shop")
    style = aacr_comment("Real, on style.", category="Maintainability and Readability")
    accepted, rejected = [], []
    for number in range(1, 7):
        comments = [aacr_comment(f"Real {number}.{n}") for n in range(3)]
        accepted.append(hub.record([*comments, style, aacr_comment("Real", line=900)], number=number))
        rejected.append(
            hub.record([aacr_comment(f"{'Real' if number % 2 else 'Wrong'} {number}")], number=number)
        )
    path = written(
        hub.project.home / "set", {"positive_samples.json": accepted, "negative_samples.json": rejected}
    )
    halves = [
        {pull.pull_request.number for pull, _ in drawn(read_aacr(Path(path)), half, accepted=False)}
        for half in ("tuning", "reported")
    ]
    assert all(halves) and sorted([*halves[0], *halves[1]]) == list(range(1, 7))

    gullible = hub.project.script("""
        text = sys.stdin.read()
        assert "age >= 18" in text and "on style" not in text
        print(json.dumps({"verdict": "valid" if "Real" in text else "invalid"}))
    """)
    check = hub.cli("check-judge", "--aacr", path, "--assessor-cmd", gullible).json["assessor"]
    size, fooled = len(halves[1]), sum(number % 2 for number in halves[1])
    assert (check["n"], check["onTrue"], check["falseUpheld"]) == (2 * size, {"valid": size}, fooled)
    assert check["agreementInterval"][0] < check["agreement"] == 1 - fooled / (2 * size) < 1
    assert "labelled by people" in check["claims"]

    Path(path, "negative_samples.json").unlink()
    assert hub.cli("check-judge", "--aacr", path, "--assessor-cmd", gullible).refused(
        "bad-input", "both kinds"
    )
