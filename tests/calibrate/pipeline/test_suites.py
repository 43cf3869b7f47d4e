"""Suites, and runs of many reviews."""

import json
import re
from pathlib import Path

import pytest

from tests.project import AFTER, BEFORE, PLANTS, fix_for, wait_for

SCORES = (
    "recall",
    "precision",
    "caught",
    "total",
    "recallInterval",
    "perCategory",
    "gates",
    "plants",
    "findings",
)

# Knows only the boundary plants, and logs each call.
REVIEWER = """
    [name] = subprocess.check_output(["git", "diff", "--name-only", "main"], text=True).split()
    with open({log!r}, "a") as log:
        log.write(name + "\\n")
    calls = len(Path({log!r}).read_text().split())
    {extra}
    said = {{7: "Should be `if age >= 18:`.", 1: "Noise."}}
    found = [{{"file": name, "line": line, "message": message}} for line, message in said.items()]
    print(json.dumps({{"findings": found, "total_cost_usd": 0.5}}))
"""


class Shop:
    """Four commits, and a suite of two plants in each."""

    def __init__(self, project):
        self.project, self.log = project, project.home / "calls"
        project.commit({"README": "shop"})
        cases = []
        for number in range(4):
            commit = project.commit({f"shop{number}.py": AFTER + f"# {number}\n"})
            plants = [
                {
                    **plant,
                    "file": f"shop{number}.py",
                    "id": f"{number}-{index}",
                    "operator": "gone",
                    "defect": "Wrong.",
                }
                for index, plant in enumerate(PLANTS)
            ]
            cases.append({"commit": commit, "plants": plants})
        self.suite = project.outside({"schemaVersion": 1, "cases": cases})

    def reviewer(self, extra=""):
        return self.project.script(REVIEWER.format(log=str(self.log), extra=extra))

    def run(self, *args, reviewer=None, **where):
        return self.project.run(
            reviewer or self.reviewer(), "--suite", self.suite, *args, plants=None, **where
        )

    @property
    def calls(self):
        return self.log.read_text().split() if self.log.exists() else []


@pytest.fixture
def many(project):
    return Shop(project)


def scores(result):
    assert result.code != 1, result.err
    return {name: result.json[name] for name in SCORES}


def test_a_planned_suite_is_balanced_and_replays_on_a_clone(many):
    project = many.project
    project.commit({"README": "words"})
    suite = project.cli(
        "plan", "--last", "4", "--rounds", "2", "--plants", "1", "--out", "suite.json", "--json"
    ).json
    plants = [plant for case in suite["cases"] for plant in case["plants"]]
    assert len(suite["cases"]) == len({plant["id"] for plant in plants}) == 6
    assert (suite["commitsSeen"], len(suite["dropped"])) == (4, 1)
    assert len({plant["category"] for plant in plants[:3]}) == 3
    project.commit({})
    project.git("clone", "-q", ".", str(project.home / "clone"))
    report = project.run(
        [], "--suite", "suite.json", "--jobs", "2", plants=None, cwd=project.home / "clone"
    ).json
    assert [plant["id"] for plant in report["plants"]] == [plant["id"] for plant in plants]


def test_missing_commits_are_named_and_bad_suites_refused(many):
    project = many.project
    project.git("clone", "-q", "--depth=3", f"file://{project.root}", str(project.home / "shallow"))
    assert many.run(cwd=project.home / "shallow").refused("git", project.git("rev-parse", "HEAD~3"), "fetch")
    assert many.run("--last", "2").refused("usage", "--suite and --last")
    many.suite = project.outside({"schemaVersion": 99, "cases": []})
    assert many.run().refused("bad-input", "Upgrade")
    assert many.calls == []


def test_dry_run_counts_and_calls_nothing(many):
    forecast = many.run("--dry-run", "--repeats", "2", "--baseline", "--judge-cmd", "false").json
    assert (forecast["reviews"], forecast["plants"], forecast["judgeCalls"], many.calls) == (
        12,
        8,
        16 + 24,
        [],
    )
    assert forecast["smallestDrop"] > 0.5
    assert many.run("--dry-run", "--setup-cmd", "false").refused("setup-failed")


def test_a_killed_run_resumes_to_the_same_scores_and_pays_for_no_review_twice(many):
    plain = scores(many.run())
    many.log.unlink()
    reviewer = many.reviewer("time.sleep(100 * (calls == 3))")
    with many.project.start(*many.project.run_args(reviewer, "--suite", many.suite, plants=None)) as process:
        wait_for(lambda: len(many.calls) == 3)
        process.kill()
        run_id = re.search(r"--resume (\S+)", process.communicate()[1])[1]
    assert many.run("--resume", run_id).refused("usage", "--review-cmd")
    assert scores(many.project.cli("run", "--resume", run_id, "--json")) == plain
    assert many.calls == ["shop0.py", "shop1.py", "shop2.py", "shop2.py", "shop3.py"]
    assert list(many.project.temp.iterdir()) == []
    many.run(reviewer=reviewer)
    assert len(many.calls) == 9


def test_reviews_run_side_by_side(many):
    waits = f"while len(Path({str(many.log)!r}).read_text().split()) < 4: time.sleep(0.01)"
    assert (
        many.run("--jobs", "4", "--review-timeout", "30", reviewer=many.reviewer(waits)).json["failedReviews"]
        == 0
    )


def test_shards_merge_to_the_plain_run(many):
    project, reviewer = many.project, many.reviewer()
    plain = many.run("--baseline", reviewer=reviewer)
    files = [str(project.home / f"shard{index}.json") for index in (1, 2, 3)]
    for index, file in enumerate(files, 1):
        shard = many.run("--baseline", "--shard", f"{index}/3", "--out", file, reviewer=reviewer)
        assert (shard.code, shard.json["gatePass"]) == (0, None)
    merged = project.cli("merge", "--json", *reversed(files), cwd=project.temp)
    assert scores(merged) == scores(plain) and len(many.calls) == 16
    assert merged.json["adjustedPrecision"] == plain.json["adjustedPrecision"] == 1
    assert project.cli("merge", "--json", *files, "--min-recall", "0.9").code == 2
    assert project.cli("merge", "--json", *files[:2]).refused("mismatch", "3/3 is missing")
    assert project.cli("merge", "--json", *files, files[0]).refused("mismatch", "repeated")
    for difference in ({"suite": "other"}, {"minRecall": 0.1}):
        foreign = project.outside({**json.loads(Path(files[2]).read_text()), **difference})
        assert project.cli("merge", "--json", *files[:2], foreign).refused("mismatch", "foreign")


def test_a_failed_review_is_retried_then_counted_apart(many):
    reviewer = many.reviewer("assert name != 'shop1.py' and calls != 1")
    report = many.run("--min-recall", "0.3", reviewer=reviewer).json
    assert many.calls == ["shop0.py", "shop0.py", "shop1.py", "shop1.py", "shop2.py", "shop3.py"]
    assert (report["failedReviews"], report["unjudgedPlants"], report["total"], report["gatePass"]) == (
        1,
        2,
        6,
        True,
    )
    assert many.run("--min-recall", "0.5", reviewer=reviewer).refused("reviewer-failed", "1 of 4", "--resume")
    assert many.run("--min-recall", "0", reviewer="false").refused("reviewer-failed", "4 of 4")


def test_max_cost_stops_cleanly(many):
    assert many.run("--max-cost", "1").refused("cost-limit", "$1.00", "2 reviews to go")
    report = many.project.cli("run", "--resume", "latest", "--max-cost", "5", "--json").json
    assert (report["reviewUsage"]["costUsd"], len(many.calls)) == (2, 4)


def test_repeats_show_unsteadiness_and_do_not_narrow_the_interval(many):
    once, twice = many.run().json, many.run("--repeats", "2").json
    assert twice["total"] == 16 and twice["recallInterval"] == pytest.approx(once["recallInterval"])
    many.log.unlink()
    moody = many.run("--repeats", "2", reviewer=many.reviewer("calls > 6 and sys.exit(print('[]'))")).json
    assert moody["consistency"] == {"recallByRepeat": [0.5, 0.25], "plants": 8, "unsteady": 2}


def test_confidence_gates_on_the_interval(many):
    results = [many.run("--confidence", "0.95", "--min-recall", floor) for floor in (0.05, 0.5, 0.95)]
    assert [result.code for result in results] == [0, 3, 2]
    assert "too small for its floor" in results[1].err


def test_rescore_calls_no_reviewer_even_when_the_first_judge_failed(many):
    assert many.run("--judge-cmd", "false", "--min-recall", "0.9").refused("unjudged", "--resume")
    assert many.project.cli("rescore", "latest", "--json").refused("no-judge", "Name the judge")
    again = many.project.cli("rescore", "latest", "--judge", "offline", "--json").json
    assert (again["minRecall"], again["verdict"]) == (0.9, "fail")
    assert many.project.cli("rescore", "latest", "--min-category-recall", "bogus=1", "--json").refused(
        "usage", "bogus"
    )
    top = many.project.cli("rescore", again["runId"], "--top", "1", "--min-recall", "0", "--json").json
    assert (again["recall"], top["recall"], top["judge"]["name"], len(many.calls)) == (0.5, 0, "offline", 4)


def test_baseline_findings_are_matched_through_line_shifts(project):
    filler = "".join(f"    step({number})\n" for number in range(10))
    project.commit({"shop.py": BEFORE})
    project.commit({"shop.py": f"def run(step):\n{filler}    return step\n{AFTER}"})
    reviewer = project.script(
        """
        lines = Path("shop.py").read_text().splitlines()
        line = lines.index("def label(name):") + 1
        found = [{"file": "shop.py", "line": line, "message": f"Wording {len(lines)}"}]
        found += [{"file": "shop.py", "line": n, "message": "New"} for n in (line + 1, 14) if len(lines) < 40]
        print(json.dumps([*found, *json.loads(sys.argv[1])] if len(lines) < 40 else found))
    """,
        f"'{json.dumps([fix_for(PLANTS[1], line=20)])}'",
    )
    plants = [
        {"file": "shop.py", "line": 2, "original": filler.rstrip("\n"), "mutated": ""},
        {**PLANTS[1], "line": 30},
    ]
    report = project.run(reviewer, "--baseline", plants=plants).json
    assert (report["precision"], report["preexisting"], report["baselineFindings"]) == (1 / 4, 1, 1)
    assert report["adjustedPrecision"] == 1 / 3


def test_compare_from_the_command_line(many):
    project = many.project
    good = project.script(f"""
        [name] = subprocess.check_output(["git", "diff", "--name-only", "main"], text=True).split()
        print(json.dumps([{{**finding, "file": name}} for finding in {[fix_for(plant) for plant in PLANTS]}]))
    """)
    old, new = (many.run(reviewer=reviewer).json["runId"] for reviewer in (good, "echo LGTM"))
    worse = project.cli("compare", old, new, "--json")
    assert (worse.code, worse.json["verdict"], worse.json["recallDelta"]) == (2, "regressed", -1)
    assert len(worse.json["newlyMissed"]) == 8
    shown = project.cli("compare", old, new, "--report-only")
    assert shown.code == 0 and shown.out.startswith(
        "The new reviewer is worse: recall went from 100% to 0% on 8 plants.\n"
    )
    twin = project.cli("rescore", old, "--json").json["runId"]
    assert [project.cli("compare", *pair).code for pair in ((old, twin), (new, old))] == [3, 0]
    other = project.cli("rescore", new, "--scorer", "string", "--json").json["runId"]
    assert project.cli("compare", old, other, "--json").refused("mismatch", "rescore")
    assert project.cli("compare", old, "nothing", "--json").refused("bad-input", "nothing")


def test_a_command_that_cannot_work_is_stopped_early(many):
    assert many.run("--dry-run", reviewer="python3 nope.py").refused("usage", "nope.py")
    result = many.run("--repeats", "5", reviewer=f"sh -c 'echo {{dif}} >> {many.log}; exit 1'")
    assert result.refused("reviewer-failed", "all failed alike") and len(many.calls) == 10
    assert "Did you mean {diff}?" in result.err and "--review-exit-codes 0,2,1" not in result.err
