"""Findings that identify no plant, held against later fixes and put before an assessor."""

import json
from pathlib import Path

import pytest

from tests.model_server import ModelServer
from tests.project import AFTER, PLANTS, fix_for

TOLD = [fix_for(plant) for plant in PLANTS]
TRUE = {"file": "shop.py", "line": 30, "message": "`name.title()` mangles names such as McDonald."}
INVENTED = {"file": "shop.py", "line": 30, "message": "`name.upper()` shouts."}

# Upholds a finding when the faulty code that it quotes is there.
HONEST = """
    import re
    prompt = sys.stdin.read()
    with open({log!r}, "a") as log:
        log.write(prompt + "\\0")
    code, _, finding = prompt.partition("BEGIN FINDING")
    quoted = re.search(r"^-(.+)", finding, re.M) or re.search("`(.+?)`", finding)
    verdict = "valid" if quoted[1].strip() in code else "invalid"
    print(json.dumps({{"verdict": verdict, "certainty": 1, "reason": "Seen."}}))
"""


@pytest.fixture
def log(shop):
    return Path(shop.outside("", ".txt"))


@pytest.fixture
def honest(shop, log):
    return shop.script(HONEST.format(log=str(log)))


def prompts(log):
    return log.read_text().split("\0")[:-1]


def test_invented_findings_cost_what_true_ones_do_not(shop, honest, log):
    gate = ("--assessor-cmd", honest, "--precision-basis", "assessed", "--min-precision", "0.9")
    true, invented = (shop.run([*TOLD, extra], *gate) for extra in (TRUE, INVENTED))
    assert true.json["precision"] == invented.json["precision"] == 2 / 3
    assert [(each.json["assessedPrecision"], each.code) for each in (true, invented)] == [(1, 0), (2 / 3, 2)]
    last = true.json["findings"][-1]
    assert (last["assessment"]["evidence"], last["atHead"], true.json["assessor"]["trusted"]) == (
        "model",
        True,
        True,
    )
    [asked] = [each for each in prompts(log) if "McDonald" in each]
    assert "age > 18" in asked and "age >= 18" not in asked and "price + tax" not in asked


def test_a_stored_run_is_assessed_once_and_the_calls_are_counted_first(shop, honest, log):
    plain = shop.run([*TOLD, TRUE, TRUE, INVENTED]).json
    assert (plain["precisionRange"], plain["assessedPrecision"]) == ([0.4, 1], None)
    assess = ("rescore", "latest", "--assessor-cmd", honest, "--json")
    assert shop.cli(*assess, "--dry-run").json["assessorCalls"] == 3 + 4 and prompts(log) == []
    assert shop.cli(*assess).json["assessedPrecision"] == 3 / 4 and len(prompts(log)) == 2 + 4
    assert shop.cli(*assess).json["assessor"]["usage"]["cached"] == 2 and len(prompts(log)) == 2 + 4 + 4
    assert shop.cli("rescore", "latest", "--json").json["assessedPrecision"] == 3 / 4


@pytest.mark.parametrize("always", ["valid", "invalid", "unknown", "maybe"])
def test_an_assessor_that_fails_its_controls_gives_no_figure(shop, always):
    options = ("--assessor-cmd", shop.saying({"verdict": always}), "--min-precision", "0.5")
    report = shop.run([*TOLD, TRUE], *options).json
    assert (report["assessedPrecision"], report["findings"][-1]["assessment"], report["gatePass"]) == (
        None,
        None,
        True,
    )
    assert any("failed its controls" in warning for warning in report["warnings"])
    if always == "valid":
        assert shop.run([*TOLD, TRUE], *options, "--precision-basis", "assessed").refused(
            "control-failed", "--resume"
        )


def test_it_gets_the_definitions_that_a_finding_names_and_no_test(shop, honest, log):
    files = {
        "names.py": "def tidy(name):\n    return name.strip()\n",
        "tests/test_a.py": "def tidy():\n    SECRET\n",
    }
    shop.commit({**files, "shop.py": AFTER + "# More.\n"})
    shop.run([{**TRUE, "message": "`tidy` is not called.", "repro": "touch ran"}], "--assessor-cmd", honest)
    assert "return name.strip()" in prompts(log)[-1] and "SECRET" not in prompts(log)[-1]
    assert not list(shop.home.rglob("ran"))


def test_an_api_assessor_of_the_reviewers_family_earns_a_warning(shop):
    with ModelServer('{"verdict": "unknown"}') as server:
        args = ("--assessor", "anthropic", "--review-provider", "anthropic")
        report = shop.run([*TOLD, TRUE], *args, env=server.env("anthropic")).json
    assert any("and the assessor are the same model family" in warning for warning in report["warnings"])
    assert shop.run(TOLD, "--assess").refused("usage", "--assessor")


def test_a_later_fix_bears_a_finding_out_with_no_model(shop):
    reviewed = shop.git("rev-parse", "HEAD")
    capital = "    return name[:1].upper() + name[1:]"
    fixed = AFTER.replace("    return name.title()", capital)
    fix = shop.commit({"shop.py": fixed, "tests/test_shop.py": "pass\n"}, "Fix names with inner capitals")
    # The plant above takes a line away, so the reviewer's lines are not the commit's.
    plants = [
        {
            "file": "shop.py",
            "line": 7,
            "original": "    if age >= 18:\n        return True",
            "mutated": "    age += 1",
        }
    ]
    said = [{**TRUE, "line": 29, "fix": capital}, {**INVENTED, "line": 29}]
    report = shop.run(said, "--commit", reviewed, plants=plants).json
    borne_out, other = report["findings"]
    assert (borne_out["assessment"]["evidence"], borne_out["assessment"]["fixedBy"]) == ("later-fix", fix)
    assert (other["assessment"], borne_out["atHead"]) == (None, False)
    assert (report["precision"], report["precisionRange"]) == (0, [0.5, 1])
    assert report["configuredJudgeBounded"], "the judge answered, so it must pass its controls"


def test_a_bug_that_is_scored_in_another_case_is_no_false_finding(project):
    buggy = AFTER
    for plant in PLANTS:
        buggy = buggy.replace(plant["original"], plant["mutated"])
    project.commit({"shop.py": buggy})
    for plant in PLANTS:
        buggy = buggy.replace(plant["mutated"], plant["original"])
        project.commit({"shop.py": buggy, "tests/test_shop.py": f"# {plant['line']}\n"}, "Fix it")
    suite = project.outside(project.cli("plan", "--source", "history", "--plants", "1", "--json").json)
    report = project.run(TOLD, "--suite", suite, plants=None).json
    assert (len(report["reviews"]), report["precision"], report["assessedPrecision"]) == (2, 0.5, 1)


def test_shards_keep_their_assessments_and_a_decision_comes_first(shop, honest):
    reviewer = shop.saying([*TOLD, INVENTED])
    shards = [
        shop.outside(shop.run(reviewer, "--assessor-cmd", honest, "--repeats", "2", "--shard", f"{n}/2").json)
        for n in (1, 2)
    ]
    merged = shop.cli("merge", *shards, "--json").json
    assert (merged["assessedPrecision"], merged["assessor"]["plants"]) == (2 / 3, 4)
    assert shop.cli("triage", "publish", merged["findings"][2]["id"]).code == 0
    gate = ("--precision-basis", "triaged", "--min-precision", "1", "--json")
    again = shop.cli("merge", *shards, *gate)
    assert (again.code, again.json["findings"][2]["overruled"]["verdict"]) == (0, "invalid")
    assert json.dumps(again.json["findings"][2]["assessment"]).count('"decision"') == 1


def test_check_judge_shows_up_an_assessor_that_upholds_everything(shop):
    gullible = ("--assessor-cmd", shop.saying({"verdict": "valid"}))
    check = shop.cli("check-judge", *gullible, "--json").json
    assert list(check) == ["assessor"]
    figures = [check["assessor"][key] for key in ("decided", "agreement", "falseUpheldRate", "trueRefuted")]
    assert figures == [60, pytest.approx(26 / 60), 1, 0]
    assert "false upheld   34 (100%)" in shop.cli("check-judge", *gullible).out


def test_a_floor_for_the_judge_does_not_pass_an_assessor_unseen(shop):
    asked = ("--assessor-cmd", shop.saying({"verdict": "valid"}), "--min-judge-agreement", "0.9")
    assert shop.cli("check-judge", *asked, "--json").refused("usage", "gates a judge")
