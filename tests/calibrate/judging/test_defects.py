"""What the judge is told of a bug with several hunks."""

import pytest

from calibrate.judging.controls import check_scorer
from calibrate.judging.defects import defect_of
from calibrate.schema.finding import Finding
from calibrate.schema.review import Place
from judges.offline import offline_judge
from judges.prompt import question
from judges.reference import echo_claim, oracle_claim
from judges.verdict import Claim, Defect
from mutants.plant import Edit
from tests.made import plant

ALSO = (
    Edit(file="a.py", line=32, original="c + d", mutated="c - d", function_lines=(31, 40)),
    Edit(file="b.py", line=2, original="e and f", mutated="e or f", function_lines=(1, 5)),
)
BUG = plant(
    2, source="history", also=ALSO, context="   2 | a <= b\n...\n  32 | c - d\n...\n   2 | e or f"
).model_copy(
    update={
        "places": (
            Place(file="a.py", start=2, end=2, function_lines=(1, 30)),
            *(Place(file=e.file, start=e.line, end=e.line, function_lines=e.function_lines) for e in ALSO),
        )
    }
)


@pytest.mark.parametrize(
    ("file", "line", "code"), [("a.py", 30, "a <= b"), ("a.py", 31, "c - d"), ("b.py", 5, "e or f")]
)
def test_a_finding_is_judged_against_the_hunk_of_its_function_beside_the_others(file, line, code):
    defect = defect_of(BUG, Finding(file=file, line=line, text=""))
    assert (defect.file, defect.mutated) == (file, code)
    assert [row for row in defect.context.split("\n") if "|" in row] == [f"{defect.line:4} | {code}"]
    prompt = question(defect, Claim("Wrong.")).user
    assert all(edit.original in prompt for edit in BUG.edits)
    assert [offline_judge(defect, claim(defect)).match for claim in (echo_claim, oracle_claim)] == [
        False,
        True,
    ]


def test_a_plant_of_one_hunk_is_shown_as_it_is():
    lone = plant(2, context="   2 | a <= b")
    assert defect_of(lone) == Defect("a.py", 2, "a < b", "a <= b", "A slip.", "   2 | a <= b")


def test_the_controls_hold_when_bugs_share_a_function():
    beside = plant(3, function_lines=(1, 30), source="history", original="x or 0", mutated="x")
    assert [control.accepted for control in check_scorer([[BUG, beside]])] == [0, 2]
