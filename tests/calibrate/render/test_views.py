"""How past bugs, and suites of them, are told."""

import json

import pytest

from calibrate.render.html import html
from calibrate.render.markdown import markdown
from calibrate.render.plan import plan_sentences
from calibrate.render.scorecard import scorecard
from calibrate.schema.suite import Case, Suite
from mutants.plant import Edit
from tests.made import plant, report_of, review
from tests.project import AFTER, PLANTS, fix_for


def terminal(report):
    return "\n".join(line.plain for line in scorecard(report))


@pytest.mark.parametrize("render", [terminal, markdown, html])
def test_every_format_shows_the_view_and_each_hunk_as_fix_and_bug(render):
    long_fix = "\n".join(f"mended{number}()" for number in range(30))
    other = Edit(file="b.py", line=7, original=long_fix, mutated="broken()")
    shown = render(report_of([review([plant(1, source="history", also=(other,))], view="snapshot")]))
    assert all(part in shown for part in ("snapshot", "b.py:7", "- mended0()", "+ broken()", "the later fix"))
    assert "+ planted" not in shown and "throwaway" not in shown
    assert "later fix" not in render(report_of([review([plant(1)])]))


@pytest.mark.parametrize(("reviews", "too_few"), [(10, True), (60, False)])
def test_a_plan_says_what_to_do_only_when_it_is_too_small(reviews, too_few):
    case = Case(commit="a" * 7, view="snapshot", plants=[plant(n, source="history") for n in (1, 2, 3, 4)])
    size, by_view, drop, *advice = plan_sentences(Suite(cases=[case] * reviews))
    assert (size, by_view) == (f"{4 * reviews} past bugs in {reviews} reviews", f"snapshot view: {size}")
    assert "could detect a drop in recall of about" in drop
    assert ["--since" in each for each in advice] == [True] * too_few


def test_a_suite_of_past_bugs_from_plan_to_report(project):
    buggy = AFTER.replace("age >= 18", "age > 18")
    project.commit({"shop.py": buggy.replace("return False", "return 0")})
    project.commit({"shop.py": buggy}, "Return a boolean")
    project.commit(
        {"shop.py": AFTER, "tests/test_shop.py": "def test_age():\n    pass\n"}, "Fix the boundary"
    )
    planned = project.cli("plan", "--source", "history", "--view", "snapshot", "--json")
    assert planned.json["schemaVersion"] == 3 and "snapshot view: 1 past bug in 1 review" in planned.err
    args = ([fix_for(PLANTS[0])], "--suite", project.outside(planned.json))
    assert "prove almost none" in project.run(*args, "--dry-run", plants=None).err
    assert "prove almost none" not in project.run(*args, "--dry-run", "--scorer", "string", plants=None).err
    ran = project.run(*args, plants=None)
    assert ran.err.index("prove almost none") < ran.err.index("Reviewing")
    assert (ran.json["reviews"][0]["view"], ran.json["perView"]["snapshot"]["recall"]) == ("snapshot", 1)
    [stored] = project.root.glob(".git/review-calibration/runs/*/plan.json")
    assert json.loads(stored.read_text())["schemaVersion"] == 3
