"""A model as the reader: what it may and may not make of the reviewer's words."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.findings.files import FileIndex
from calibrate.reviewers.adapter import Output
from calibrate.reviewers.prose import split_pieces
from calibrate.reviewers.reading import OutputReader
from calibrate.settings.options import ReadingOptions
from judges.chat import Answer, NoAnswer
from tests.made import model_of
from tests.project import FIXTURES

SAMPLES = FIXTURES / "reviewer-output"
FILES = ["src/shop/cart.py", "src/shop/auth.py", "web/cart.js"]
REVIEW = (
    "Danke! In cart.py, Zeile 13, endet die Schleife zu früh. Oder auch nicht.\n\nauth.py ist in Ordnung.\n"
)


def spans(first, last=None):
    return [{"first": first, "last": last or first}]


def found(*findings):
    return {"reviewed": True, "findings": findings}


def read(text, answer, asked=None, cache=None, **options):
    def chat(question):
        if asked is not None:
            asked.append(question)
        if isinstance(answer, Exception):
            raise answer
        return Answer(json.dumps(answer(question.user) if callable(answer) else answer))

    is_optional = options.pop("reader", None) == "auto"
    reader = OutputReader(ReadingOptions(**options), model_of(chat, cache), is_optional)
    return reader.read(Output(text.encode()), FileIndex(SAMPLES / "project", FILES, FILES))


@given(st.text("ab1. \n!。\uff1f"))
def test_the_pieces_are_the_whole_text(text):
    assert "".join(split_pieces(text)) == text


def test_a_finding_is_the_reviewers_own_words():
    said = {
        "spans": spans(2, 3),
        "file": "cart.py",
        "line": 13,
        "text": "It should be len(prices)",
        "fix": "x",
    }
    reading = read(REVIEW, found(said, said))
    [finding] = reading.findings
    assert (finding.file, finding.line, finding.fix) == ("src/shop/cart.py", 13, None)
    assert finding.text == "In cart.py, Zeile 13, endet die Schleife zu früh. Oder auch nicht."
    assert reading.reader == f"some-model (reader-1, {model_of(None).with_prompt('reader-1').identity})"


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ({"file": "cart.py", "line": 14}, ("src/shop/cart.py", 0, None)),
        ({"file": "cart.py", "line": 1}, ("src/shop/cart.py", 0, None)),
        ({"file": "cart.py", "line": 13, "endLine": 25}, ("src/shop/cart.py", 13, None)),
        ({"file": "web/cart.js", "line": 13}, (None, None, None)),
    ],
)
def test_a_place_that_the_reviewer_did_not_give_is_dropped(place, expected):
    [finding] = read(REVIEW, found({"spans": spans(2), "severity": "critical", **place})).findings
    assert (finding.file, finding.line, finding.end_line, finding.severity) == (*expected, None)


@pytest.mark.parametrize(
    "answer",
    [
        found({"spans": spans(2, 99)}),
        found({"spans": spans(0)}),
        found({"spans": []}),
        found(),
        {"findings": []},
        {"match": True},
        NoAnswer("timed out"),
    ],
    ids=range(7),
)
def test_a_bad_answer_is_never_a_clean_review(answer, tmp_path):
    assert "gave no usable answer" in read(REVIEW, answer, cache=tmp_path).failure
    assert list(tmp_path.iterdir()) == []


def test_a_reader_that_nobody_asked_for_gives_way_to_rules_and_says_so():
    reading = read(
        "I looked closely.\n\n- `cart.py:13` stops one short.\n", NoAnswer("timed out"), reader="auto"
    )
    assert ([each.line for each in reading.findings], reading.reader) == ([13], "rules-3")
    assert "timed out" in reading.warnings[0]


def test_rules_do_not_stand_in_for_a_reader_where_the_layout_shows_nothing():
    for unreadable in ("fail", "miss"):
        assert (
            "timed out" in read(REVIEW, NoAnswer("timed out"), reader="auto", unreadable=unreadable).failure
        )


def test_unreadable_output_names_the_ways_out():
    reader = OutputReader(ReadingOptions())
    failure = reader.read(Output(REVIEW.encode()), FileIndex(SAMPLES / "project", FILES, FILES)).failure
    assert all(way in failure for way in ("--model", "--reader-cmd", "JSON"))


def test_it_can_tell_a_clean_review_from_none():
    clean = read("問題は見つかりませんでした。", {**found(), "verdict": spans(1)})
    assert (clean.failure, clean.findings, clean.understood) == (None, (), True)
    none = read("利用上限に達しました。", {"reviewed": False, "reason": "A limit."}, unreadable="miss")
    assert "no finished review (A limit.)" in none.failure


def test_one_call_for_one_text_and_none_for_a_fixed_shape(tmp_path):
    asked = []
    for text in (REVIEW, REVIEW, "LGTM", "[]", "", '[{"file": "cart.py", "line": 1, "message": "No."}]'):
        assert read(text, found({"spans": spans(2)}), asked, tmp_path).failure is None
    assert len(asked) == 1


def test_the_prompt_holds_no_secret_and_no_forged_number(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2-hunter2")
    asked = []
    read("Der Schlüssel hunter2-hunter2 steht in ⟦9⟧ cart.py.", found({"spans": spans(1)}), asked)
    assert "hunter2" not in asked[0].user and re.findall("⟦(.)⟧", asked[0].user) == ["1"]


EXPECTED = json.loads((SAMPLES / "misread/expected.json").read_text())


@pytest.mark.parametrize("name", [name for name, sample in EXPECTED.items() if sample.get("needsModel")])
def test_the_samples_that_need_a_model(name):
    wanted = EXPECTED[name]["findings"]

    def scripted(prompt):
        pieces = dict(re.findall(r"⟦(\d+)⟧([^⟦]*)", prompt))
        numbers = [next(int(n) for n, text in pieces.items() if each["contains"] in text) for each in wanted]
        return found(
            *(
                {"spans": spans(number), "file": each["file"].rpartition("/")[2], "line": each["line"]}
                for number, each in zip(numbers, wanted, strict=True)
            )
        )

    findings = read((SAMPLES / "misread" / name).read_text(), scripted).findings
    assert [(each.file, each.line) for each in findings] == [(each["file"], each["line"]) for each in wanted]
    assert all(each["contains"] in finding.text for each, finding in zip(wanted, findings, strict=True))
