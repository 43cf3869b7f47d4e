"""What programs drive: a run that stops when its comparison is sure, events, and the commands as functions."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import calibrate
from benchmarks.simulate_stopping import cell
from calibrate.analysis.sequential import stages
from tests.project import AFTER, PLANTS, ROOT, fix_for

FIXES = [fix_for(plant) for plant in PLANTS]


def suite_of(project, cases, name="shop"):
    """Each commit adds one file, with two plants."""
    commits = [(f"{name}{n}.py", project.commit({f"{name}{n}.py": AFTER})) for n in range(cases)]
    facts = {"operator": "authored", "source": "authored", "defect": "A slip."}
    made = [
        {
            "commit": commit,
            "plants": [{**p, **facts, "file": file, "id": f"{file}{p['line']}"} for p in PLANTS],
        }
        for file, commit in commits
    ]
    return project.outside({"schemaVersion": 3, "cases": made})


class Reviewer:
    def __init__(self, finds, noise=0):
        self.finds, self.noise, self.seen = finds, noise, []

    def __call__(self, checkout):
        file = checkout.diff.read_text().split()[2][2:]
        self.seen.append(file)
        found = [{**each, "file": file} for each in FIXES[: self.finds]]
        return json.dumps(found + [{"file": file, "line": 1, "message": "Hmm."}] * self.noise)


def test_a_sure_verdict_stops_the_run_which_gives_no_figure_of_its_own_and_can_be_finished(project):
    suite = suite_of(project, 12)

    def run(reviewer, **options):
        options = calibrate.Options(suite=suite, judge="offline", **options)
        return calibrate.run(options, repo=project.root, reviewer=reviewer, on_progress=events.append)

    events, blind = [], Reviewer(0)
    old = run(Reviewer(2), label="old")
    stopped = run(blind, against="latest")
    assert (stopped.comparison.verdict, stopped.comparison.confidence) == ("regressed", 0.99)
    assert (stopped.verdict, stopped.gate_pass, stopped.recall, stopped.noise_per_review) == (
        "partial",
        None,
        None,
        None,
    )
    assert len(blind.seen) == 6 and blind.seen != [f"shop{n}.py" for n in range(6)]
    assert "after 6 of 12 reviews" in stopped.comparison.summary
    assert {"event": "look", "reviews": 6, "of": 12, "verdict": "regressed"} in events
    for command in (
        ("compare", "old", "latest"),
        ("rank", "old", "latest"),
        ("pool", "latest"),
        ("rescore", "latest"),
    ):
        assert project.cli(*command, "--json").refused("mismatch", f"--resume {stopped.run_id}")
    assert "stopped after 6 of 12" in project.cli("runs", "show").out
    assert "no figures of its own" in project.cli("report", "latest").err
    assert "regressed" in project.cli("report", project.outside(stopped.model_dump_json())).out.split("\n")[0]

    whole = run(blind, resume=stopped.run_id)
    assert sorted(blind.seen) == sorted(f"shop{n}.py" for n in range(12))
    assert (whole.stopped_early, whole.recall, whole.comparison.old.run_id) == (None, 0, old.run_id)
    assert whole.comparison == calibrate.compare("old", whole, repo=project.root)

    noisy = Reviewer(2, noise=20)
    assert run(noisy, against="old").comparison.noise_verdict == "regressed" and len(noisy.seen) == 6


def test_the_exit_code_is_compare_s_and_what_it_would_refuse_costs_no_review(shop):
    assert shop.run(FIXES, "--label", "old").code == 0
    page = shop.home / "out.md"
    same = shop.run(FIXES, "--against", "old", "--report", page)
    assert (same.code, same.json["verdict"], same.json["comparison"]["verdict"]) == (
        3,
        "pass",
        "inconclusive",
    )
    assert "too early" in page.read_text()
    paid = shop.home / "paid"
    assert shop.run(f"touch {paid}", "--against", "old", "--top", 1).refused("mismatch", "top")
    other = [{**PLANTS[0], "mutated": "    if age < 18:"}]
    assert shop.run(f"touch {paid}", "--against", "old", plants=other).refused(
        "mismatch", "none of these bugs"
    )
    assert shop.run(f"touch {paid}", "--against", "old", "--shard", "1/2").refused("usage", "shard")
    assert not paid.exists()


@pytest.mark.parametrize("groups", [1, 5, 6, 19, 80])
def test_the_stages_hold_each_group_once_and_end_without_a_look(groups):
    names = [str(n) for n in range(groups)]
    made = stages(names * 2, "seed")
    assert sorted(name for some, _ in made for name in some) == sorted(names)
    assert [look is None for _, look in made] == [False] * (len(made) - 1) + [True]
    assert made == stages(names[::-1], "seed")


def test_stopping_early_keeps_false_alarms_rare_and_saves_reviews():
    assert cell(100, 20, "extreme", "1 to 6", "equal")["regressed"] <= 0.075
    assert cell(25, 80, "mild", "1 to 6", "a drop of 15 points")["saved"] >= 0.3
    assert cell(10, 80, "mild", "1 to 6", "a drop of 40 points")["saved"] >= 0.5


def events_of(result):
    return [json.loads(line) for line in result.err.splitlines()]


def test_with_progress_json_every_line_of_stderr_is_a_documented_event(shop):
    events = events_of(shop.run(FIXES, "--progress", "json", "--scorer", "string", "--report", "github"))
    shop.write({"review-calibration.toml": 'progress = "json"\n'})
    events += events_of(shop.cli("plan"))
    for failing in (("compare", "no", "such"), ("run", "--progress", "json", "--nonsense")):
        events += (own := events_of(shop.cli(*failing)))
        assert own[-1]["event"] == "error" and own[-1]["code"]
    names = {event["event"] for event in events}
    assert names == {"run-started", "progress", "review", "note", "warning", "run-finished", "error"}
    manual = (ROOT / "docs/reference/json.md").read_text().partition("## Events")[2]
    for event in events:
        [row] = [line for line in manual.splitlines() if line.startswith(f"| `{event['event']}` ")]
        assert all(f"`{key}`" in row for key in event.keys() - {"event"})


def test_the_functions_give_what_the_commands_do(shop):
    assert json.loads(calibrate.plan(repo=shop.root).model_dump_json()) == shop.cli("plan", "--json").json
    for label, findings in (("old", FIXES), ("new", [])):
        shop.run(findings, "--label", label, "--out", shop.root / f"{label}.json")
    comparison = calibrate.compare(
        "old.json", Path("new.json"), calibrate.Options(margin=0.2), repo=shop.root
    )
    said = shop.cli("compare", "old", "new", "--margin", 0.2, "--json").json
    assert json.loads(comparison.model_dump_json()) == said
    ranking = calibrate.rank(["old", "new"], repo=shop.root)
    assert json.loads(ranking.model_dump_json()) == shop.cli("rank", "old", "new", "--json").json
    for names in (("old", "old"), ("old", "none")):
        with pytest.raises(calibrate.CalibrationError) as refusal:
            calibrate.compare(*names, repo=shop.root)
        assert shop.cli("compare", *names, "--json").refused(refusal.value.code, refusal.value.message)


def test_the_example_tunes_a_prompt_and_confirms_it(project):
    parts = [suite_of(project, 6, name) for name in ("tune", "held")]
    prompts = [project.outside(text, ".txt") for text in ("[]", json.dumps(FIXES))]
    reviewer = """sh -c 'sed "s/shop.py/$(git diff --name-only HEAD~)/g" "$0"' {prompt}"""
    command = [sys.executable, ROOT / "examples/tune_prompt.py", *parts, reviewer, "offline", *prompts]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "is better: recall went from 0% to 100%" in done.stdout
