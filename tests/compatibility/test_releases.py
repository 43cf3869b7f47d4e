"""What a release promised still holds. Nothing may be taken out of these tests or their files."""

import json
import shutil

import pytest

from tests.compatibility.surface import REVIEWER, restore, surface
from tests.project import FIXTURES

RELEASES = sorted(path for path in (FIXTURES / "releases").iterdir() if path.is_dir())
from_50bc189 = pytest.mark.parametrize(
    "release",
    [path for path in RELEASES if path.name != "8b9565d"],
    ids=lambda path: path.name,
    indirect=True,
)
SCORES = (
    *("suite", "verdict", "caught", "total", "recall", "recallInterval", "precision", "precisionInterval"),
    *("truePositives", "falsePositives", "perCategory", "perSource", "perProof", "gates"),
)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, project):
    restore(project, request.param)
    return request.param


@pytest.fixture
def stored(project, release):
    """The ids of the finished and the unfinished run."""
    shutil.copytree(release / "store", project.root / ".git/review-calibration")
    runs = project.cli("runs", "list", "--json").json["runs"]
    [unfinished] = (run["runId"] for run in runs if run["verdict"] == "unfinished")
    return json.loads((release / "report.json").read_text())["runId"], unfinished


def holds(new, old):
    """Whether `new` says all that `old` does."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        # Runs have gained a gate. They must keep their verdict, so it must pass.
        new = [each for each in new if not (isinstance(each, dict) and each.get("metric") == "noise")]
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def assert_same_scores(report, release):
    released = json.loads((release / "report.json").read_text())
    for name in SCORES:
        assert holds(report[name], released[name]), name
    for kind, fields in (("plants", ("id", "status", "plantedLine")), ("findings", ("id", "outcome"))):
        assert holds(report[kind], [{name: each[name] for name in fields} for each in released[kind]])


def test_every_command_flag_name_and_key_is_still_there(project, release):
    today = surface(project)
    for subject, promised in json.loads((release / "surface.json").read_text()).items():
        assert set(promised) - set(today[subject]) == set(), subject


def test_its_suite_replays_with_the_same_fingerprint_and_scores(project, release):
    assert_same_scores(
        project.run(REVIEWER, "--suite", "../suite.json", "--min-recall", "0.2", plants=None).json, release
    )


def test_its_stored_run_opens_whole_and_scores_the_same(project, release, stored):
    released = json.loads((release / "report.json").read_text())
    assert holds(project.cli("runs", "show", stored[0], "--json").json, released)
    assert_same_scores(project.cli("rescore", stored[0], "--json").json, release)


def test_its_unfinished_run_resumes_and_compares(project, release, stored):
    resumed = project.cli("run", "--resume", stored[1], "--max-cost", "100", "--json")
    assert "Resuming with 1 of" in resumed.err
    assert_same_scores(resumed.json, release)
    comparison = project.cli("compare", stored[0], stored[1], "--json").json
    assert (comparison["recallDelta"], comparison["newlyMissed"]) == (0, [])


def test_its_decisions_still_name_their_findings(project, release):
    args = ("--suite", "../suite.json", "--decisions", release / "decisions.jsonl")
    findings = project.run(REVIEWER, *args, plants=None).json["findings"]
    assert {each["triage"] for each in findings if each["line"] == 1} == {"declined"}


def without_prose(document):
    """Sentences for people may be reworded."""
    return {key: value for key, value in document.items() if key not in ("summary", "warnings")}


def test_its_stored_run_compares_with_one_made_today(project, release, stored):
    project.run(REVIEWER, "--suite", "../suite.json", plants=None)
    comparison = project.cli("compare", stored[0], "latest", "--json").json
    assert (comparison["recallDelta"], comparison["newlyMissed"], comparison["newlyCaught"]) == (0, [], [])


@from_50bc189
def test_its_stored_output_is_read_again_with_the_same_scores(project, release, stored):
    assert_same_scores(project.cli("rescore", stored[0], "--reread", "--json").json, release)


@from_50bc189
@pytest.mark.parametrize(("command", "name"), [("compare", "comparison.json"), ("rank", "ranking.json")])
def test_its_runs_compare_and_rank_as_they_did(project, release, stored, command, name):
    released = json.loads((release / name).read_text())
    assert holds(project.cli(command, stored[0], "terse", "--json").json, without_prose(released))
    assert released["summary"][:20] in project.cli("report", release / name, "--format", "markdown").out


@from_50bc189
def test_its_run_with_a_judge_and_an_assessor_opens_whole_and_scores_the_same(project, release, stored):
    reports = (json.loads(path.read_text()) for path in release.glob("store/runs/*/report.json"))
    [released] = (report for report in reports if report["label"] == "assessed")
    assert holds(project.cli("runs", "show", "assessed", "--json").json, released)
    models = ("--judge-cmd", "python3 ../model.py", "--assessor-cmd", "python3 ../model.py")
    again = project.cli("rescore", "assessed", *models, "--json").json
    for name in (*SCORES, "perView", "precisionRange", "assessedPrecision", "adjustedPrecision"):
        assert holds(again[name], released[name]), name
    assert project.cli("compare", released["runId"], again["runId"], "--json").json["recallDelta"] == 0


@from_50bc189
def test_its_split_still_withholds_its_plants_and_is_made_again(project, release, stored):
    held_out = json.loads((release / "holdout.json").read_text())
    withheld = project.cli("misses", stored[0], "--json").json["withheld"]
    assert withheld >= sum(len(case["plants"]) for case in held_out["cases"]) > 0
    project.cli("split", "../suite.json", "--tune", "../tune.json", "--holdout", "../holdout.json")
    for name in ("tune.json", "holdout.json"):
        made, released = (json.loads((folder / name).read_text()) for folder in (project.home, release))
        assert holds(made["cases"], released["cases"])
