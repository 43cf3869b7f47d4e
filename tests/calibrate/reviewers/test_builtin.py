"""`review`, against a loopback server."""

import json
import os
import re
import time
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.findings import read_review
from calibrate.findings.files import FileIndex
from calibrate.models.providers import connect, resolve
from calibrate.reviewers.builtin.regions import DiffPart, split
from calibrate.reviewers.builtin.review import review
from judges.chat import Answer, Tokens
from tests.forked import forked_program
from tests.made import model_of
from tests.model_server import ModelServer, Reply
from tests.project import AFTER, BEFORE, COMMAND, PLANTS


def sharp(request):
    lines = re.findall(r"^ *(\d+) \+.*age > 18", request.prompt, re.MULTILINE)
    finding = {"file": "shop.py", "severity": "high", "message": "Off by one.", "fix": "    if age >= 18:"}
    return json.dumps({"findings": [{**finding, "line": int(line)} for line in lines]})


def test_it_serves_as_the_reviewer_of_a_run(shop):
    shop.write({"prompt.md": "Be terse."})
    with ModelServer(sharp) as server:
        command = f"{COMMAND} review --base {{base}} --model anthropic:some-model --prompt prompt.md"
        report = shop.run(command, env=server.env("anthropic")).json
    assert (report["recall"], report["precision"], report["reviews"][0]["model"]) == (
        0.5,
        1,
        "anthropic:some-model",
    )
    assert report["reviewUsage"]["inputTokens"] == 100
    assert server.requests[0].body["system"].startswith("Be terse.")


@pytest.fixture
def run_in_two_regions(shop):
    shop.commit({"shop.py": BEFORE})
    shop.commit({"shop.py": AFTER, "big.py": "".join(f"VALUE_{number} = 0\n" for number in range(40))})
    command = "review-calibration review --base {base} --model openai --region-size 1000"
    with forked_program() as folder:
        shop.env["PATH"] = f"{folder}:{os.environ['PATH']}"
        plants = shop.outside(PLANTS)
        yield lambda server, *more: shop.run(
            command, "--plants-file", plants, *more, plants=None, env=server.env("openai")
        )


def test_eight_jobs_under_a_rate_limit_lose_nothing_and_pay_for_nothing_twice(run_in_two_regions, shop):
    paid, windows = Counter(), {}

    def two_in_a_tenth_of_a_second(request):
        # The first calls find the allowance spent, so a slow machine meets the limit too.
        window = windows.setdefault(int(time.monotonic() * 10), [] if windows else [None] * 2)
        window.append(request)
        if not any(request is each for each in window[:2]):
            return Reply(status=429, headers={"Retry-After": "0.1"})
        paid.update([request.prompt])
        return sharp(request)

    with ModelServer(two_in_a_tenth_of_a_second) as server:
        report = run_in_two_regions(server, "--repeats", "8", "--jobs", "8").json
    assert list(paid.values()) == [8, 8] and len(server.requests) > 16
    assert [(review["error"], review["attempts"]) for review in report["reviews"]] == [(None, 1)] * 8
    assert (report["recall"], report["reviewUsage"]["inputTokens"]) == (0.5, 1600)
    assert any("rate limited" in warning for warning in report["warnings"])
    assert not list(shop.root.rglob("unfinished"))


def test_after_a_limit_that_lasts_only_the_missing_regions_are_paid_for(run_in_two_regions, shop):
    def limited(request):
        return (
            Reply(status=429, headers={"Retry-After": "9000"})
            if "VALUE" in request.prompt
            else sharp(request)
        )

    replies = [limited]
    with ModelServer(lambda request: replies[-1](request)) as server:
        assert run_in_two_regions(server).refused("reviewer-failed", "rate limited")
        replies.append(sharp)
        report = run_in_two_regions(server, "--resume", "latest").json
    assert sum("age > 18" in request.prompt for request in server.requests) == 1
    assert (report["recall"], report["reviewUsage"]["inputTokens"]) == (0.5, 200)


def test_a_region_that_did_not_come_back_is_never_a_clean_review(shop):
    shop.commit({"big.py": "".join(f"VALUE_{number} = {number}\n" for number in range(200))})
    args = ("review", "--base", "HEAD~1", "--model", "openai", "--region-size", "2000")
    with ModelServer(
        lambda request: Reply(end="cut") if "VALUE_199" in request.prompt else '{"findings": []}'
    ) as server:
        result = shop.cli(*args, env=server.env("openai"))
    assert result.refused("coverage-incomplete", "coverage incomplete")
    assert "Raise --max-tokens" in result.err
    coverage = result.json["coverage"]
    assert coverage["regionsRead"] == coverage["regions"] - 1 > 0
    assert coverage["changedLinesRead"] < coverage["changedLines"] == 200
    assert shop.cli("parse", shop.outside(result.out), "--json").refused(
        "reviewer-failed", "coverage incomplete"
    )


@pytest.mark.parametrize(
    ("reply", "cause", "stops"),
    [
        (Reply("Your credit balance is too low", status=400), "no credit", True),
        (Reply('{"findings": []}', tokens=(4, 1)), "cut the prompt", False),
    ],
)
def test_no_credit_or_a_cut_prompt_leaves_coverage_incomplete(reply, cause, stops):
    regions = split(dict.fromkeys("abc", "@@ -0,0 +1 @@\n" + "+a = 1\n" * 50), 700)
    with ModelServer(reply) as server:
        document = review(
            regions, model_of(connect(resolve("openai", env=server.env("openai")))), "Review.", 1
        )
    assert (document["coverage"]["regions"], document["coverage"]["regionsRead"]) == (3, 0)
    assert cause in document["error"]["message"]
    assert (len(server.requests) == 1) == stops


def test_output_tokens_and_effort_reach_the_model(shop):
    args = ("review", "--base", "HEAD~1", "--model", "anthropic", "--max-tokens", "64000", "--effort", "high")
    with ModelServer('{"findings": []}') as server:
        assert shop.cli(*args, "--timeout", "600", env=server.env("anthropic")).code == 0
    [request] = server.requests
    assert (request.body["max_tokens"], request.body["output_config"]["effort"]) == (64000, "high")


@given(st.lists(st.lists(st.integers(0, 700), min_size=1, max_size=20), min_size=1, max_size=4))
def test_regions_cover_the_diff_within_the_limit(files):
    patches = {
        f"f{n}": "@@ -0,0 +1 @@\n" + "".join(f"+{'x' * w}\n" for w in widths)
        for n, widths in enumerate(files)
    }
    regions = split(patches, 300)
    assert all(len(region.text) <= 300 for region in regions)
    assert sum(region.text.count("x") for region in regions) == sum(map(sum, files))
    assert sum(region.changed_lines for region in regions) == sum(map(len, files))


@pytest.mark.parametrize(("regions_read", "is_review"), [(2, True), (1, False)])
def test_its_own_clean_review_is_read_as_one(tmp_path, regions_read, is_review):
    document = review(
        [DiffPart("+x", ("a.py",), 1)] * 2,
        model_of(lambda _: Answer('{"findings": []}', Tokens(9, 1))),
        "",
        1,
    )
    document["coverage"]["regionsRead"] = regions_read
    reading = read_review(json.dumps(document, indent=2).encode(), FileIndex(tmp_path, [], []))
    assert (reading.understood, reading.findings, reading.failure) == (is_review, (), None)
