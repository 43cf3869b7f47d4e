import pytest

from calibrate.findings import read_review
from calibrate.findings.files import FileIndex

CART, AUTH = "src/shop/cart.py", "src/shop/auth.py"
LONG = f"""\
# Code Review: cart and refunds

## Summary

This change adds totals and refunds. The worst problem is the loop at `{CART}:13`.

- Adds `subtotal` and `discounted`
- Does not touch the schema

## ✅ Strengths

- Clear docstrings
- Small functions

## 🔴 Critical Issues

### 1. Last price is skipped

**File:** `{CART}`
**Line:** 13-14
**Confidence:** 95%

The loop stops early. ALPHA

```python
for index in range(len(prices) - 1):
```

**Suggested fix:**

```python
for index in range(len(prices)):
```

- Affects every order
  - including those with one item

### 2. Anyone can refund

**File:** `{AUTH}`
**Severity:** High

`return is_staff or is_active` lets customers in. BETA

### 3. No audit trail

**File:** `{AUTH}`

Refunds leave no record. GAMMA

---

## Minor issues

- Line 20 of `{CART}` has no tests. DELTA
  - Start with zero percent.
- `{CART}:4` shares its default list. EPSILON
- Names in `{CART}` could be clearer. ZETA

## Next steps

1. Fix the loop
2. You should add tests

**Verdict:** request changes
"""
WORDS = ["ALPHA", "BETA", "GAMMA", "DELTA", "EPSILON", "ZETA"]


def test_a_long_review(read):
    findings = read(LONG).findings
    assert [(f.file, f.line, f.severity) for f in findings] == [
        (CART, 13, "critical"),
        (AUTH, 14, "high"),
        (AUTH, 0, "critical"),
        (CART, 20, "low"),
        (CART, 4, "low"),
        (CART, 0, "low"),
    ]
    assert [[word for word in WORDS if word in f.text] for f in findings] == [[word] for word in WORDS]
    assert (findings[0].end_line, findings[0].confidence) == (14, 0.95)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"1. {CART}:13 is short\n2. Rename things in {AUTH}", [(CART, 13), (AUTH, 0)]),
        (f"### {CART}\n- Line 13: short\n- Docstrings are missing", [(CART, 13), (CART, 0)]),
        (f"Issues:\n- {CART}:13 short\n\nNext steps:\n- You should rerun the tests", [(CART, 13)]),
        (f"**Strengths**\n- Tidy\n\n**Issues**\n- {CART}:13 short", [(CART, 13)]),
        (f"**High**\n- {CART}:13 short\n\n**Low**\n- {AUTH}:14 open", [(CART, 13), (AUTH, 14)]),
        (f"No issues in auth.\n\n- {CART}:13 ends one short", [(CART, 13)]),
        (f"LGTM overall.\n\n- {CART}:13 use `len(prices)` to get the right total", [(CART, 13)]),
        (f"Findings\n\n- {CART}:13 short\n\nGrade\n\n- 6/10, needs work", [(CART, 13)]),
        (f"The worst is at {CART}:14.\n\n1. Short sum, {CART}:13-14", [(CART, 13)]),
        (f"- Short, as in\n  {CART}:13, and in\n  {CART}:20, too", [(CART, 13)]),
        (f"2026-01-02T10:00:00Z {CART}:13: short\n[10:00:01] {AUTH}:14:5: open", [(CART, 13), (AUTH, 14)]),
        (f"/srv/code/{CART}:13: short\nproject/{AUTH}:14: open", [(CART, 13), (AUTH, 14)]),
        (f'{{"findings": []}}\n{CART}:13: short', [(CART, 13)]),
        (f"## Strengths\n\n- Tidy\n\nBug: {CART}:13 skips the last price.", [(CART, 13)]),
        (f"{CART}:1: error: No module named x  [import-not-found]", [(CART, 1)]),
        ("web/cart.js\n  1:23  warning  'p' is unused  no-unused-vars", [("web/cart.js", 1)]),
        (f"- **High**: no licence header ({CART}:1)", [(CART, 1)]),
        (f"{CART}:13:2: short (errcheck)\n\tfoo()\n\t^\n1 issues:\n* errcheck: 1", [(CART, 13)]),
        (
            f"See {CART}:9.\n\nReview comment:\n\n- [P1] Add \u2014 {CART}:1-4\n  Looks good, but no.",
            [(CART, 1)],
        ),
        ("- `src/\u200bshop/\u200bcart.py:13` is short", [(CART, 13)]),
        (f"- {CART}:13 short\n\n---\n<sub>412,345 tokens</sub>", [(CART, 13)]),
    ],
)
def test_the_layout_shows_the_findings(read, output, expected):
    reading = read(output)
    assert reading.failure is None
    assert [(f.file, f.line) for f in reading.findings] == expected


@pytest.mark.parametrize(
    "output",
    [
        # An entry with no place, beside findings.
        f"1. {CART}:13 is short\n2. Add logging.",
        f"## Critical\n- {CART}:13 short\n\n## Minor issues\n- There are no tests.",
        "## Issues\n- The client gives up too soon",
        # Places inside sentences, or only quoted code.
        f"There is a bug at {CART}:13. There is another at {AUTH}:14.",
        f"## Summary\n\nThe loop at {CART}:13 ends one short.",
        f"- {CART}:13 short\n\nI also doubt {AUTH}:14, but less.",
        "The loop `for index in range(len(prices) - 1):` skips the last price.",
        # Two lists of places, of which one may be praise.
        f"## Strengths\n\n- {CART}:11 is clear\n\n## Bugs\n\n- {CART}:13 short",
        f"Good:\n- {CART}:11 is clear\n\nBad:\n- {CART}:13 short",
        f"## Changes\n\n- {CART}:20 adds the discount\n\n## Bugs\n\n- {CART}:13 short",
        # Places beside a clean phrase.
        f"- {AUTH}:14 looks good\n- {CART}:13 short",
        f"Looks good to me.\n\n- `{CART}:13` correctly sums the prices",
        f"## What I checked\n\n- {CART}:13: the loop bounds\n\n## Issues\n\n- None\n\nLGTM",
        f"## Summary\n\n- Adds totals in {CART}:10-15\n\n## Findings\n\nNo bugs found.",
        f"| File | Line | Result |\n|---|---|---|\n| {CART} | 13 | Looks good to me |",
    ],
)
def test_where_only_meaning_decides_the_text_is_left_to_a_model(read, output):
    reading = read(output)
    assert (reading.findings, reading.failure, reading.understood, reading.prose) == ((), None, False, output)


@pytest.mark.parametrize(
    ("output", "severity"),
    [
        (f"#### WARNING\n| File | Line | Issue |\n|--|--|--|\n| `{CART}` | 13 | It is short |", "medium"),
        (
            f'<details>\n<summary><img src="a.png" alt="High severity"> Short</summary>\n\n`{CART}:13`\n</details>',
            "high",
        ),
        (f"## Error handling\n\n- {CART}:13 short", None),
    ],
)
def test_severity_from_a_title_or_a_badge(read, output, severity):
    assert [(f.line, f.severity) for f in read(output).findings] == [(13, severity)]


def test_what_stands_above_the_first_severity_is_an_introduction(read):
    fixed = f"## Last time\n\n| Finding | Now |\n|--|--|\n| Open refunds | Fixed at `{AUTH}:14` |\n\n"
    found = f"## Warnings\n\n### W1: Short sum\n\n**File:** `{CART}:13`\n**Issue:** One short.\n"
    [finding] = read(fixed + found).findings
    assert (finding.line, finding.severity, finding.text[:7]) == (13, "medium", "### W1:")


def test_code_that_looks_like_a_log_line_is_kept(read):
    assert read(f"{CART}:13: short\n```suggestion\nINFO = 1\n```").findings[0].fix == "INFO = 1"


def test_a_lone_line_is_in_the_only_changed_file(tree):
    alone = FileIndex(tree.root, tree.files, [CART])
    assert [(f.file, f.line) for f in read_review(b"The sum is short (line 2).", alone).findings] == [
        (CART, 2)
    ]
    assert not read_review(b"Expecting value: line 2 column 1", alone).understood


def test_text_too_large_or_deep_for_the_parser(read):
    assert [f.line for f in read(("words " * 999 + "\n\n") * 200 + f"{CART}:13: short").findings] == [13]
    assert "too deeply" in read("- " * 99 + f"x\n\n{CART}:13: short").failure


def test_a_list_under_an_error_is_still_a_failure(read):
    assert "could not start" in read(f"Error: could not start\n- {CART} is missing\n- no key is set").failure
