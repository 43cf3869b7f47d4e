"""The team's record, on real remotes."""

import base64
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.analysis.held_out import held_out_in
from calibrate.analysis.pool import pool
from calibrate.analysis.trend import in_trends
from calibrate.errors import CalibrationError
from calibrate.git.branch_copy import BranchCopy
from calibrate.git.remote import without_credentials
from calibrate.render.trends import panels
from calibrate.schema.judging import ModelInfo
from calibrate.schema.run_info import Shard
from calibrate.settings.options import GateOptions
from calibrate.store import browsing, digests, shared_runs
from calibrate.store.catalogue import Catalogue
from calibrate.store.runs import Store, load_report
from calibrate.store.shared_runs import BRANCH
from calibrate.store.shared_runs_sync import RecordLink
from calibrate.store.splits import known_splits
from tests import made
from tests.git_server import serving_git
from tests.recorded import dated, new_remote, push_from_elsewhere, run_id


@pytest.fixture
def remote(shop):
    return new_remote(shop)


@pytest.fixture
def store(shop):
    return Store(shop.root / ".git/review-calibration")


def runs(project, *args):
    return project.cli("runs", *args, "--json")


def file_of(project, report):
    return project.outside(report.model_dump_json())


def test_a_push_adds_one_file_and_leaves_the_repository_alone(shop, remote):
    shop.git("remote", "add", "origin", "../record.git")
    shop.git("config", "remote.origin.mirror", "true")
    name, before = shop.run([]).json["runId"], shop.snapshot()
    first, again = (runs(shop, "push", "--record", "origin").json for _ in range(2))
    assert (first["added"], again["added"], again["differs"]) == (True, False, False)
    assert first["commit"] == again["commit"] == shop.git("rev-parse", "--all", cwd=remote)
    assert shop.git("ls-tree", "--name-only", BRANCH, cwd=remote) == f"{name}.json"
    assert shop.snapshot() == before
    [listed] = runs(shop, "list").json["runs"]
    assert listed["inStore"] and listed["inRecord"]
    assert runs(shop, "prune", "--keep", "0").json["runs"] == [name]
    assert runs(shop, "show", name).json["record"]["commit"] == first["commit"]
    assert shop.cli("run", "--resume", name, "--json").refused("bad-input", "no report file or stored run")


def test_pushes_at_once_all_land(shop, remote):
    files = [file_of(shop, dated(day)) for day in (1, 2, 3, 4, 1)]

    def push(number):
        return runs(shop, "push", files[number], "--record", remote, "--store", shop.home / f"s{number % 4}")

    with ThreadPoolExecutor(5) as threads:
        assert sorted(each.json["added"] for each in threads.map(push, range(5))) == [False, *[True] * 4]
    assert len(shop.git("ls-tree", BRANCH, cwd=remote).splitlines()) == 4


def test_a_push_that_loses_the_race_keeps_the_winner(shop, remote, store, monkeypatch):
    add = BranchCopy.add

    def overtaken(*args):
        monkeypatch.setattr(BranchCopy, "add", add)
        push_from_elsewhere(shop, remote, dated(2))
        return add(*args)

    monkeypatch.setattr(BranchCopy, "add", overtaken)
    link = RecordLink.to(remote, store.record, shop.root)
    assert link.push(dated(1), ()).added and len(store.record.view().runs) == 2
    assert link.push(dated(2, label="other"), ()).differs and load_report(run_id(2), store).label is None


def test_a_pooled_report_is_pushed_and_holds_out_only_what_its_runs_do(shop, remote, store):
    held, tuning = (
        dated(
            day,
            made.report_of([made.review([made.plant(day, function=part)], commit=part)]),
            part=part,
            suite=part,
        )
        for day, part in ((1, "holdout"), (2, "tune"))
    )
    pooled = pool([("a", held), ("b", tuning)], GateOptions(), None, run_id(3))
    push_from_elsewhere(shop, remote, held, tuning, pooled)
    RecordLink.to(remote, store.record, shop.root).sync()
    assert load_report(run_id(3), store) == pooled
    assert [len(held_out_in(each, known_splits(store))) for each in (held, tuning, pooled)] == [1, 0, 2]


def test_what_is_not_pushed(shop, remote):
    def push(file, *args):
        return runs(shop, "push", file, *args)

    whole, shard = (file_of(shop, dated(1, shard=each)) for each in (None, Shard(index=1, count=2)))
    assert push(whole).refused("usage", "--record")
    assert push(shard, "--record", remote).refused("usage", "`merge`")
    error = shop.outside({"error": {"code": "git", "message": "No."}})
    assert push(error, "--record", remote).refused("bad-input", "holds an error")
    shop.git("config", f"url.{new_remote(shop, 'team/Box.git')}.insteadOf", "alias:")
    assert push(whole, "--record", "alias:", "--sandbox", "team/box").refused("usage", "is the sandbox")
    assert push(whole, "--record=--upload-pack=touch ran").refused("git", "cannot be reached")
    assert not (shop.root / "ran").exists() and shop.git("for-each-ref", cwd=remote) == ""


def test_sync_resets_and_the_copy_outlasts_the_remote(shop, remote, store):
    first, second = (push_from_elsewhere(shop, remote, dated(day)) for day in (1, 2))
    assert runs(shop, "list", "--record", remote).json["record"]["commit"] == second
    shop.git("update-ref", f"refs/heads/{BRANCH}", first, cwd=remote)
    synced = runs(shop, "sync").json["record"]
    assert (synced["commit"], synced["runs"], synced["lastError"]) == (first, 1, None)

    os.rename(remote, f"{remote}.away")
    assert runs(shop, "sync").refused("git", "Our copy stands")
    stale = runs(shop, "status").json["record"]
    assert stale["lastError"] and {**stale, "lastError": None} == synced
    assert first[:12] in shop.cli("runs", "search", "slip").out

    os.rename(f"{remote}.away", remote)
    shop.git("update-ref", "-d", f"refs/heads/{BRANCH}", cwd=remote)
    link = RecordLink.to(remote, store.record, shop.root)
    assert link.sync().commit is None and Catalogue.of(store).runs == []
    assert link.push(dated(3), ()).added and [run.id for run in Catalogue.of(store).runs] == [run_id(3)]


def test_names_resolve_in_the_record_but_our_own_come_first(shop, remote, store):
    labels = {1: "old", 2: "old", 4: "new", 5: run_id(1)}
    push_from_elsewhere(shop, remote, *(dated(day, label=label) for day, label in labels.items()))
    RecordLink.to(remote, store.record, shop.root).sync()
    with pytest.raises(CalibrationError, match="never a run of the record"):
        load_report("latest", store)
    store.keep_derived(dated(3, label="new"))
    found = [load_report(name, store).run_id for name in ("old", "new", "latest", run_id(1))]
    assert found == [run_id(day) for day in (2, 3, 3, 1)]
    assert shop.cli("compare", "old", "new", "--report-only").code == 0
    assert shop.cli("report", "old", "--format", "markdown").code == 0


def test_bad_files_in_the_record_hide_nothing(shop, remote, store, monkeypatch):
    monkeypatch.setattr(shared_runs, "LARGEST_MB", 1)
    push_from_elsewhere(shop, remote, dated(1))
    clone, target = shop.home / "clone", shop.outside(dated(7).model_dump_json())
    shop.git("clone", "-q", "-b", BRANCH, remote, str(clone))
    contents = {
        2: "{",
        3: dated(3).model_dump_json().replace('"schemaVersion":1', '"schemaVersion":9'),
        4: dated(4).model_dump_json() + " " * 2**20,
        5: dated(1).model_dump_json(),
        6: dated(6, label="half").model_dump_json().replace("half", "\\ud800"),
    }
    for day, text in contents.items():
        (clone / f"{run_id(day)}.json").write_text(text)
    (clone / f"{run_id(7)}.json").symlink_to(target)
    (clone / os.fsdecode(b"-odd\n\t\xff.json")).write_text("x")
    shop.git("add", "-A", cwd=clone)
    shop.git("commit", "-qm", "Oddities", cwd=clone)
    shop.git("push", "-q", cwd=clone)
    link = RecordLink.to(remote, store.record, shop.root)
    link.push(dated(8), ())
    catalogue, warnings = Catalogue.of(store), []
    assert [each.verdict for each in catalogue.summaries()] == ["pass", *["unreadable"] * 6, "pass"]
    assert len(list(catalogue.reports(warnings.append))) == 2 and len(warnings) == 6
    assert browsing.status(store).record.other_files == 1
    with pytest.raises(CalibrationError, match="not valid JSON"):
        link.push(dated(2), ())


def test_credentials_are_the_users_and_are_never_kept(shop, remote, store):
    token = "tok3n-of-the-job"
    with serving_git(shop.home, f"ci:{token}") as server:
        address, file = f"{server}/record.git", file_of(shop, dated(1))
        said = [
            runs(shop, "push", file, "--record", address.replace("//", f"//{login}@"))
            for login in (token, f"other:{token}", f"ci:{token}")
        ]
        assert [each.code for each in said] == [1, 1, 0]
        assert not any(token in each.out + each.err for each in said)
        assert runs(shop, "sync").refused("git", "cannot be reached")
        # As actions/checkout leaves it.
        basic = base64.b64encode(f"ci:{token}".encode()).decode()
        included = shop.outside(f'[http "{server}/"]\nextraheader = AUTHORIZATION: basic {basic}\n')
        shop.git("config", f"includeIf.gitdir:{shop.root}/.git.path", included)
        assert runs(shop, "push", file_of(shop, dated(2)), "--record", address).json["added"]
    kept = b"".join(path.read_bytes() for path in store.root.rglob("*") if path.is_file())
    assert token.encode() not in kept and basic.encode() not in kept


def test_a_prompt_that_nobody_answers_ends(shop, remote, store, monkeypatch):
    askpass = shop.outside("#!/bin/sh\nsleep 600\n", ".sh")
    os.chmod(askpass, 0o755)
    monkeypatch.setenv("GIT_ASKPASS", askpass)
    with serving_git(shop.home, "a:b") as server, pytest.raises(CalibrationError, match="timed out"):
        replace(RecordLink.to(f"{server}/record.git", store.record, shop.root), contact_seconds=0.3).sync()


@given(st.text("abXY019:@/%-_", min_size=1))
def test_an_address_loses_its_credentials(secret):
    assert without_credentials(f"https://{secret}@host/a.git") == "https://host/a.git"
    assert without_credentials("ssh://git@host:22/a.git") == "ssh://git@host:22/a.git"


@pytest.mark.parametrize("gap", [" ", "\n", " \r\n    ", "\n    # ", "\n * ", "\n> "])
def test_search_finds_a_wrapped_phrase(gap):
    report = made.report_of([made.review([made.plant(1)], [made.finding(1, f"Never a{gap}float.")])])
    assert [hit.kind for hit in browsing.search([report], "never a float")] == ["finding"]
    assert not list(browsing.search([report], "never float")) and list(browsing.search([report], ""))


def test_the_plot_joins_only_what_compares(shop, store):
    reports = [
        *(dated(day, label="<b>old</b>") for day in (1, 3)),
        dated(2, label="new"),
        dated(4, label="new", suite="other", part="tune"),
        dated(5, label="new", judge=ModelInfo(name="offline")),
        dated(6, label="new", top=1),
        dated(7, label="new", shard=Shard(index=1, count=2)),
        dated(8, label="new", started_at="soon"),
    ]
    plots = [panel.plot for panel in panels(in_trends(list(map(digests.of_report, reports))))]
    assert [(len(plot.marks), len(plot.joins)) for plot in plots] == [(1, 0), (1, 0), (1, 0), (3, 1)]
    for report in reports:
        store.keep_derived(report)
    assert runs(shop, "list", "--report", shop.home / "t.html").code == 0
    page = (shop.home / "t.html").read_text()
    assert len(re.findall('class="join', page)) == 1 and "2 of 8 runs" in page and "<b>old" not in page
    assert runs(shop, "list", "--report", "html=shop.py").refused("usage", "tracked by git")
    assert runs(shop, "list", "--report", "t.xml").refused("usage", "FILE.html")
