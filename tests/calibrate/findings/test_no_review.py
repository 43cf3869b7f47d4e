import json

import pytest

from calibrate.findings import FORMATS
from tests.project import FIXTURES

SAMPLES = FIXTURES / "reviewer-output"
CART, AUTH = "src/shop/cart.py", "src/shop/auth.py"
FOUND = f"{CART}:13: The last price is skipped."
LISTED = f"## Findings\n\n1. **Short sum** (`{CART}:13`)\n   The last price is skipped.\n"
TITLED = f"### 1. Short sum\n\n**File:** `{CART}:13`\n\nThe last price is skipped.\n"
ONE = {"file": CART, "line": 13, "message": "The last price is skipped."}
# The clean samples that are a listed phrase, a linter's closing line or JSON. The rest are in free words.
CLEAN_BY_RULES = {1, 2, 3, 5, 6, 7, 8, 10, 18, 19, 21, 22, 25}


def is_scored(reading):
    return reading.understood and not reading.failure


def stream(*events):
    return "\n".join(map(json.dumps, events))


def claude(result, **more):
    return {"type": "result", "subtype": "success", "is_error": False, "result": result, **more}


@pytest.mark.parametrize("path", sorted((SAMPLES / "no-review").iterdir()), ids=lambda path: path.stem)
def test_no_sample_of_a_failure_is_scored(read, path):
    for format in {None, *FORMATS} - {"codex-review"}:  # Codex itself fails in other ways than these.
        assert not is_scored(read(path.read_bytes(), format)), format
    assert not is_scored(read("", log=path.read_text(encoding="utf-8")))
    assert not is_scored(read(claude(path.read_text(encoding="utf-8"))))


@pytest.mark.parametrize("path", sorted((SAMPLES / "clean").iterdir()), ids=lambda path: path.stem)
def test_a_clean_review_is_clean_or_left_to_a_model(read, path):
    reading = read(path.read_bytes())
    assert (reading.findings, reading.failure) == ((), None)
    assert reading.understood == (int(path.name[:2]) in CLEAN_BY_RULES)
    assert reading.understood or reading.prose


@pytest.mark.parametrize("clean", ["0 issues found", "LGTM", "[]", '{"findings": []}', "```json\n[]\n```"])
@pytest.mark.parametrize(
    "notice",
    [
        "Error code: 429 - rate_limit_error",
        "401 Unauthorized",
        "The service is down for maintenance.",
        "Kontingent aufgebraucht",
        "请求失败",
        "[warn] circuit open, bypassing the model",
        "[10:00:01] using the fallback verdict",
        "warning: no parser for .py",
        "Reviewed 0 files.",
        "Reviewed 1 of 3 files.",
        "The diff is empty.",
        "This PR was opened by a bot.",
        "If the tests pass, it is fine.",
        f"{AUTH}: skipped",
        '{"level": "warn", "time": 1, "msg": "model gone"}',
        '{"status": "queued"}',
    ],
)
def test_a_clean_result_counts_only_with_nothing_unexplained_beside_it(read, notice, clean):
    assert is_scored(read(clean))
    assert not is_scored(read(f"{notice}\n{clean}"))
    assert not is_scored(read(f"{clean}\n{notice}"))


@pytest.mark.parametrize(
    "beside",
    [
        {"status": "skipped"},
        {"status": "pending"},
        {"status": "started"},
        {"status": "running"},
        {"status": 503},
        {"state": "übersprungen"},
        {"ok": False},
        {"reviewed": False},
        {"dry_run": True},
        {"files_reviewed": 0},
        {"files_reviewed": []},
        {"exit_code": 2},
        {"retry_after": 30},
        {"files_total": 3, "files_reviewed": 1},
        {"skipped_files": [CART]},
        {"warnings": [{"code": 7}]},
        {"meta": {"reason": "budget"}},
        {"fallback": True},
        {"usage": {"input_tokens": 0, "output_tokens": 0}},
        {"message": "I was given nothing to look at."},
        {"verdict": "needs-attention"},
    ],
)
def test_an_empty_list_beside_an_unexplained_field(read, beside):
    assert not is_scored(read({"findings": [], **beside}))


def test_an_empty_list_stands_whatever_its_summary_says(read):
    assert is_scored(read({"findings": [], "summary": "It is safe because the model checks the size."}))


@pytest.mark.parametrize("found", [FOUND, LISTED, TITLED, json.dumps([ONE])])
@pytest.mark.parametrize(
    "error", ["Error: socket hang up", "[ERROR] 503", "Review was interrupted. Run it again."]
)
def test_a_labelled_error_after_findings_fails_the_review(read, found, error):
    assert is_scored(read(found))
    assert read(f"{found}\n{error}").failure


def test_a_closing_paragraph_about_a_file_with_no_finding_needs_a_model(read):
    assert not is_scored(read(f"{LISTED}\nI ran out of context before {AUTH}."))


@pytest.mark.parametrize("found", [FOUND, f"{FOUND}\n"])
@pytest.mark.parametrize(
    "notice",
    [
        "Error: socket hang up",
        "Fehler: Verbindung verloren",
        "[output truncated]",
        "Killed",
        "⚠ Analyse interrompue",
        "You've hit your usage limit.",
        f"I ran out of context before {AUTH}.",
        f"Now let me look at {AUTH}.",
        "503 Service Unavailable",
    ],
)
def test_nothing_unknown_may_follow_plain_lines_of_findings(read, found, notice):
    assert is_scored(read(found))
    assert not is_scored(read(f"{found}\n{notice}"))


@pytest.mark.parametrize(
    "output",
    [
        f"Reviewing {CART}:1-44\nError: socket hang up",
        f"Read {CART}:1-25\nRead {AUTH}:1-19",
        f"● Read({CART}:10-20)",
        f"[10:02:11] sending {CART}:10-20",
        f"{CART}:1-25 skipped, too large",
        f"Error: cannot parse {CART}:13",
        f"WARNING: could not parse {CART}:13",
        "TypeError: price is undefined\n    at total (/app/web/cart.js:2:10)",
        "Uncaught boom\n    at total (web/cart.js:2:10)",
        f"{CART}:13: in subtotal\n    total += x\nE   NameError: name 'x' is not defined",
        "/app/web/cart.js:2\n  return price + 1;\n         ^\n\nReferenceError: price is not defined",
        "review.sh: line 3: critic: command not found",
        "critic.toml:3: unknown key",
        f"Context window exceeded while reading {CART}:12",
        f"- [ ] Read {CART}:10-20 and check the sum",
        f"I'll start with {CART}:13, where the loop is.",
        f"I can't review this. Issues:\n\n- The diff is missing\n- {CART} cannot be opened",
        "Sorry, no review.\n\n## Problems\n\n- The diff is missing\n- The key is wrong",
        "## Problems\n\n- API key not set\n- Rate limit exceeded",
        f"| File | Lines | State |\n|---|---|---|\n| {CART} | 25 | queued |",
        f"diff --git a/{CART} b/{CART}\n@@ -1 +1 @@\n-a\n+b",
        'Report each bug like this:\n\n```json\n[{"file": "path/to/file", "line": 1, "message": "..."}]\n```',
        f"{FOUND}\n\n```python\nfor index in",
        f"{CART}: no issues\nReviewing {AUTH}...",
        f"{CART}:1: error: Cannot reach the model",
        f"{CART}:13:    for index in range(len(prices) - 1):",
        f"[1/3] {CART}:1-25\n[2/3] {AUTH}:1-19",
        f"Datei {CART}:1 konnte nicht gelesen werden",
        f"<think>\nThe loop at {CART}:13 might be short.",
        f"1. {FOUND}\n2. **Ref",
        f'level=error msg="bad gateway" file={CART}:13',
        "Suggestions:\n- Run `critic login`\n- Check your network",
        "Kontingent leer\n<checkstyle></checkstyle>",
        {"warnings": []},
        {"warnings": ["No model configured"], "findings": []},
        [{"file": CART, "status": "skipped", "reason": "it is generated"}],
        claude("No issues found.", permission_denials=[{"tool_name": "Bash"}]),
        "::warning::No API key, so the review is skipped",
        [{"message": "Invalid token"}],
        [CART, AUTH],
        {"status": "partial", "findings": [ONE]},
        stream(ONE, {"error": "socket hang up"}),
        claude(""),
        claude("LGTM", stop_reason="refusal"),
        claude(FOUND, stop_reason="max_tokens"),
        claude("LGTM", subtype="cancelled"),
        {"type": "complete", "status": "review_completed", "outcome": "failed"},
        {"type": "complete", "status": "review_completed", "unreviewedFileCount": 2},
        {"response": "LGTM", "stats": {}, "warnings": ["Loop detected, stopping execution"]},
        {"response": "LGTM", "stats": {}, "warnings": ["Agent execution stopped: hook"]},
        {"choices": [{"message": {"content": FOUND}, "finish_reason": "length"}]},
        stream({"type": "step_start", "part": {}}, {"type": "text", "part": {"text": "LGTM"}}),
    ],
)
def test_no_review(read, output):
    assert not is_scored(read(output))


@pytest.mark.parametrize(
    ("log", "outcome"),
    [
        ("", "silent"),
        ("All checks passed!", "silent"),
        ("[info] loading rules\nDEBUG 3 files", "silent"),
        ("warning: no Python files found", "unreadable"),
        ("sh: 1: crash: not found", "unreadable"),
        ("warning: the request failed\n0 issues", "unreadable"),
        ("Error: no key", "no key"),
        (FOUND, "2>&1"),
    ],
)
def test_stderr_decides_what_silence_means(read, log, outcome):
    reading = read("", log=log)
    assert outcome in (reading.failure or ("silent" if reading.understood else "unreadable"))
    assert reading.silent == (outcome == "silent")
    assert reading.prose is None
    assert read("LGTM", log=log) == read("LGTM")


@pytest.mark.parametrize(
    ("output", "prose"),
    [
        (LISTED, LISTED),
        (claude("\x1b[1mRien à signaler."), "Rien à signaler."),
        ("Error: no key", "Error: no key"),
        ("LGTM", None),
        (f"{CART}:13:5: B006 Mutable default", None),
        ([ONE], None),
        (claude("x", is_error=True), None),
    ],
)
def test_only_free_text_is_offered_to_a_model(read, output, prose):
    reading = read(output)
    assert (reading.prose, reading.reader) == (prose, prose and "rules-3")


def test_blank_output_is_not_offered_to_a_model(read):
    reading = read("", "claude")
    assert (bool(reading.failure), reading.prose, reading.reader) == (True, None, None)
