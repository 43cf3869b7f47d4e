import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.errors import CalibrationError
from calibrate.findings import FORMATS
from calibrate.findings.formats import json_fields as fields
from calibrate.findings.limits import MAX_FINDINGS, MAX_OUTPUT_BYTES

CART, AUTH = "src/shop/cart.py", "src/shop/auth.py"
ONE = {"file": CART, "line": 13, "message": "ALPHA is wrong"}
ONE_JSON = json.dumps([ONE])


def places(reading):
    assert reading.failure is None
    return [(finding.file, finding.line) for finding in reading.findings]


@pytest.mark.parametrize(
    "output",
    [
        ONE,
        [{"path": CART, "lineNumber": "13", "comment": "ALPHA"}],
        [{"filename": CART, "lines": "13-14", "what_is_wrong": "ALPHA is wrong"}],
        [{"file": CART, "lines": [13, 14], "issue": "ALPHA"}],
        [{"file": CART, "line": 13.0, "error": "ALPHA"}],
        [{"location": f"{CART}:13", "title": "ALPHA"}],
        [{"file": f"{CART}:13", "title": "ALPHA"}],
        [{"file": CART, "location": "line 13", "title": "ALPHA"}],
        [{"file": CART, "location": {"line": 13}, "title": "ALPHA"}],
        [f"{CART}:13: ALPHA"],
        {CART: [{"line": 13, "message": "ALPHA"}]},
        {"files": [{"path": CART, "summary": "one bug", "issues": [{"line": 13, "text": "ALPHA"}]}]},
        {"summary": "one bug", "review": {"critical": [ONE], "minor": []}},
        {"summary": "one bug", "observations": [{"path": CART, "start_line": 13, "body": "ALPHA"}]},
        {"errors": [ONE], "success": False},
        {"findings": [ONE], "coverage": [{"file": AUTH, "line": 1, "note": "read it"}]},
        f"[info] start\n{ONE_JSON}\n[info] done",
        f"Findings: {ONE_JSON} [1/1]",
        f'[debug] got {{"findings": [{{"file": "sr\n{ONE_JSON}',
        f"[debug] reply {ONE_JSON}\n{ONE_JSON}",
        f'{{"level": "warn", "error": "retrying"}}\n{ONE_JSON}',
        ONE_JSON.replace("}]", ",},]"),
        ONE_JSON.encode().replace(b"wrong", b"\xff"),
        b"\xff\n" + ONE_JSON.encode(),
        ONE_JSON.replace("wrong", "\\ud800"),
        f"{CART}:13: ALPHA, since the default `[]` is shared",
        f'{CART}:13: ALPHA\n```python\nrow = {{"file": "x", "line": n}}\n```',
        f"{CART}:13: ALPHA\n```python\n[]\n```",
        f"```text\n{CART}:13: ALPHA\n```",
        f"- ALPHA on line 13 of `{CART}`.",
        f"In `{CART}`, the loop on line 13 has ALPHA.",
        f"{CART}, line 13: ALPHA",
        f"{CART}(13,5): error: ALPHA",
        f"**{CART}** (lines 13-14): ALPHA",
        f"[INFO] {CART}:13: ALPHA",
        f"[info] reading {AUTH}:1\n{CART}:13: ALPHA",
        f"- {CART}:13 ALPHA; see {AUTH}:3",
        f"### {CART}:13\n\nOn line 14 the sum is short, and {AUTH}:3 trusts it.\n\n#### Fix\n\nALPHA",
    ],
)
def test_one_finding_however_it_is_written(read, output):
    reading = read(output)
    assert places(reading) == [(CART, 13)]
    assert "ALPHA" in reading.findings[0].text


@pytest.mark.parametrize(
    "layout",
    [
        "{file}:{line}: {text}\n",
        "{text} ({file}:{line})\n",
        "**{text}**\n\n`{file}:{line}`\n\nMore.\n\n",
        "1. {text}\n\nhttps://example.com/o/r/blob/abc/{file}#L{line}\n\n",
        "{text}\n{file}:{line}\n\n",
        "{text}\n\nLocation: {file}:{line}\n\n",
        "{file}:{line}\n\n{text}\n\n",
        "{file}:{line}\n{text}\n",
        "{file}:\n  {line}:5 B006 {text}\n\n",
        "File: {file}\nLine: {line}\nIssue: {text}\n\n",
        "File: {file}\nLine: {line}\nIssue: {text}\n",
        "- **File:** {file}\n- **Line:** {line}\n- **Issue:** {text}\n\n",
        "- file: {file}\n  line: {line}\n  message: {text}\n",
        "### {text}\n\n**Location:** `{file}:{line}`\n\nMore.\n\n",
        "### Title\n**File:** `{file}`\n**Line:** {line}\n\n**Problem:**\n{text}\n\n",
        "### {text}\n\nThe code at `{file}:{line}` is wrong.\n\n",
        "### {line}. Title\n- **Severity:** High\n- **Location:** {file}:{line}\n- **Why:** {text}\n\n",
        "**1. {text}**\n\n`{file}:{line}`\n\n",
        "**1. Title** (`{file}:{line}`)\n\n{text}\n\n",
        "1. **{text}**\n   - Location: {file}:{line}\n   - More\n",
        "1. {file}:{line}\n\n```python\n\n# {text}\n```\n\n",
        "- `{file}`\n  - Line {line}: {text}\n",
        "In `{file}`:\n\n- L{line}: {text}\n\n",
        "| {file}:{line} | {text} |\n",
        "### {text}\n\n**Medium Severity**\n\nWords.\n\n{file}#L{line}\n\n",
        "### {text}\n- **Location**: `{file}:{line}` and `{file}:1`\n- **Impact**: Much\n\n",
        "<details><summary>{file} (1)</summary>\n\n`{line}`: _Minor_\n\n**A long bold title.**\n\n{text}\n</details>\n",
        "<details><summary>{text}</summary>\n\n**It is wrong.**\n\n[{file}:{line}]\n\n</details>\n",
        "  > **{file}:{line}**\n  >\n  > {text}\n\n",
    ],
)
def test_each_finding_keeps_its_own_words(read, layout):
    said = [(CART, 13, "ALPHA"), (CART, 20, "BETA"), (AUTH, 14, "GAMMA")]
    reading = read("".join(layout.format(file=file, line=line, text=text) for file, line, text in said))
    assert places(reading) == [(file, line) for file, line, _ in said]
    assert [[w for _, _, w in said if w in f.text] for f in reading.findings] == [[w] for _, _, w in said]


@pytest.mark.parametrize(
    "file", ["a/util.py", "b/util.py", "my docs/read me.py", "app/[id]/page.tsx", "Makefile"]
)
def test_awkward_paths(read, file):
    assert (
        places(read(f"- Bug in `{file}:3`"))
        == places(read([{**ONE, "file": file, "line": 3}]))
        == [(file, 3)]
    )


@pytest.mark.parametrize("name", ["util.py", "ghost.py"])
def test_a_finding_with_no_usable_place_is_kept(read, name):
    assert places(read([{**ONE, "file": name}])) == [(None, None)]
    assert places(read(f"{CART}:13: short\n{name}:3: wrong")) == [(CART, 13), (None, None)]


@pytest.mark.parametrize(
    "output",
    [
        "",
        " \n",
        "[]",
        "[info] start\n[]\n[info] done",
        "```json\n[]\n```",
        "LGTM",
        "No issues found.",
        "**LGTM!** No issues found 👍",
        {"findings": [], "error": None},
        {"verdict": "approve"},
        {"results": [], "errors": []},
        [{"filePath": CART, "messages": []}],
    ],
)
def test_clean_review(read, output):
    reading = read(output)
    assert places(reading) == []
    assert reading.understood


@pytest.mark.parametrize(
    "output",
    [
        "hello at 10:30",
        "Not LGTM",
        "LGTM?",
        "I did not find any actionable bugs.",
        f"LGTM. I checked {CART}:13 too.",
        "::warning::No tests.",
        "{}",
        "null",
        f"WARN slow at {CART}:3\n[]",
        [1, 2],
        {"findings": [{"a": 1}]},
    ],
)
def test_output_that_says_nothing_is_not_understood(read, output):
    reading = read(output)
    assert places(reading) == []
    assert not reading.understood


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ({"error": {"type": "auth", "message": "bad key"}}, "bad key"),
        ({"response": "", "stats": {}, "error": {"message": "quota"}}, "quota"),
        ({"findings": [], "error": "rate limit"}, "rate limit"),
        ({"status": "error", "findings": [], "message": "bad key"}, "bad key"),
        ({"type": "result", "subtype": "error_max_turns", "is_error": False}, "error_max_turns"),
        ([{"type": "system"}, {"type": "result", "is_error": True, "result": "429"}], "429"),
        ({"type": "system", "subtype": "init"}, "stops before"),
        ({"type": "result", "is_error": False, "result": ONE_JSON[:-9]}, "cut off"),
        ('{"type":"turn.started"}\n{"type":"turn.failed","error":{"message":"401"}}', "401"),
        ('{"type":"thread.started"}\n{"type":"turn.started"}', "stops before"),
        ('{"type":"init","session_id":"s"}\n{"type":"result","status":"error"}', "error"),
        ({"type": "review_context"}, "stops before"),
        ({"results": [], "errors": [{"filename": "x.py", "reason": "No such file"}]}, "No such file"),
        ({"version": "2.1.0", "runs": [{"results": None}]}, "failed"),
        ({"message": "Bad credentials", "documentation_url": "x"}, "Bad credentials"),
        ([{**ONE, "code": "E902", "message": "No such file"}], "No such file"),
        ("Reviewer failed to output a response.", "failed to output"),
        ("usage: review [-h]", "usage"),
        ("API Error: 429", "429"),
        (f'Traceback (most recent call last):\n  File "{CART}", line 3, in f\nKeyError: 1', "Traceback"),
        (f"```json\n{ONE_JSON[:-9]}\n```\n[info] done", "cut off"),
        (f"{json.dumps(ONE)}\n{json.dumps(ONE)[:-9]}", "cut off"),
        ("<checkstyle>\n<file name='x'>", "cut off"),
    ],
)
def test_failed_review(read, output, cause):
    assert cause in (read(output).failure or "")


def test_limits(read):
    assert len(read([ONE] * MAX_FINDINGS).findings) == MAX_FINDINGS
    assert "10,000" in read([ONE] * (MAX_FINDINGS + 1)).failure
    assert "10,000" in read(f"{CART}:2: x\n" * (MAX_FINDINGS + 1)).failure
    assert "64 MB" in read(b" " * (MAX_OUTPUT_BYTES + 1)).failure


@pytest.mark.parametrize(
    "bit",
    [
        "a\n --> b\n",
        ">> Issue: a\n   b\n",
        "```\n",
        "<img alt=",
        "8┆ Code Finding\n",
        "LGTM, ",
        "\nReview comment:\n- a \u2014 b",
        " \u2014 a",
        "**a** ",
        "line 3 ",
        "|",
    ],
)
def test_hostile_text_is_read_in_time(read, bit):
    start = time.process_time()
    read(f"- {CART}:13 short\n" + bit * (100_000 // len(bit)))
    assert time.process_time() - start < 5


def test_extreme_json(read):
    assert read("[" * 100_000).failure
    assert places(read(ONE_JSON.replace("13", "9" * 10_000))) == [(CART, 0)]
    assert places(read(ONE_JSON.replace("13", "NaN"))) == [(CART, 0)]


def test_format_can_be_forced(read):
    assert read(f"{CART}:13: wrong", "json").failure
    assert read(ONE_JSON, "claude").failure
    with pytest.raises(CalibrationError, match="Choose from"):
        read("", "yaml")


KEYS = [
    *fields.FILE,
    *fields.LISTS[:3],
    *fields.TEXT[:5],
    "line",
    "location",
    "range",
    "start",
    "type",
    "runs",
]
KEYS += ["result", "error", "errors", "usage", "response", "stats", "status", "severity", "version", "level"]
WORDS = [CART, "util.py", "result", "error", "finding", "turn.completed", "init", "\ud800", "\x00", "13", ""]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6),
    max_leaves=20,
)
TOKENS = [
    CART,
    "util.py",
    ":13",
    "-2",
    "Line 4",
    "\n",
    "\n\n",
    "- ",
    "## ",
    "```",
    "|",
    " ",
    "**",
    "[",
    "{",
    '"',
]
TOKENS += ["Issues", "Strengths", "`total = 0.0`", "should", "```suggestion\n", "::warning::"]
TOKENS += ["\x1b[", "QUOTE:", "NOTE:", "::error file=", "::", ". See ", "File: ", "8┆", "---", "}", "]"]


@settings(max_examples=200)
@given(
    VALUES.map(json.dumps).map(str.encode)
    | st.lists(st.sampled_from(TOKENS), max_size=40).map("".join).map(str.encode)
    | st.binary(),
    st.none() | st.sampled_from(FORMATS),
)
def test_any_output_gives_a_reading_that_can_be_stored(read, tree, data, format):
    reading = read(data, format)
    assert json.loads(reading.model_dump_json())["format"]
    for finding in reading.findings:
        assert finding.file in tree.files if finding.file else finding.line is None
        assert finding.end_line is None or finding.end_line >= finding.line
