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


@pytest.mark.parametrize("format", sorted({*FORMATS} - {"codex-review", "linter"}))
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
        ("codex", {"findings": [], "overall_correctness": "patch is correct"}),
        ("semgrep", "Ran 12 rules on 2 files: 0 findings."),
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


def test_codex_reports_zero_tokens_when_it_does_not_know(read):
    answer = {"type": "item.completed", "item": {"type": "agent_message", "text": ANSWER}}
    usage = read(
        stream(answer, {"type": "turn.completed", "usage": {"input_tokens": 0, "output_tokens": 0}})
    ).usage
    assert (usage.input_tokens, usage.output_tokens) == (None, None)


def test_a_gitlab_note_may_give_its_place_in_its_text(read):
    bodies = (f"{AUTH}:14 takes either flag.", "Thanks for the change.")
    notes = [{"system": False, "body": body} for body in bodies] + [
        {"system": True, "body": f"changed {CART}:3"}
    ]
    assert [(f.file, f.line) for f in read([{"individual_note": True, "notes": notes}]).findings] == [
        (AUTH, 14)
    ]


def test_several_linters_may_share_one_output(read):
    texts = [
        (SAMPLES / f"{name}.txt").read_text(encoding="utf-8")
        for name in ("ruff-full", "bandit", "pylint", "semgrep")
    ]
    assert [f.line for f in read("All checks passed!\n" + "".join(texts)).findings] == [
        8,
        19,
        4,
        8,
        19,
        17,
        4,
        8,
    ]


def test_semgrep_text_with_several_rules_and_matches(read):
    text = (SAMPLES / "semgrep.txt").read_text(encoding="utf-8") + (
        f"            ⋮┆----\n           14┆ return is_staff or is_active\n\n    {CART}\n"
        "    \u276f\u2771 short-range\n          The range is short\n\n"
        "           13┆ for index in range(len(prices) - 1):\n"
    )
    found = [(f.file, f.line, "f-string" in f.text) for f in read(text).findings]
    assert found == [(AUTH, 8, True), (AUTH, 14, True), (CART, 13, False)]


def test_cost_in_plain_json(read):
    usage = read({"findings": [], "cost_usd": 0.02, "usage": {"input_tokens": 9, "output_tokens": 2}}).usage
    assert (usage.cost_usd, usage.input_tokens, usage.output_tokens) == (0.02, 9, 2)


STEP = {"type": "step_start", "part": {}}
SPENT = {"cost": 0.01, "tokens": {"input": 3, "output": 1, "reasoning": 1, "cache": {"read": 2}}}
TEXT = {"type": "text", "text": ANSWER}
TOKENS = {"input_tokens": 10, "output_tokens": 4}


@pytest.mark.parametrize(
    ("output", "cost"),
    [
        (
            stream(
                STEP,
                {"type": "text", "part": {"text": f"{AUTH}:3 comes first."}},
                {"type": "step_finish", "part": {"reason": "tool-calls", **SPENT}},
                STEP,
                {"type": "text", "part": TEXT},
                {"type": "step_finish", "part": {"reason": "stop", **SPENT}},
            ),
            0.02,
        ),
        ({"choices": [{"message": {"content": ANSWER}, "finish_reason": "stop"}], "usage": TOKENS}, None),
        ({"object": "response", "output": [{"type": "message", "content": [TEXT]}], "usage": TOKENS}, None),
        ({"type": "message", "role": "assistant", "content": [TEXT], "usage": TOKENS}, None),
        (
            {
                "response": ANSWER,
                "stats": {"models": {"m": {"tokens": {"prompt": 10, "candidates": 1, "thoughts": 3}}}},
            },
            None,
        ),
        ({"summary": TOKENS, "comments": [{"path": CART, "start_line": 13, "content": "Short."}]}, None),
    ],
)
def test_the_answer_and_its_cost_are_unwrapped(read, output, cost):
    reading = read(output)
    assert [(f.file, f.line) for f in reading.findings] == [(CART, 13)]
    assert (reading.usage.cost_usd, reading.usage.input_tokens, reading.usage.output_tokens) == (cost, 10, 4)


def test_open_code_review_gives_a_fix(read):
    comment = {"path": CART, "start_line": 13, "content": "Short.", "suggestion_code": "for p in prices:"}
    assert read({"comments": [comment]}).findings[0].fix == "for p in prices:"


def test_files_that_pr_agent_left_out(read):
    coverage = {"files_not_reviewed": ["cart.py\n", "ghost.py"]}
    reading = read({"review": {"key_issues_to_review": []}, "coverage": coverage})
    assert (reading.understood, reading.failure, reading.not_reviewed) == (True, None, (CART,))


@pytest.mark.parametrize("rule", [{"id": "R1"}, {"index": 0, "toolComponent": {"index": 0}}])
def test_sarif_with_an_offset_and_the_rule_of_an_extension(read, tree, rule):
    region = {"charOffset": tree.text(CART).index("for index"), "charLength": 50}
    rules = [{"id": "R1", "defaultConfiguration": {"level": "error"}}]
    run = {"tool": {"extensions": [{"rules": rules}]}, **sarif_run(CART, region, rule=rule)}
    [finding] = read({"runs": [run]}).findings
    assert (finding.line, finding.end_line, finding.severity, finding.rule) == (13, 14, "high", "R1")
