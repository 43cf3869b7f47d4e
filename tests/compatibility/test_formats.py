"""A file of every stored format that was released."""

import json
import shutil

import pytest

from calibrate.analysis.held_out import held_out_in
from calibrate.errors import CalibrationError
from calibrate.findings.files import FileIndex
from calibrate.reviewers.adapter import Output
from calibrate.reviewers.reading import OutputReader
from calibrate.schema.comparison import Comparison
from calibrate.schema.decision import Decision
from calibrate.schema.hosted import PullRecord
from calibrate.schema.judge_check import JudgeCheck
from calibrate.schema.loader import load_versioned
from calibrate.schema.ranking import Ranking
from calibrate.schema.report import Report
from calibrate.schema.stored import RecordState, RunPlan, StoredOutput, StoredReview
from calibrate.schema.suite import Suite
from calibrate.schema.tuning import StoredSplit
from calibrate.settings.options import ReadingOptions
from tests.project import FIXTURES

V1, V2 = FIXTURES / "formats/v1", FIXTURES / "formats/v2"


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def opens_whole(kind, path):
    """But for the version, which is today's once it is open, and for views that it did not name."""

    def kept(fields):
        return {k: v for k, v in fields.items() if k != "schemaVersion" and (k, v) != ("view", None)}

    old = json.loads(path.read_text(), object_hook=kept)
    return holds(load_versioned(kind, path, path.stem).model_dump(mode="json"), old)


@pytest.mark.parametrize(("name", "kind"), [("suite", Suite), ("plan", RunPlan)])
def test_version_2_opens_whole_and_a_later_one_is_refused(tmp_path, name, kind):
    document = json.loads((V2 / f"{name}.json").read_text())
    assert document["schemaVersion"] == 2
    assert opens_whole(kind, V2 / f"{name}.json")
    (tmp_path / "later.json").write_text(json.dumps({**document, "schemaVersion": 4}))
    with pytest.raises(CalibrationError, match=r"version 4, and this release reads up to 3\. Upgrade"):
        load_versioned(kind, tmp_path / "later.json", name)


@pytest.mark.parametrize(
    "path", [*sorted(FIXTURES.glob("releases/*/store/runs/*/plan.json")), V2 / "plan.json"]
)
def test_a_stored_suite_keeps_its_fingerprint(path):
    plan = load_versioned(RunPlan, path, "plan")
    assert plan.suite.fingerprint == plan.setting.suite


def test_a_suite_is_written_in_the_current_version_whatever_it_was_read_from():
    old, new = (load_versioned(Suite, version / "suite.json", "suite") for version in (V1, V2))
    plan = load_versioned(RunPlan, V1 / "plan.json", "plan")
    made = (old, new, Suite(cases=old.cases), plan, plan.suite)
    assert [each.model_dump()["schemaVersion"] for each in made] == [3] * 5
    with pytest.raises(CalibrationError, match="is a suite, not a report"):
        load_versioned(Report, V2 / "suite.json", "report")


def test_past_bugs_of_version_1_have_a_view_in_a_suite_and_none_in_a_report():
    release = FIXTURES / "releases/8b9565d"
    cases = load_versioned(Suite, release / "suite.json", "suite").cases
    assert [case.view for case in cases[-3:]] == [None, "function", "introducing"]
    report = load_versioned(Report, release / "report.json", "report")
    assert (report.per_view, {review.view for review in report.reviews}) == ({}, {None})


def test_files_of_version_1_still_open_whole(project):
    kinds = {
        "report": Report,
        "suite": Suite,
        "comparison": Comparison,
        "plan": RunPlan,
        "review": StoredReview,
    }
    for name, kind in {
        **kinds,
        "decision": Decision,
        "judge-check": JudgeCheck,
    }.items():
        assert opens_whole(kind, V1 / f"{name}.json"), name
    assert project.cli("rescore", V1 / "report.json", "--json").json["recall"] == 0.5

    (project.root / ".git/review-calibration").mkdir(exist_ok=True)
    shutil.copy(V1 / "in-flight.json", project.root / ".git/review-calibration")
    project.write({"a.py": "planted\n"})
    assert project.cli("recover").code == 0 and (project.root / "a.py").read_text() == "original\n"


@pytest.mark.parametrize("version", ["two", 0, None, [1]])
def test_a_version_that_no_release_wrote_is_not_told_to_upgrade(tmp_path, version):
    (tmp_path / "suite.json").write_text(json.dumps({"schemaVersion": version, "cases": []}))
    with pytest.raises(CalibrationError, match=r"restore the file|has no `schemaVersion`"):
        load_versioned(Suite, tmp_path / "suite.json", "suite")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("holdout", Suite),
        ("rules-suite", Suite),
        ("split", StoredSplit),
        ("ranking", Ranking),
        ("pooled", Report),
        ("pull", PullRecord),
        ("output", StoredOutput),
        ("record-state", RecordState),
    ],
)
def test_later_kinds_of_file_open_whole(name, kind):
    assert opens_whole(kind, V2 / f"{name}.json")


def test_a_stored_split_still_knows_its_plants_and_a_bots_output_its_findings(tmp_path):
    split = load_versioned(StoredSplit, V2 / "split.json", "split")
    report = load_versioned(Report, FIXTURES / "releases/8b9565d/report.json", "report")
    cases = load_versioned(Suite, V2 / "holdout.json", "suite").cases
    held = {(case.commit, plant.id) for case in cases for plant in case.plants}
    assert held <= held_out_in(report, [split]) < {(plant.commit, plant.id) for plant in report.plants}

    text = load_versioned(StoredOutput, V2 / "output.json", "output").text
    reading = OutputReader(ReadingOptions()).read(Output(text.encode()), FileIndex(tmp_path, [], ["a.py"]))
    assert [(each.file, each.line) for each in reading.findings] == [("a.py", 7)]
