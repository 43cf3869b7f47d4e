"""Damaged caches, huge files and slips of the hand give no wrong verdict, and cost no more than they must."""

import os
import tracemalloc

import pytest

from calibrate.errors import CalibrationError
from calibrate.schema.documents import read_bytes
from calibrate.scoring import similarity
from calibrate.settings.values import valid_label
from calibrate.store.result_cache import open_cache_file
from tests.made import finding, plant, report_of, review
from tests.project import PLANTS, fix_for


@pytest.mark.parametrize("start", [0, 4096, 9000])
def test_a_damaged_cache_is_begun_anew(tmp_path, start):
    path = tmp_path / "history.sqlite"
    with open_cache_file(path) as cache:
        cache.write([(b"%d" % n, b"x" * 100) for n in range(500)])
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"?" * (len(data) - start))
    with open_cache_file(path) as cache:
        assert cache.read(b"7") is None
        cache.write([(b"7", b"new")])
    with open_cache_file(path) as cache:
        assert cache.read(b"7") == b"new"


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (path := tmp_path / "huge.json").touch()
    os.truncate(path, 200 << 20)
    tracemalloc.start()
    with pytest.raises(CalibrationError, match="over the limit of 100 MB"):
        read_bytes(path, "suite", 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20


def test_a_run_is_not_compared_with_itself_and_a_pasted_label_is_the_typed_one(shop):
    assert shop.run([], "--label", "new\N{NO-BREAK SPACE}prompt").json["label"] == "new prompt"
    result = shop.cli("compare", "new\N{NARROW NO-BREAK SPACE}prompt", "latest", "--json")
    assert result.refused("usage", "given twice")


@pytest.mark.parametrize("label", ["\U0001f469\u200d\U0001f52c lab", "\u0645\u06cc\u200c\u0631\u0648\u062f"])
def test_a_label_may_hold_joiners(label):
    assert valid_label(label) == label


def test_a_rescore_keeps_what_the_run_warned_of_but_not_of_another_judge(shop):
    run = shop.run([fix_for(PLANTS[0])], "--max-cost", 5, "--scorer", "string").json
    assert shop.cli("rescore", "latest", "--json").json["warnings"] == run["warnings"]
    said = " ".join(shop.cli("rescore", "latest", "--judge", "offline", "--json").json["warnings"])
    assert "--max-cost had no effect" in said and "--scorer string" not in said


def test_a_failed_review_that_spent_the_limit_is_not_tried_again(shop):
    calls = shop.home / "calls"
    reviewer = shop.script(f"""
        open({str(calls)!r}, "a").write("x")
        print(json.dumps(dict(type="result", is_error=True, result="Overloaded", total_cost_usd=5)))
    """)
    assert shop.run(reviewer, "--repeats", 2, "--max-cost", 1).refused("cost-limit")
    assert calls.read_text() == "x"


def test_grouping_findings_takes_a_bounded_number_of_comparisons_for_each(monkeypatch):
    found = report_of([review([plant(10)], [finding(50, f"remark{n}") for n in range(500)])]).findings
    compared = []
    monkeypatch.setattr(similarity, "is_same_remark", lambda *pair: compared.append(pair))
    assert len(similarity.grouped(found * 2)) == 500 and len(compared) <= 500 * similarity.MOST_AT_A_LINE
