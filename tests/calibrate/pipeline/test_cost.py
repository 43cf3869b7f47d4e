"""The forecast, the count and the limit of what a run costs."""

import json
import shlex
import sys
from random import Random

import pytest

from benchmarks.cost_forecast import held_and_near
from calibrate.analysis.extrapolate import amount_for
from calibrate.analysis.paired import groups_needed, smallest_drop
from calibrate.pipeline.batch import Batch, review_keys
from calibrate.pipeline.run import Run
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from tests import scripted_reviewer
from tests.model_server import ModelServer, Reply
from tests.project import AFTER, COMMAND, PLANTS, fix_for
from tests.scripted_model import MODEL, ScriptedModel


def suite_of(project, changes):
    """One plant in each change, and the changes differ in size."""
    project.commit({"README": "shop"})
    cases = []
    for number in range(changes):
        name = f"shop{number}.py"
        commit = project.commit({name: AFTER + f"LIMIT = {number}\n" * (number * 7 % 5) ** 4})
        plant = {**PLANTS[number % 2], "file": name, "id": f"p{number}", "operator": "gone"}
        cases.append(
            {"commit": commit, "plants": [{**plant, "defect": f"Slip {number} gives wrong results."}]}
        )
    return {"schemaVersion": 1, "cases": cases}


def scripted(kind, suite):
    return shlex.join([sys.executable, "-S", scripted_reviewer.__file__, kind, suite, "{diff}", "0", "SEED"])


@pytest.mark.parametrize("kind", ["terse", "talkative"])
def test_eight_reviews_foretell_the_dollars_of_eighty(kind):
    chance = Random(3)
    sizes = [int(chance.lognormvariate(4.5, 1.1)) for _ in range(80)]
    held, near = held_and_near(kind, sizes, 20, chance)
    assert held >= 17 and near >= 17


def test_the_time_follows_the_diffs_and_the_jobs():
    seen = [(size, 60 + size) for size in (10, 20, 50, 100, 200, 300, 400, 600)]
    for sizes, jobs, true in (
        ([500] * 40, 1, 22_400),
        ([20] * 40, 1, 3200),
        ([100] * 40, 4, 1600),
        ([100], 8, 160),
    ):
        guess = amount_for(seen, sizes, jobs)
        assert true / 1.5 < guess.low < true < guess.high < true * 1.5


def test_the_suite_for_ten_points_is_the_smallest_that_shows_them():
    needed = groups_needed([1], 0.1)
    assert smallest_drop([1] * needed) == 0.1 < smallest_drop([1] * (needed - 1))
    assert groups_needed([3], 0.1) < needed and groups_needed([], 0.1) is None


def test_a_small_run_foretells_the_whole(project):
    suite = suite_of(project, 8)
    path, model = project.outside(suite), ScriptedModel(suite)
    with ModelServer(model) as server:

        def run(*more, seed="1", as_json=("--json",)):
            options = (
                "--suite",
                path,
                "--repeats",
                2,
                "--jobs",
                2,
                "--model",
                MODEL,
                "--no-assess",
                *as_json,
            )
            env = {**server.env("anthropic"), "SEED": seed}
            return project.cli("run", "--review-cmd", scripted("talkative", path), *options, *more, env=env)

        blind = run("--dry-run").json
        assert (blind["dollars"], blind["minutes"], blind["trial"]) == (None, None, "--shard 1/2")
        assert "0 finished reviews" in blind["reason"] and not server.requests
        run(*blind["trial"].split())
        forecast, before = run("--dry-run").json, len(model.calls)
        assert "our calls  $" in run("--dry-run", as_json=()).out
        report, bill = run(seed="2").json, model.bill(before)["judge"]
    true = report["reviewUsage"]["costUsd"] + bill["dollars"]
    assert forecast["dollars"][0] < true < forecast["dollars"][1]
    assert sum(forecast["dollars"]) / 2 == pytest.approx(true, rel=0.3)
    assert forecast["ownCalls"]["dollars"][0] < bill["dollars"] < forecast["ownCalls"]["dollars"][1]
    assert forecast["judgeCallsRange"][0] <= bill["calls"] <= forecast["judgeCallsRange"][1]
    assert forecast["minutes"] and forecast["trial"] is None and forecast["earlierReviews"] == 8
    assert (
        report["judgeUsage"]["costUsd"] == pytest.approx(bill["dollars"], abs=1e-6)
        and report["costEstimated"]
    )
    assert report["costPerCatch"] == pytest.approx(
        report["reviewUsage"]["costUsd"] / report["caught"], abs=1e-5
    )


def test_a_reviewer_with_no_price_has_minutes_and_no_dollars(shop):
    reviewer = shop.saying([fix_for(PLANTS[0])])
    shop.run(reviewer, "--repeats", 5)
    shop.cli("rescore", "latest")
    forecast = shop.run(reviewer, "--dry-run").json
    assert forecast["dollars"] is None and "no cost" in forecast["reason"] and forecast["minutes"]
    assert (forecast["ownCalls"]["dollars"], forecast["earlierReviews"]) == ([0, 0], 5)
    assert shop.run([], "--dry-run").json["minutes"] is None


def test_compare_and_rank_show_what_a_caught_bug_costs(shop):
    for label, plants in (("one", PLANTS[:1]), ("two", PLANTS)):
        args = shop.run_args({"findings": list(map(fix_for, plants)), "cost_usd": 3}, "--label", label)
        scorecard = shop.cli(*(arg for arg in args if arg != "--json")).out
    for command in ("compare", "rank"):
        shown = shop.cli(command, "one", "two").out
        assert "Cost a bug caught  $3.00" in shown and "$1.50" in shown
    assert "$3.00; $1.50 for each serious bug caught" in scorecard


def test_the_limit_holds_side_by_side_and_counts_an_attempt_with_no_price(shop):
    calls = shop.home / "calls"
    reviewer = shop.script(f"""
        with open({str(calls)!r}, "a") as log:
            log.write("x")
        if os.path.getsize({str(calls)!r}) == 2:
            sys.exit(9)
        print(json.dumps(dict(findings=[], cost_usd=1)))
    """)
    stopped = shop.run(reviewer, "--repeats", 8, "--jobs", 8, "--max-cost", 3.5)
    assert stopped.refused("cost-limit", "$3.00", "6 reviews to go", "1 attempt with no price")
    assert shop.cli("run", "--resume", "latest", "--json").refused("cost-limit", "$3.00")
    assert calls.read_text() == "xxx"


def test_the_limit_covers_the_built_in_reviewer(shop):
    with ModelServer(Reply('{"findings": []}', tokens=(100_000, 0))) as server:
        reviewer = f"{COMMAND} review --base {{base}} --model openai:gpt-4o"
        stopped = shop.run(reviewer, "--repeats", 3, "--max-cost", 0.4, env=server.env("openai"))
    assert stopped.refused("cost-limit", "$0.25", "2 reviews to go") and len(server.requests) == 1


def test_the_limit_stops_our_own_calls_and_no_answer_is_lost(project):
    suite = suite_of(project, 2)
    model, said = (
        ScriptedModel(suite),
        [{"file": "shop0.py", "line": n, "message": "Worry."} for n in (6, 7, 8)],
    )
    with ModelServer(model) as server:
        env, reviewer = server.env("anthropic"), project.saying({"findings": said, "cost_usd": 0.001})
        options = ("--suite", project.outside(suite), "--judge", MODEL)
        result = project.run(reviewer, *options, "--max-cost", 0.012, plants=None, env=env)
        for limit, higher in ((0.012, 0.04), (0.04, 9)):
            assert result.refused("cost-limit", "calls to finish", "--resume")
            assert limit / 2 < 0.002 + sum(each["dollars"] for each in model.bill().values()) <= limit
            result = project.cli("run", "--resume", "latest", "--max-cost", higher, "--json", env=env)
    assert result.json["unjudged"] == 0 and result.json["assessor"]["trusted"]
    assert len({request.prompt for request in server.requests}) == len(server.requests)
    marked = [request.marked for request in server.requests if request.marked]
    assert marked and all(marked.count(start) > 1 for start in marked)


def test_a_judge_with_no_price_is_said_to_be_outside_the_limit(project):
    suite = suite_of(project, 1)
    with ModelServer(ScriptedModel(suite)) as server:
        said = {"findings": [{"file": "shop0.py", "line": 7, "message": "Worry."}], "cost_usd": 1}
        options = (
            "--suite",
            project.outside(suite),
            "--judge",
            "anthropic:new",
            "--no-assess",
            "--max-cost",
            1,
        )
        report = project.run(said, *options, plants=None, env=server.env("anthropic")).json
    assert report["judgeUsage"]["costUsd"] is None and "leaves its calls out" in " ".join(report["warnings"])


def test_a_run_that_is_graded_as_it_grows_pays_for_each_question_and_control_once(project, monkeypatch):
    suite = suite_of(project, 2)
    said = [{"file": f"shop{n}.py", "line": line, "message": "Worry."} for n, line in enumerate((7, 18))]
    with ModelServer(ScriptedModel(suite)) as server:
        for name, value in server.env("anthropic").items():
            monkeypatch.setenv(name, value)
        options = Options(suite=project.outside(suite), review_cmd=project.saying(said), model=MODEL)
        run = Run.prepare(options, project.root, Listener())
        batch = Batch(run.reviewing, run.context.store.new_run(run.plan.setting.run_id), options, Listener())
        batch.run.save_plan(run.plan)
        reviews = []
        for key in review_keys(run.plan.suite, run.plan.setting):
            reviews += batch.review([key])
            _, judging = run.grader.grade(reviews, run.controls, run.plan.suite.plants)
    assert len({json.dumps(request.body) for request in server.requests}) == len(server.requests)
    assert (judging.judge_usage.calls, judging.judge_usage.cached, judging.assessor.plants) == (2 + 6, 0, 2)
