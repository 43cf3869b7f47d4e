"""Whether a message reads as a fix, and which part of it is quoted."""

import pytest

from calibrate.history.commit_message import gist, reads_as_fix


@pytest.mark.parametrize(
    ("message", "alone", "witnessed"),
    [
        ("Fix the total", True, True),
        ("fix: add a newline after the header", True, True),
        ("Add missing check\n\nIt was wrong for tabs.", True, True),
        ("Allow tabs\n\nThis was a regression.", True, True),
        ("Strip the prefix of a fixture", False, True),
        ("Sort rows\n\n* fix tests\n* auto fixes from hooks", False, True),
        ("Allow tabs\n\nFixes #12", False, False),
        ("Fix #12: Allow tabs", False, False),
        ("Fix #12, fix #13: Support tabs", False, False),
        ("Fix #12: Count tabs once", True, True),
        ("fix(parser): support tabs", False, False),
        ("cli: add a flag", False, False),
        ("Fix: better error message for tabs", False, False),
        ("Rows are now sorted", False, False),
        ("Speed up sorting, and avoid a copy", False, False),
        ("refactor: don't copy", False, False),
    ],
)
def test_a_witness_makes_up_for_a_neutral_message_but_not_for_a_feature(message, alone, witnessed):
    subject = message.split("\n")[0]
    assert [reads_as_fix(subject, message, witnessed=each) for each in (False, True)] == [alone, witnessed]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("fix(io)!: keep tabs, closes #12 (#13)\n\nSigned-off-by: A B <a@b.example>", "keep tabs"),
        (
            "Keep tabs\n\nFixes https://b.example/1\n\nThey were lost\non saving.",
            "Keep tabs. They were lost on saving",
        ),
        ("Keep tabs (#3)\n\n* Keep tabs in all files\n\n```\nsave(a, b, c, d)\n```", "Keep tabs"),
        ("Fix #3104 (#3105)", ""),
    ],
)
def test_only_the_useful_part_of_a_message_is_quoted(message, expected):
    assert gist(message.split("\n")[0], message) == expected


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("fix(router): match the empty path", True),
        ("parser: fix a panic", True),
        ("feat(router)!: fix the order of routes", False),
        ("fix(types): export Options", False),
        ("ci: fix the cache", False),
        ("[New] [Fix] stringify symbols", False),
        ("Fix build warnings", False),
    ],
)
def test_a_commits_label_says_what_it_is(subject, expected):
    assert reads_as_fix(subject, subject, witnessed=False) == expected


def test_what_is_left_of_an_issues_number_is_not_quoted():
    assert gist("Fix #248 - 8", "Fix #248 - 8") == ""


@pytest.mark.parametrize(
    "subject", ["Fix staticcheck errors", "fixed `go vet` warnings.", "ui: fix eslint issues"]
)
def test_only_a_test_can_make_a_bug_of_a_linters_complaint(subject):
    message = f"{subject}\n\nFixed these:\n\na.go:7: the value is wrong"
    assert [reads_as_fix(subject, message, witnessed=each) for each in (False, True)] == [False, True]
