import json

import pytest

from calibrate.findings import FORMATS
from tests.project import FIXTURES

SAMPLES = FIXTURES / "reviewer-output"
CART, AUTH = "src/shop/cart.py", "src/shop/auth.py"
NAMED = [
    (path.name, "sarif" if path.suffix == ".sarif" else "rdjson" if "rdjson" in path.name else format)
    for path in sorted(SAMPLES.glob("*.*"))
    for format in FORMATS
    if path.name.startswith(format) or (format, path.suffix) in (("sarif", ".sarif"), ("rdjson", ".rdjsonl"))
]


def stream(*events):
    return "\n".join(map(json.dumps, events))


@pytest.mark.parametrize(("name", "format"), sorted(set(NAMED)))
def test_forcing_the_right_format_changes_nothing(read, name, format):
    text = (SAMPLES / name).read_text(encoding="utf-8").replace("/REPO", str(SAMPLES / "project"))
    forced, detected = read(text, format), read(text)
    assert (forced.findings, forced.failure) == (detected.findings, detected.failure)


@pytest.mark.parametrize("format", FORMATS)
def test_a_forced_format_that_does_not_fit_fails(read, format):
    assert "--format" in read("hello", format).failure
    if format != "json":
        assert read([{"file": CART, "line": 13, "message": "Wrong."}], format).failure


@pytest.mark.parametrize(
    ("format", "output"),
    [
        ("ruff", "[]"),
        ("ruff", "All checks passed!"),
        ("mypy", ""),
        ("mypy", "Success: no issues found in 2 source files"),
        ("gitlab", "[]"),
        ("rdjson", {"diagnostics": []}),
        ("rdjson", {"source": {"name": "lint"}}),
        ("sarif", {"runs": [{"results": []}], "version": "2.1.0"}),
        ("checkstyle", "<checkstyle version='8'><file name='x'/></checkstyle>"),
        ("codex", "I did not find any bugs in this change."),
        ("codex", "The change renames a helper and keeps its behaviour. I did not identify any regressions."),
        ("adversarial-review", {"verdict": "approve", "findings": []}),
        ("pr-agent", {"review": {"key_issues_to_review": [], "security_concerns": "No\n"}}),
        ("semgrep", {"errors": [], "results": []}),
    ],
)
def test_a_clean_review_fits_its_format(read, format, output):
    for reading in (read(output, format), read(output)):
        assert (reading.findings, reading.failure) == ((), None)


def sarif_run(uri, region, **more):
    location = {"physicalLocation": {"region": region, "artifactLocation": {"uri": uri}}}
    return {"results": [{"locations": [location], "message": {"text": "Wrong."}, **more}]}


SPAN = {"start": {"line": 13, "column": 1}, "end": {"line": 15, "column": 1}}
WINDOWS = CART.replace("/", "\\")
ANSWER = f"- [P1] No retry when the rate limit is exceeded \u2014 {CART}:13-14\n  Error: 429 is swallowed."
RANGE = [(CART, 13, 14, "high")]
CLAUDE = {"result": ANSWER, "is_error": False, "type": "result"}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"severity": "ERROR", "message": "x", "location": {"range": SPAN, "path": WINDOWS}}, RANGE),
        (
            [
                {
                    "description": "x",
                    "severity": "major",
                    "location": {"path": CART, "lines": {"begin": 13, "end": 14}},
                }
            ],
            RANGE,
        ),
        (f"::error endLine=14,title=a%2Cb,line=13,file={WINDOWS}::rate limit exceeded%0Amore", RANGE),
        (f".\\{WINDOWS}:13-14: error: quota exceeded is not handled", RANGE),
        (
            "<checkstyle><file name='cart.py'><error severity='error' message='&gt;' line='13'/></file></checkstyle>",
            [(CART, 13, None, "high")],
        ),
        (ANSWER, RANGE),
        ([{"type": "system", "subtype": "init"}, CLAUDE], RANGE),
        (stream({"type": "user", "message": {"content": f"{AUTH}:3: x"}}, CLAUDE), RANGE),
        ({"stats": {}, "response": ANSWER, "error": None}, RANGE),
        (
            stream(
                {"type": "init", "session_id": "s"},
                {"type": "message", "role": "user", "content": f"{AUTH}:3: x"},
                {"type": "message", "role": "assistant", "content": ANSWER[:60]},
                {"type": "error", "message": "slow"},
                {"type": "message", "role": "assistant", "content": ANSWER[60:]},
                {"type": "result", "status": "success"},
            ),
            RANGE,
        ),
        (
            stream(
                {"type": "error", "message": "Reconnecting"},
                {"type": "item.completed", "item": {"type": "agent_message", "text": f"Reading {AUTH}:3"}},
                {"type": "item.completed", "item": {"type": "agent_message", "text": ANSWER}},
                {"type": "turn.completed"},
            ),
            RANGE,
        ),
        (
            {
                "runs": [
                    sarif_run(CART, {"startLine": 13, "endLine": 15, "endColumn": 1}, level="error"),
                    sarif_run(AUTH, {"startLine": 3}, baselineState="absent"),
                    sarif_run(AUTH, None, suppressions=[{"status": "rejected"}]),
                    {"results": [{"message": {"text": "Nowhere."}}]},
                ],
                "version": "2.1.0",
            },
            [*RANGE, (AUTH, 0, None, "medium"), (None, None, None, "medium")],
        ),
        (
            {
                "event": "COMMENT",
                "body": "Two things.",
                "comments": [
                    {"path": CART, "body": "x", "position": 4},
                    {"path": CART, "body": "x", "line": 1, "subject_type": "file"},
                    {"path": CART, "body": "x", "line": 9, "side": "LEFT"},
                    {"path": CART, "body": "x", "line": 14, "start_line": 2, "start_side": "LEFT"},
                ],
            },
            [*[(CART, 0, None, None)] * 3, (CART, 14, None, None)],
        ),
        (
            f"::notice::start\n::error file={CART},line=13,endLine=14::x\n::warning::No tests.",
            [*RANGE, (None, None, None, "medium")],
        ),
        ("::warning::No tests.", [(None, None, None, "medium")]),
        ([{"quote": "+    return is_staff or is_active", "note": "Wrong."}], [(AUTH, 14, None, None)]),
        ([{"file": "cart.py", "message": "`range(len(prices) - 1)` is short."}], [(CART, 13, None, None)]),
        ([{"file": AUTH, "message": "`range(len(prices) - 1)` is short."}], [(AUTH, 0, None, None)]),
        ([{"snippet": "return", "message": "Wrong."}], [(None, None, None, None)]),
        (
            "QUOTE: for index in range(len(prices) - 1):\n  total += prices[index]\nSEVERITY: high\nNOTE: x",
            RANGE,
        ),
        (
            {"review": {"key_issues_to_review": [], "security_concerns": "SQL injection."}},
            [(None, None, None, None)],
        ),
    ],
)
def test_place_range_and_severity(read, output, expected):
    reading = read(output)
    assert reading.failure is None
    assert [(f.file, f.line, f.end_line, f.severity) for f in reading.findings] == expected


def test_an_error_command_alone_is_a_failure(read):
    assert "bad key" in read("::error::bad key").failure


def test_cost_in_plain_json(read):
    usage = read({"findings": [], "cost_usd": 0.02, "usage": {"input_tokens": 9, "output_tokens": 2}}).usage
    assert (usage.cost_usd, usage.input_tokens, usage.output_tokens) == (0.02, 9, 2)
