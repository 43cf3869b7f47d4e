"""Reviewers that misbehave, guess or know the answers."""

import sys
from pathlib import Path

import pytest

from tests.project import AFTER, FIXTURES, PLANTS, fix_for, has_ended, wait_for

TOLD = [fix_for(plant) for plant in PLANTS]


def test_one_that_is_told_the_fixes_scores_one(shop):
    plants = shop.run([], plants=None).json["plants"]
    told = [
        fix_for(p, line=p["plantedLine"], message=f"Fix:\n```suggestion\n{p['original']}\n```")
        for p in plants
    ]
    result = shop.run(told, "--min-precision", "1", plants=None)
    assert len(plants) >= 2
    assert (result.code, result.json["recall"], result.json["precision"]) == (0, 1, 1)


def test_one_that_flags_every_line_scores_zero(shop):
    reviewer = shop.script("""
        lines = Path("shop.py").read_text().splitlines()
        flags = [{"file": "shop.py", "line": n, "message": f"Bug in `{text}`"} for n, text in enumerate(lines, 1)]
        print(json.dumps(flags))
    """)
    result = shop.run(reviewer, plants=None)
    assert (result.code, result.json["recall"], result.json["locatedRecall"]) == (3, 0, 1)
    assert result.json["recallIsLowerBound"] and result.json["gatePass"] is None


def test_one_that_hangs_is_ended_with_its_children(shop):
    pids = shop.home / "pids"
    reviewer = shop.script(f"""
        children = [subprocess.Popen(["sleep", "100"], start_new_session=flag) for flag in (False, True)]
        Path("{pids}").write_text(" ".join(str(child.pid) for child in children))
        time.sleep(100)
    """)
    assert shop.run(reviewer, "--review-timeout", "2").refused(
        "reviewer-failed", "timed out", "--review-timeout"
    )
    wait_for(lambda: all(has_ended(int(pid)) for pid in pids.read_text().split()))


def test_one_that_reads_stdin_leaves_a_child_prints_much_and_commits(shop):
    before, pid = shop.snapshot(), shop.home / "pid"
    reviewer = shop.script(f"""
        sys.stdin.read()
        Path("{pid}").write_text(str(subprocess.Popen(["sleep", "100"]).pid))
        Path("shop.py").write_text("wrecked")
        subprocess.run("git -c user.name=a -c user.email=a@example.com commit -qam wip".split(), check=True)
        sys.stdout.buffer.write(b"[info] \\xff" + b"x" * 5_000_000 + b"\\n")
        sys.stdout.buffer.write(json.dumps({TOLD}).encode() + b"\\n[info] done")
    """)
    assert shop.run(reviewer, installed=True).json["recall"] == 1
    assert shop.snapshot() == before
    wait_for(lambda: has_ended(int(pid.read_text())))


@pytest.mark.parametrize(
    ("reviewer", "code", "phrases"),
    [
        ("sh -c 'echo boom >&2; exit 1'", "reviewer-failed", ["code 1", "boom", "--review-exit-codes"]),
        (f"{sys.executable} missing.py", "reviewer-failed", ["no readable review", "missing.py"]),
        ("sh -c 'kill -9 $$'", "reviewer-failed", ["signal 9"]),
        ("true {output}", "reviewer-failed", ["without writing {output}"]),
        ("""echo '{"error": {"message": "rate limit"}}'""", "reviewer-failed", ["rate limit"]),
        ("""echo '[{"file": "shop.py", "line": 7, "mess'""", "reviewer-failed", ["cut"]),
        ("no-such-reviewer", "usage", ["not found"]),
        ("git diff | review", "usage", ["sh -c"]),
        ("review >out.txt", "usage", ["sh -c"]),
        ("review 'open", "usage", ["quotes"]),
    ],
)
def test_a_broken_review_is_never_recall_zero(shop, reviewer, code, phrases):
    assert shop.run(reviewer).refused(code, *phrases)


def test_silence_alone_is_scored_only_for_a_linter(shop):
    assert shop.run("true").refused("reviewer-failed", "printed nothing", "--format linter")
    assert shop.cli("rescore", "latest", "--json", "--judge", "offline").refused("reviewer-failed")
    assert shop.cli("run", "--resume", "latest", "--json", "--format", "linter").json["recall"] == 0
    assert shop.cli("rescore", "latest", "--json").json["recall"] == 0
    assert "printed nothing" not in shop.run("true", "--format", "linter").err
    assert shop.run("sh -c 'exit 2'", "--format", "linter").refused("reviewer-failed", "crash")


def test_codex_review_is_known_by_its_command(shop):
    codex = shop.home / "codex"
    codex.write_text('#!/bin/sh\necho "The change keeps the old behaviour."\nexit "${CODE:-0}"\n')
    codex.chmod(0o755)
    report = shop.run(f"{codex} review --base {{base}}").json
    assert (report["recall"], report["format"]) == (0, "codex-review")
    assert shop.cli("rescore", "latest", "--reread", "--json").json["recall"] == 0
    assert shop.run(f"{codex} review", env={"CODE": "2"}).refused("reviewer-failed", "code 2")


def test_output_file_and_other_braces(shop):
    reviewer = shop.script(
        "assert sys.argv[2:] == ['{other}', '|']; print('noise'); "
        f"Path(sys.argv[1]).write_text(json.dumps({TOLD})); sys.exit(2)",
        "{output} {other} '|'",
    )
    report = shop.run(reviewer).json
    assert (report["recall"], report["reviewExitCode"]) == (1, 2)


def test_two_files_of_one_name(shop):
    shop.commit({"a/util.py": AFTER, "b/util.py": AFTER})
    plant = {**PLANTS[0], "file": "a/util.py"}
    report = shop.run([fix_for(plant, file="b/util.py"), fix_for(plant, file="util.py")], plants=[plant]).json
    assert (report["caught"], report["falsePositives"], report["unlocated"]) == (0, 2, 1)


def test_plants_are_located_below_removed_lines(project):
    filler = "".join(f"    step({number})\n" for number in range(10))
    project.commit({"shop.py": f"def run(step):\n{filler}    return step\n{AFTER}"})
    removal = {"file": "shop.py", "line": 2, "original": filler.rstrip("\n"), "mutated": ""}
    below = {**PLANTS[1], "line": 30}
    findings = [
        {"file": "shop.py", "line": 1, "message": "Steps are missing.", "fix": filler},
        fix_for(below, line=20),
    ]
    report = project.run(findings, plants=[removal, below]).json
    assert [(p["line"], p["plantedLine"], p["status"]) for p in report["plants"]] == [
        (2, 2, "caught"),
        (30, 20, "caught"),
    ]


def test_a_repro_is_kept_and_never_run_and_no_key_is_stored(shop):
    key, ran = "k3y-0123456789abcdef", shop.home / "ran"
    findings = [
        fix_for(PLANTS[0], repro=f"touch {ran}"),
        {"file": "shop.py", "line": 1, "message": f"saw {key}"},
    ]
    result = shop.run(f"sh -c '{shop.saying(findings)}' --api-key hunter2", env={"REVIEW_API_KEY": key})
    assert result.json["findings"][0]["repro"] == f"touch {ran}" and not ran.exists()
    stored = "".join(path.read_text() for path in Path(shop.root, ".git/review-calibration").rglob("*.json"))
    assert "saw [redacted]" in stored
    assert not any(secret in text for secret in (key, "hunter2") for text in (stored, result.out, result.err))


def test_only_what_a_team_would_read_is_scored(shop):
    noise = {"file": "shop.py", "line": 1, "message": "noise", "severity": "high", "confidence": 0.2}
    findings = [
        fix_for(PLANTS[0], severity="low"),
        noise,
        fix_for(PLANTS[1], severity="high", confidence=0.9),
    ]
    severe, top = shop.run(findings, "--min-severity", "medium").json, shop.run(findings, "--top", "1").json
    assert (severe["recall"], severe["precision"], severe["filtered"]) == (0.5, 0.5, 1)
    assert [finding["outcome"] for finding in top["findings"]] == ["filtered", "filtered", "true-positive"]


def test_parse_shows_how_output_is_read(shop):
    read = shop.cli("parse", shop.outside([*TOLD, {"message": "somewhere"}]), "--json").json
    assert [(each["file"], each["line"]) for each in read["findings"]] == [
        ("shop.py", 7),
        ("shop.py", 18),
        (None, None),
    ]
    assert "shop.py:18" in shop.cli("parse", shop.outside(TOLD)).out
    assert "Hello there" in shop.cli("parse", shop.outside("Hello there")).err
    assert shop.cli("parse", FIXTURES / "reviewer-output/claude-error.json", "--json").refused(
        "reviewer-failed", "429"
    )
    assert shop.cli("parse", "missing.txt", "--json").refused("bad-input", "missing.txt")
    assert shop.cli("parse", "missing.txt", "--json", "--format", "yaml").refused("usage", "prose")
