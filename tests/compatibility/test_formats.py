"""A file of every stored format that was released."""

import json
import shutil

import pytest

from calibrate.records.comparison import Comparison
from calibrate.records.decision import Decision
from calibrate.records.documents import load_versioned
from calibrate.records.judge_check import JudgeCheck
from calibrate.records.report import Report
from calibrate.records.stored import RunPlan, StoredReview, StoredVerdict
from calibrate.records.suite import Suite
from tests.project import FIXTURES


@pytest.mark.parametrize("version", sorted((FIXTURES / "formats").glob("v*")), ids=lambda path: path.name)
def test_files_of_every_released_format_still_open_whole(project, version):

    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old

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
        "verdict": StoredVerdict,
        "judge-check": JudgeCheck,
    }.items():
        path = version / f"{name}.json"
        assert holds(
            load_versioned(kind, path, name).model_dump(mode="json"), json.loads(path.read_text())
        ), name
    assert project.cli("rescore", version / "report.json", "--json").json["recall"] == 0.5

    (project.root / ".git/review-calibration").mkdir(exist_ok=True)
    shutil.copy(version / "in-flight.json", project.root / ".git/review-calibration")
    project.write({"a.py": "planted\n"})
    assert project.cli("recover").code == 0 and (project.root / "a.py").read_text() == "original\n"
