"""What particular reviewers and hosts print."""

import json

import pytest

from calibrate.findings.formats.codex import runs_review

CART, AUTH = "src/shop/cart.py", "src/shop/auth.py"


def outcome(reading):
    """None when it is not scored."""
    found = [(each.file, each.line, each.severity) for each in reading.findings]
    return found if reading.understood and not reading.failure else None


def stream(*events):
    return "\n".join(map(json.dumps, events))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/opt/bin/codex review --base {base}", True),
        ("codex -c model=small exec --json review --base {base}", True),
        ("npx -y @openai/codex@latest review --uncommitted", True),
        ("sh -c 'CODEX_HOME=/tmp/x codex review --base {base}'", True),
        ("codex exec 'review this'", False),
        ("codex exec --profile review 'Find bugs'", False),
        ("sh -c 'codex review 2>&1 | tail'", False),
        ("python wrapper.py codex review", False),
        ("npx other review", False),
    ],
)
def test_commands_that_run_codex_review(command, expected):
    assert runs_review(command) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nothing here breaks a caller, and the error path is unchanged.", []),
        (f"The guard in {CART}:13 returns `[]` as before.", []),
        (
            f"It is off.\n\nReview comment:\n\n- [P1] Short \u2014 {CART}:13-13\n  It stops early.",
            [(CART, 13, "high")],
        ),
        ("It is off.\n\nFull review comments:\n\n- [P1] Short", None),
        (f"Two things.\nThe loop near {CART}:13 is short, and so is the other.", None),
        ('{"problem": "The loop is short."}', None),
        ("Reviewer failed to output a response.", None),
        ("Review was interrupted. Please run it again.", None),
    ],
)
def test_codex_review_is_clean_when_it_only_explains(read, text, expected):
    message = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    for output in (text, stream(message, {"type": "turn.completed"})):
        assert outcome(read(output, "codex-review")) == expected
        assert outcome(read(output)) == (expected or None)


@pytest.mark.parametrize(("total", "written"), [(900, 800), (120, 20), (0, 20), (None, 20)])
def test_thinking_that_shows_only_in_the_total_is_output(read, total, written):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": total}
    stats = {"input_tokens": 100, "output_tokens": 20, "total_tokens": total}
    for output in (
        {"choices": [{"message": {"content": "[]"}}], "usage": usage},
        stream({"type": "message", "role": "assistant", "content": "[]"}, {"type": "result", "stats": stats}),
    ):
        assert read(output).usage.output_tokens == written


GREPTILE = {
    "summary": "Adds a total.",
    "confidence": 4,
    "confidenceReasoning": "It is small.",
    "comments": [],
}
COMMENT = {
    "path": CART,
    "startLine": 13,
    "side": "new",
    "severity": "P2",
    "securityIssue": False,
    "body": "Short.",
}
ULTRA = {"file_path": CART, "start_line": 13, "end_line": 13, "pr_comment": "Short.", "severity": "normal"}
QODO = {"file": CART, "line": 13, "title": "Short.", "category": "bug", "level": "action_required"}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (GREPTILE, []),
        (
            GREPTILE | {"comments": [COMMENT, COMMENT | {"side": "old"}]},
            [(CART, 13, "medium"), (CART, 0, "medium")],
        ),
        ([ULTRA, ULTRA | {"severity": "nit"}], [(CART, 13, "high"), (CART, 13, "info")]),
        ({"findings": [QODO]}, [(CART, 13, "high")]),
        ({"findings": [], "meta": {"reviewers": {"ran": ["bugs"], "skipped": ["ui"]}}}, []),
        ({"findings": [], "meta": {"reviewers": {"ran": [], "skipped": []}}}, None),
        ({"findings": [], "errors": [{"file": CART, "line": 13, "message": "Out of memory."}]}, None),
        ([{"file": CART, "line": 13, "message": "Short.", "severity": "High."}], [(CART, 13, "high")]),
        (f"::error\xa0file={CART},line=13::Short.", [(CART, 13, "high")]),
        (f"| File | Line | Issue\n|-|-|-\n| {CART} | 13 | It stops early.", [(CART, 13, None)]),
        (f'- <img alt="Severity: Low" src="a.svg"> `{CART}:13` stops early.', [(CART, 13, "low")]),
        (f"- ![P1 Badge](a.svg) `{CART}:13` stops early.", [(CART, 13, "high")]),
    ],
)
def test_findings_and_clean_reviews(read, output, expected):
    assert outcome(read(output)) == expected


def test_greptiles_suggestion_is_the_fix(read):
    reading = read(GREPTILE | {"comments": [COMMENT | {"suggestion": "for price in prices:"}]})
    assert (reading.format, reading.findings[0].fix) == ("greptile", "for price in prices:")


INLINE = {"system": False, "body": "Short.", "position": {"new_path": CART, "new_line": 13}}


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (f"- {AUTH}:14 takes either flag.\n- {CART}:20 adds the discount.", [13, 14, 20]),
        (f"One problem, at {CART}:13.", [13]),
        (f"I wonder about {AUTH}:14 and also about {CART}:20, though.", None),
    ],
)
def test_a_comment_on_the_whole_change_adds_its_own_places(read, body, lines):
    gitlab = [{"notes": [{"system": False, "body": body}]}, {"notes": [INLINE]}]
    github = {"event": "COMMENT", "body": body, "comments": [{"path": CART, "line": 13, "body": "Short."}]}
    for output in (gitlab, github):
        found = outcome(read(output))
        assert (found and [line for _, line, _ in found]) == lines


def test_gitlabs_replies_and_own_notes_are_no_findings(read):
    removed = INLINE | {"position": {"new_path": AUTH, "old_line": 3}}
    threads = [[INLINE, INLINE | {"body": "Done."}], [INLINE | {"system": True}], [removed]]
    assert outcome(read([{"notes": notes} for notes in threads])) == [(CART, 13, None), (AUTH, 0, None)]
