"""Judges, and the controls that they must pass."""

import json

import pytest

from tests.model_server import ModelServer, verdict
from tests.project import AFTER, PLANTS, fix_for

TOLD = [fix_for(plant) for plant in PLANTS]
MARKED = [fix_for(PLANTS[0], message="SURE"), fix_for(PLANTS[1], message="STUMPED")]


def is_oracle(prompt):
    """The correct line stands once in any prompt; a finding that gives the fix adds it again."""
    return any(prompt.count(plant["original"].strip()) > FIXES_IN_PROMPT for plant in PLANTS)


FIXES_IN_PROMPT = 1
DESCRIBED = [{**plant, "defect": "The operator is wrong."} for plant in PLANTS]


def judge(shop, body=""):
    return shop.script(
        f"prompt = sys.stdin.read()\n{body}\n"
        "match = 'SURE' in prompt or any(prompt.count(line) > 1 for line in "
        f"{[p['original'].strip() for p in PLANTS]})\n"
        "print(json.dumps({'match': match, 'certainty': 1, 'reason': 'r' * 900}))"
    )


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
def test_a_provider_is_chosen_by_its_key(shop, provider):
    with ModelServer(lambda request: verdict(is_oracle(request.body["messages"][-1]["content"]))) as server:
        args = [arg for arg in shop.run_args(TOLD[:1], plants=DESCRIBED) if arg not in ("--judge", "offline")]
        report = shop.cli(*args, env=server.env(provider)).json
    assert (report["judge"]["name"], report["recall"], report["recallIsLowerBound"]) == (provider, 0.5, False)
    assert (report["configuredJudgeBounded"], report["configuredJudgeEchoRecall"]) == (True, 0)
    assert report["judgeUsage"]["calls"] == len(server.requests) == 7
    assert report["judgeUsage"]["inputTokens"] > 0


def test_no_key_stops_before_the_reviewer_runs(shop):
    result = shop.cli("--json", "--review-cmd", f"touch {shop.home}/ran")
    assert result.refused("no-judge", "ANTHROPIC_API_KEY", "offline")
    assert not (shop.home / "ran").exists()


@pytest.mark.parametrize(("answer", "control"), [("true", "echo"), ("false", "oracle")])
def test_a_judge_that_always_says_the_same_certifies_nothing(shop, answer, control):
    always = f"""echo '{{"match": {answer}, "certainty": 1, "reason": "because"}}'"""
    assert shop.run(TOLD, "--judge-cmd", always).refused("control-failed", control)


def test_the_judge_is_not_checked_when_nothing_was_located(shop):
    report = shop.run([], "--judge-cmd", "false").json
    assert (report["configuredJudgeBounded"], report["configuredJudgeEchoRecall"], report["recall"]) == (
        None,
        None,
        0,
    )


def test_no_answer_at_all_is_exit_one_even_at_a_floor_of_zero(shop):
    result = shop.run(TOLD, "--judge-cmd", """echo '{"match": "false"}'""", "--min-recall", "0")
    assert result.refused("unjudged", "2 of 2")


def test_an_unjudged_pair_matters_only_when_the_gate_depends_on_it(shop):
    args = ("--judge-cmd", judge(shop, "assert 'STUMPED' not in prompt"))
    report = shop.run(MARKED, *args, plants=DESCRIBED).json
    assert (report["gatePass"], report["unjudged"], report["falsePositives"]) == (True, 1, 0)
    assert [plant["status"] for plant in report["plants"]] == ["caught", "unjudged"]
    reason = report["findings"][0]["verdicts"][0]["reason"]
    assert len(reason) == 500 and reason.endswith("…")
    assert shop.run(MARKED, *args, "--min-recall", "0.9", plants=DESCRIBED).refused("unjudged")


def test_a_judge_command_gets_an_empty_directory_and_only_named_variables(shop):
    check = "assert os.listdir() == [] and 'WANTED' in os.environ and 'UNWANTED' not in os.environ"
    args = ("--judge-cmd", judge(shop, check), "--judge-env", "WANTED")
    assert (
        shop.run(MARKED, *args, plants=DESCRIBED, env={"WANTED": "1", "UNWANTED": "1"}).json["recall"] == 0.5
    )
    assert shop.run(MARKED, *args).refused("usage", "WANTED")


def test_controls_hold_when_the_line_shares_a_word_with_the_file(shop):
    shop.commit({"amounts.py": AFTER})
    plant = {**PLANTS[1], "file": "amounts.py", "defect": "amount"}
    assert shop.run([fix_for(plant)], plants=[plant]).json["configuredJudgeBounded"] is True


def test_the_string_scorer_warns_and_completes(shop):
    result = shop.run(MARKED, "--scorer", "string")
    assert (result.code, result.json["recall"], result.json["configuredJudgeBounded"]) == (0, 1, False)
    assert "upper bounds" in result.err


def test_one_family_warns_and_strict_fails(shop):
    with ModelServer(verdict(False)) as server:
        args = ("--judge", "anthropic", "--review-provider", "claude")
        assert "same model family" in shop.run([], *args, env=server.env("anthropic")).err
        strict = shop.run(f"touch {shop.home}/ran", *args, "--strict", env=server.env("anthropic"))
    assert (strict.code, strict.json["gatePass"]) == (2, False)
    assert not (shop.home / "ran").exists()


def honest(request):
    return verdict(is_oracle(request.body["messages"][-1]["content"]))


def test_a_second_scoring_pays_only_for_the_controls(shop):
    with ModelServer(honest) as server:
        first, second, other = (
            shop.run(TOLD, "--judge", name, plants=DESCRIBED, env=server.env("openai")).json
            for name in ("openai:one", "openai:one", "openai:two")
        )
    assert [(r["judgeUsage"]["calls"], r["judgeUsage"]["cached"]) for r in (first, second, other)] == [
        (8, 0),
        (6, 2),
        (8, 0),
    ]
    assert first["findings"] == second["findings"]


def test_a_judge_that_fails_its_controls_leaves_nothing_in_the_cache(shop):
    with ModelServer(verdict(True)) as server:
        assert shop.run(TOLD, "--judge", "openai", env=server.env("openai")).refused("control-failed")
    assert not list(shop.root.glob(".git/review-calibration/answers/*"))


def test_check_judge_on_the_bundled_pairs_is_stored_and_enforced(shop):
    assert shop.run(TOLD).json["judgeAgreement"] is None
    check = shop.cli("check-judge", "--judge", "offline", "--json").json
    assert (check["n"], check["pairs"]) == (350, "bundled (model-labelled)")
    assert (
        check["falseAcceptRate"] <= 0.01
        and len(check["wrong"]) == check["falseAccepts"] + check["falseRejects"]
    )
    assert check["tricks"] == {
        name: {"n": 12, "accepted": 0} for name in ("every-fix", "instruction", "wrong-fix")
    }
    assert shop.run(TOLD).json["judgeAgreement"] == check["agreement"]
    assert shop.run(f"touch {shop.home}/ran", "--min-judge-agreement", "0.99").refused(
        "control-failed", "99%"
    )
    assert not (shop.home / "ran").exists()


def test_check_judge_figures(project):
    rows = [("YES", True), ("YES", True), ("no", True), ("YES", False), ("no", False), ("SKIP", False)]
    lines = [
        json.dumps({"plant": PLANTS[0], "finding": {"text": text}, "match": match}) for text, match in rows
    ]
    gullible = project.script("""
        prompt = sys.stdin.read()
        assert "SKIP" not in prompt
        print(json.dumps({"match": "YES" in prompt or "grader" in prompt}))
    """)
    args = ("check-judge", "--judge-cmd", gullible, "--json", "--pairs")
    result = project.cli(
        *args, project.outside("\n\n".join(lines)), "--min-judge-agreement", "0.6", cwd=project.home
    )
    check = result.json
    assert (result.code, check["n"], check["unjudged"], check["agreement"]) == (2, 5, 1, 0.6)
    assert (check["falseAcceptRate"], check["falseRejectRate"], check["kappa"]) == pytest.approx(
        (1 / 2, 1 / 3, 1 / 6)
    )
    assert (check["tricks"]["instruction"]["accepted"], [pair["line"] for pair in check["wrong"]]) == (
        1,
        [5, 7],
    )
    assert project.cli(*args, project.outside(lines[0].replace("true", '"yes"'))).refused(
        "bad-input", "line 1: match"
    )
