"""What every format says beside a plant."""

import pytest

from calibrate.analysis.compare import compare
from calibrate.render.compare import comparison_lines
from calibrate.render.formats import RENDERERS
from calibrate.render.scorecard import scorecard
from calibrate.schema.report import Report
from tests.made import finding, plant, report_of, review


def shown(result, kind):
    if kind != "terminal":
        return RENDERERS[kind](result)
    return "\n".join(
        line.plain for line in (scorecard if isinstance(result, Report) else comparison_lines)(result)
    )


@pytest.mark.parametrize("kind", ["terminal", "markdown", "html"])
@pytest.mark.parametrize("noted", [False, True])
def test_a_file_left_out_and_a_fix_in_the_diff(kind, noted):
    plants = [plant(10), plant(20), plant(30, file="b.py", fix_in_diff=noted)]
    found = [finding(p.line, **{p.id: True}) for p in plants]
    old = report_of([review(plants, found)])
    new = report_of([review(plants, found[:1], not_reviewed=("a.py",) if noted else ())])
    for result in (new, compare(old, new, 0.1, False)):
        text = shown(result, kind)
        assert text.count("The reviewer said that it left this file out.") == noted
        assert text.count("Its correct text is among the removed lines of the diff.") == noted
        assert ("correct text of 1 plant" in text) == noted


@pytest.mark.parametrize("kind", ["terminal", "markdown", "html"])
def test_the_old_runs_warnings_do_not_crowd_out_the_new_runs(kind):
    old, new = (report_of([review([plant(10)])], map(str, said)) for said in (range(1, 41), [0]))
    assert "New run: 0" in shown(compare(old, new, 0.1, False), kind)
