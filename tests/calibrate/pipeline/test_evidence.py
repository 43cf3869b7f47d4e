"""Output that is no review is never scored, and output that was misread is never paid for again."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from tests.model_server import ModelServer, verdict
from tests.project import FIXTURES, PLANTS, fix_for

FOREIGN = "In Zeile 7 der Datei shop.py muss es `if age >= 18:` heißen."
INDEX = {"reviewed": True, "findings": [{"spans": [{"first": 1, "last": 1}], "file": "shop.py", "line": 7}]}
BANNER = "Reviewbot 3.1, ready."


@pytest.fixture
def calls(shop):
    return Path(shop.outside("", ".txt"))


def counted(shop, calls, *outputs):
    """A reviewer that prints these in turn, the last for ever."""
    return shop.script(f"""
        with open({str(calls)!r}, "a") as log:
            log.write("x")
            print({outputs!r}[min(log.tell(), {len(outputs)}) - 1].replace("ROOT", os.getcwd()))
    """)


def test_unreadable_output_is_not_measured_unless_asked(shop):
    reviewer = shop.saying(BANNER)
    assert shop.run(reviewer).refused("reviewer-failed", BANNER, "--reader", "--format", "--unreadable miss")
    assert shop.cli("parse", shop.outside(BANNER), "--json").refused("reviewer-failed", BANNER)
    report = shop.run(reviewer, "--unreadable", "miss").json
    assert (report["recall"], report["unreadable"], report["reviews"][0]["output"]) == (
        0,
        "miss",
        "unreadable",
    )
    assert BANNER in report["warnings"][0]


@pytest.mark.parametrize(("floor", "code"), [("0.5", 0), ("0.9", 1)])
def test_among_many_it_is_tried_both_ways_and_not_paid_for_twice(shop, calls, floor, code):
    reviewer = counted(shop, calls, BANNER, json.dumps(list(map(fix_for, PLANTS))))
    result = shop.run(reviewer, "--repeats", "3", "--min-recall", floor)
    assert (result.code, calls.read_text()) == (code, "xxx")
    assert code or (result.json["failedReviews"], result.json["recall"]) == (1, 1)


def test_five_unreadable_reviews_stop_a_run(shop, calls):
    reviewer = counted(shop, calls, *(f"{BANNER} Request {number}." for number in range(9)))
    assert shop.run(reviewer, "--repeats", "9").refused("reviewer-failed", "first 5 reviews")


@pytest.mark.parametrize("again", [("rescore", "latest", "--reread"), ("run", "--resume", "latest")])
def test_a_misreading_costs_no_second_review(shop, calls, again):
    assert shop.run(counted(shop, calls, FOREIGN.replace("`", ""))).refused("reviewer-failed", "--output")
    report = shop.cli(*again, "--reader-cmd", shop.saying(INDEX), "--json").json
    assert (report["locatedRecall"], report["reader"]["name"], calls.read_text()) == (0.5, "command", "x")


def test_reading_again_gives_what_the_checkout_gave(shop, calls):
    said = [
        fix_for(PLANTS[0], file="ROOT/shop.py"),
        {"message": "Should be `amount = price + tax`.", "quote": "amount = price - tax"},
    ]
    first = shop.run(counted(shop, calls, json.dumps(said))).json
    shop.commit({"shop.py": None})
    for _ in range(2):  # The second reads the first one's copy.
        again = shop.cli("rescore", "latest", "--reread", "--json").json
        assert (again["recall"], again["findings"]) == (1, first["findings"])
        assert shop.cli("runs", "prune", "--keep", "1").code == 0
    assert shop.cli("rescore", "latest", "--reread", "--format", "sarif", "--json").refused(
        "reviewer-failed", "sarif"
    )


def test_output_is_kept_without_secrets_and_pruned_with_its_run(shop):
    reviewer = "sh -c 'echo LGTM; echo info: $MY_TOKEN \"\033[31m\" >&2'"
    assert shop.run(reviewer, env={"MY_TOKEN": "hunter2-hunter2"}).code == 2
    [kept] = shop.root.glob(".git/review-calibration/runs/*/output-*")
    assert b"hunter2" not in gzip.decompress(kept.read_bytes())
    shown = shop.cli("runs", "show", "--output").out
    assert "LGTM" in shown and "info: [redacted]" in shown and "\033" not in shown
    assert shop.cli("runs", "show", "--review", "0").out == "LGTM\n"
    assert shop.cli("runs", "show", "--review", "1", "--json").refused("bad-input", "count from 0")
    kept.write_bytes(kept.read_bytes()[:30])
    assert shop.cli("rescore", "latest", "--reread", "--json").refused("bad-input", "damaged")
    assert shop.cli("runs", "prune", "--keep", "0").code == 0 and not kept.parent.exists()


def test_a_run_that_kept_no_output_cannot_be_read_again(shop):
    shutil.copy(FIXTURES / "formats/v1/report.json", shop.home)
    assert shop.cli("rescore", "../report.json", "--reread", "--json").refused("bad-input", "drop --reread")


def test_an_api_judge_reads_prose_and_its_reader_never_sees_the_plants(shop):
    def model(request):
        if "BEGIN OUTPUT" in request.prompt:
            return json.dumps(INDEX)
        defect, _, finding = request.prompt.partition("BEGIN FINDING")
        return verdict(any(fix in defect and fix in finding for fix in (">= 18", "+ tax")))

    with ModelServer(model) as server:
        reports = [
            shop.run(shop.saying(FOREIGN), "--judge", "openai:m", *more, env=server.env("openai"))
            for more in ([], [], ["--reader", "rules", "--unreadable", "miss"])
        ]
    [asked] = [json.dumps(each.body) for each in server.requests if "BEGIN OUTPUT" in each.prompt]
    assert "age > 18" not in asked and "price" not in asked
    assert [each.json["reviews"][0]["reader"] for each in reports] == [
        f"m (reader-1, {reports[0].json['reader']['identity']})",
        f"m (reader-1, {reports[0].json['reader']['identity']})",
        "rules-3",
    ]
    assert (reports[0].json["recall"], reports[0].json["reader"]["version"]) == (0.5, "reader-1")


def test_a_model_reader_needs_a_model(shop):
    assert shop.run([], "--reader", "model").refused("usage", "--reader-cmd")


def test_an_edited_reader_is_asked_again(shop):
    reader, output = shop.outside(INDEX), shop.outside(FOREIGN)
    args = ("parse", output, "--reader-cmd", f"cat {reader}", "--json")
    assert shop.cli(*args).json["findings"][0]["line"] == 7
    Path(reader).write_text('{"reviewed": false}')
    assert shop.cli(*args).refused("reviewer-failed", "no finished review")


def test_a_released_run_of_unreadable_output_is_not_scored_again_unasked(shop):
    report = json.loads((FIXTURES / "formats/v1/report.json").read_text())
    report["findings"] = []
    report["reviews"][0]["warnings"] = ["The reviewer's output holds neither findings nor a clean verdict"]
    args = ("rescore", shop.outside(report), "--json")
    assert shop.cli(*args).refused("reviewer-failed", "could not be read")
    assert shop.cli(*args, "--unreadable", "miss").refused("bad-input", "kept none")
