"""Decisions, the store, reports from the command line, and the published formats."""

import json
import os
import pty
import subprocess

from tests.project import COMMAND, PLANTS, fix_for

DECISIONS = "review-calibration-decisions.jsonl"
FINDINGS = [
    fix_for(PLANTS[0]),
    {"file": "shop.py", "line": 1, "message": "A nit.", "severity": "low"},
    {"file": "shop.py", "line": 30, "message": "Titles mangle McDonald.", "severity": "high"},
]


def pending(project):
    return [finding["id"] for finding in project.cli("triage", "list", "--json").json["findings"]]


def test_decisions_are_appended_and_read_by_later_runs(shop):
    first = shop.run(FINDINGS).json
    assert (first["pending"], first["triagedPrecision"]) == (2, 1 / 3) and not (
        shop.root / DECISIONS
    ).exists()
    serious, nit = pending(shop)
    assert serious == first["findings"][2]["id"]
    declined = shop.cli("triage", "decline", serious[:8], "--reason", "misread", "--json").json
    assert shop.cli("triage", "publish", serious, "--json").refused("usage", f"--revises {declined['id']}")
    assert shop.cli("triage", "decline", nit, "--reason", "bored", "--json").refused("usage", "wont-fix")
    before = (shop.root / DECISIONS).read_text()
    assert (
        shop.cli(
            "triage", "publish", serious, "--reproduced", "--note", "Seen.", "--revises", declined["id"]
        ).code
        == 0
    )
    after = (shop.root / DECISIONS).read_text()
    assert after.startswith(before) and all(
        json.loads(line)["by"] and json.loads(line)["at"] for line in after.splitlines()
    )
    assert pending(shop) == [nit]
    assert "::warning file=shop.py,line=30," in shop.cli("report", first["runId"], "--format", "github").out

    # A plant that adds lines moves the finding, and its id and annotation stay.
    longer = {**PLANTS[0], "mutated": "    age -= 1\n    if age >= 18:"}
    moved = shop.run([{**FINDINGS[2], "line": 31}], "--report", "github", plants=[longer])
    assert (moved.json["precision"], moved.json["triagedPrecision"], moved.json["pending"]) == (0, 1, 0)
    assert "file=shop.py,line=30," in moved.err and (shop.root / DECISIONS).read_text() == after


def test_triage_walks_through_findings_on_a_terminal(shop):
    shop.run(FINDINGS)
    ours, theirs = pty.openpty()
    os.write(ours, b"p\ny\nA real one.\nx\nd\nw\n")
    assert (
        subprocess.run([COMMAND, "triage"], cwd=shop.root, stdin=theirs, stdout=theirs, timeout=60).returncode
        == 0
    )
    os.close(ours)
    os.close(theirs)
    made = [json.loads(line) for line in (shop.root / DECISIONS).read_text().splitlines()]
    assert [(d["decision"], d["reproduced"], d["note"], d["reason"]) for d in made] == [
        ("published", True, "A real one.", None),
        ("declined", False, None, "wont-fix"),
    ]


def test_browsing_and_pruning(shop):
    store = shop.home / "mine"
    ids = [shop.run(findings, "--store", store).json["runId"] for findings in (FINDINGS, [], FINDINGS)]

    def runs(*args):
        return shop.cli("runs", *args, "--store", store, "--json").json

    assert [(run["runId"], run["recall"]) for run in runs("list")["runs"]] == list(
        zip(ids, (0.5, 0, 0.5), strict=True)
    )
    assert "McDonald" in shop.cli("runs", "show", ids[0], "--store", store).out
    found = runs("search", "mcdonald")
    assert [(hit["run"], hit["kind"]) for hit in found["matches"]] == [
        (ids[2], "finding"),
        (ids[0], "finding"),
    ]
    assert not found["truncated"] and runs("search", "age", "--limit", "1")["truncated"]
    assert {hit["kind"] for hit in runs("search", "undoes")["matches"]} == {"verdict"}

    foreign = [
        store / "runs" / ids[0] / "review-notes.json",
        store / "runs/own/report.json",
        store / "verdicts/a.json",
    ]
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    size = runs("status")["bytes"]
    assert runs("prune", "--keep", "1", "--dry-run")["runs"] == ids[:2] and runs("status")["runs"] == 3
    freed = runs("prune", "--keep", "1", "--verdict-days", "0")["bytes"]
    assert (runs("status")["runs"], runs("status")["bytes"]) == (1, size - freed)
    assert all(path.read_text() == "mine" for path in foreign)


def test_a_run_writes_reports_and_never_leaves_a_stale_one(shop):
    page, cases = shop.home / "out.html", shop.home / "out.txt"
    args = ("--report", page, "--report", f"junit={cases}")
    assert shop.run(FINDINGS, *args).code == 0
    assert (
        page.read_text() == shop.cli("report", "latest", "--format", "html").out
        and "<testcase" in cases.read_text()
    )
    assert shop.run("false", *args).code == 1
    assert "COULD NOT MEASURE" in page.read_text() and 'errors="1"' in cases.read_text()
    assert shop.run(FINDINGS, "--report", "pdf=a.pdf").refused("usage", "FORMAT=PATH")


def test_one_decision_serves_the_findings_that_say_the_same(shop):
    def said(line, message):
        return {"file": "shop.py", "line": line, "message": message}

    mangles = said(30, "`title` mangles names such as McDonald.")
    reworded = said(29, "Names such as McDonald are mangled by `title`.")
    shop.run([mangles, said(30, "A missing name crashes here."), {**mangles, "line": 1}])
    shop.run([reworded])
    listed = shop.cli("triage", "list", "--json").json["findings"]
    groups = {(each["line"], each["text"][:2]): each["group"] for each in listed}
    assert len(listed) == 4 and len(set(groups.values())) == 3 and groups[29, "Na"] == groups[30, "`t"]

    first, far = groups[29, "Na"], groups[1, "`t"]
    assert shop.cli("triage", "publish", first, "nothing", "--json").refused("usage", "`nothing`")
    assert not (shop.root / DECISIONS).exists()
    assert len(shop.cli("triage", "publish", first, far, first[:8], "--json").json["decisions"]) == 2
    assert pending(shop) == [groups[30, "A "]]
    assert shop.cli("triage", "publish", *pending(shop), far, "--json").refused("usage", "already published")
    assert len((shop.root / DECISIONS).read_text().splitlines()) == 2

    [served] = [each["id"] for each in listed if each["group"] == first != each["id"]]
    assert shop.cli("triage", "decline", served, "--reason", "misread").code == 0
    assert sorted(f["triage"] for f in shop.run([mangles, reworded]).json["findings"]) == [
        "declined",
        "published",
    ]
