"""What a run does by default once it has a model: it labels bugs, checks findings and tests the judge."""

import json
import re

import pytest

from tests.model_server import ModelServer, Reply, verdict
from tests.project import AFTER, PLANTS, fix_for

TOLD = [fix_for(plant) for plant in PLANTS]


def remarks(word, number):
    return [{"file": "shop.py", "line": 30 - n % 2, "message": f"{word}{n}"} for n in range(number)]


def part(prompt, name):
    return re.search(rf"BEGIN {name} \w+\n(.*?)\nEND {name}", prompt, re.S)[1]


def is_assessment(request):
    return "worth a comment?" in request.prompt


def model(request):
    """A sound judge, assessor and labeller for the shop."""
    prompt = request.prompt
    if "BEGIN PLACE OF THE BUG" in prompt:
        severity = "low" if "age" in part(prompt, "THE CORRECT LINES") else "high"
        answer = {"reason": "Shoppers pay the wrong sum.", "severity": severity}
    elif is_assessment(request):
        said = part(prompt, "FINDING")
        faulty = re.search(r"^-(.+)", said, re.M)
        is_true = faulty[1].strip() in part(prompt, "CODE") if faulty else said.startswith("real")
        answer = {"verdict": "valid" if is_true else "invalid", "reason": "Seen.", "kind": "misread"}
    else:
        own = next(
            plant for plant in PLANTS if plant["original"].strip() in prompt.partition("BEGIN FINDING")[0]
        )
        answer = json.loads(verdict(own["original"].strip() in part(prompt, "FINDING")).text)
    return Reply(json.dumps(answer), tokens=(5000, 10))


@pytest.fixture(autouse=True)
def same_commits(isolated_environment, monkeypatch):
    """The assessor's sample is drawn by the commit's id, and its interval misses the truth in one draw of twenty."""
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_DATE", "2026-01-01T00:00:00Z")


@pytest.fixture
def server():
    with ModelServer(model) as running:
        yield running


def run(shop, server, findings, *args):
    return shop.run(findings, "--judge", "openai", *args, env=server.env("openai"))


def test_a_flood_fails_by_default_on_a_bounded_sample(shop, server):
    result = run(shop, server, [*TOLD, *remarks("made-up", 50), *remarks("real", 50)])
    low, high = result.json["noisePerReview"]
    assert result.code == 2 and 35 < low < 50 < high < 65
    assert sum(map(is_assessment, server.requests)) == 60 + 4
    assert 0.3 < result.json["assessedPrecision"] < 0.7
    shown = shop.cli("report", "latest").out
    assert "misread (" in shown and "40 others judged by a sample" in shown
    again = shop.cli("rescore", "latest", "--assess", "--json", env=server.env("openai")).json
    assert again["noisePerReview"] == [50, 50] and again["assessor"]["usage"]["cached"] == 60


def test_the_sample_counts_one_real_bug_said_many_times(shop, server):
    said = [
        {"file": "shop.py", "line": 30, "message": f"real bug in the name's case, {n}"} for n in range(100)
    ]
    low, high = run(shop, server, [*TOLD, *said]).json["noisePerReview"]
    assert 90 < low <= 99 and 98.5 < high <= 100


def test_real_bugs_that_nobody_knew_of_are_no_noise(shop, server):
    result = run(shop, server, [*TOLD, *remarks("real", 20)])
    assert (result.code, result.json["noisePerReview"]) == (0, [0, 0])


def test_with_no_assessor_a_flood_is_inconclusive_and_a_stray_remark_passes(shop, server):
    assert run(shop, server, [*TOLD, *remarks("made-up", 1)], "--no-assess").code == 0
    flood = run(shop, server, [*TOLD, *remarks("made-up", 30)], "--no-assess")
    assert (flood.code, flood.json["noisePerReview"], flood.json["assessor"]) == (3, [0, 30], None)
    assert not any(map(is_assessment, server.requests))
    assert "rescore RUN --assess" in shop.cli("report", "latest").out


def test_only_bugs_that_stand_at_head_are_listed_as_likely_real(shop, server):
    reviewed = shop.git("rev-parse", "HEAD")
    shop.commit({"shop.py": AFTER.replace('return "nobody"', 'return "no one"')})
    said = [{"file": "shop.py", "line": 30, "message": "real, in label"}]
    said.append({"file": "shop.py", "line": 17, "message": "real, in total"})
    result = shop.run(
        said, "--judge", "openai", "--commit", reviewed, plants=PLANTS[:1], env=server.env("openai")
    )
    assert [each["atHead"] for each in result.json["findings"]] == [False, True]
    listed = shop.cli("report", "latest").out.partition("Likely real bugs")[2]
    assert "real, in total" in listed and "real, in label" not in listed


@pytest.mark.parametrize("plants", [PLANTS, PLANTS[:1]])
def test_a_judge_that_takes_any_sure_sounding_finding_fails_its_controls(shop, plants):
    lax = shop.script("""
        said = sys.stdin.read().partition("BEGIN FINDING")[2].lower()
        print(json.dumps({"match": "it should be" in said or "fix:" in said, "reason": "Sounds right."}))
    """)
    assert shop.run(TOLD, "--judge-cmd", lax, plants=plants).refused("control-failed", "decoy")


def test_a_named_model_labels_generated_bugs_once_and_the_suite_keeps_it(shop, server):
    plan = ("plan", "--model", "openai", "--json")
    suite = shop.cli(*plan, env=server.env("openai")).json
    plants, calls = suite["cases"][0]["plants"], len(server.requests)
    assert {each["severity"] for each in plants} == {"low", "high"} and calls == len(plants)
    assert all(each["severityReason"] for each in plants)
    assert shop.cli(*plan, env=server.env("openai")).json == suite and len(server.requests) == calls
    report = shop.run([], "--suite", shop.outside(suite), plants=None).json
    assert report["total"] == sum(each["severity"] == "high" for each in plants)


def test_a_key_alone_is_not_spent_on_a_plan(shop, server):
    suite = shop.cli("plan", "--json", env=server.env("openai")).json
    assert not server.requests and {each["severity"] for each in suite["cases"][0]["plants"]} == {None}


def test_a_plants_file_gives_severities_and_a_run_of_minor_bugs_alone_reviews_nothing(shop):
    minor = [{**plant, "severity": "Low"} for plant in PLANTS]
    assert shop.run("false", plants=minor).refused("no-plants", "--min-bug-severity low")
    assert shop.run("false", "--allow-empty", plants=minor).json["verdict"] == "empty"
    assert shop.run(TOLD, "--min-bug-severity", "low", plants=minor).json["caught"] == 2
    assert shop.run(TOLD, plants=[{**PLANTS[0], "severity": "grave"}]).refused("bad-input", "'high'")
