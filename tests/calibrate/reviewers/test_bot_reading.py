"""Posts in the shapes that real bots use, with words of our own."""

import re
import time
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.findings import read_review
from calibrate.findings.files import FileIndex
from calibrate.findings.locations import Locator
from calibrate.reviewers.adapter import Output
from calibrate.reviewers.bot.preset import Preset, presets
from calibrate.reviewers.bot.progress import progress_of
from calibrate.reviewers.bot.reading import read_posts
from calibrate.reviewers.reading import OutputReader
from calibrate.schema.hosted import Collected, Post
from calibrate.settings.options import ReadingOptions

PATHS = ["shop/cart.py", "shop/tax.py", "tools/share.py", "Makefile"]
FILES = FileIndex(Path("/checkout"), PATHS, PATHS, lambda _: None)
PRESETS = {name: Preset.model_validate(fields) for name, fields in presets().items()}
GITEA = "http://127.0.0.1:3000/team/box/src/branch/topic/one"
TOO_LOW = "The total comes out one cent too low for every basket."
NO_ROUNDING = "Nothing rounds the rate, so fractions reach the invoice."


def post(body, kind="review"):
    return Post(kind=kind, author="bot", body=body)


def inline(body, line=12):
    return Post(kind="inline", author="bot", body=body, path="shop/cart.py", line=line)


def fold(title, *inside):
    return f"<details>\n<summary>{title}</summary>\n\n" + "\n\n".join(inside) + "\n\n</details>\n"


def quoted(text):
    return "".join(f"> {line}\n" for line in text.split("\n"))


def read(bot, *posts, files=FILES):
    preset = PRESETS[bot]
    facts = preset.model_dump(include={"asides", "unreviewed", "ignores"})
    collected = Collected(clean=progress_of(preset, posts).state == "clean", posts=posts, **facts)
    return read_posts(collected, files, lambda text: read_review(text.encode(), files))


def places(bot, *posts):
    return [(finding.file, finding.line) for finding in read(bot, *posts).findings]


def guide(*cells):
    rows = "\n".join(f"<tr><td>⚡&nbsp;{cell}</td></tr>" for cell in cells)
    return post(f"## PR Reviewer Guide 🔍\n\n<table>\n{rows}\n</table>\n", "comment")


PROMPT = fold("🤖 Prompt for AI Agents", "```\nIn shop/tax.py:90, mend it.\n```")
BY_FILE = (
    "**Actionable comments posted: 0**\n\n"
    + quoted(
        fold(
            "⚠️ Outside diff range comments (2)",
            fold(
                "tools/share.py (2)",
                "`12-14`: _⚠️ Potential issue_ | _🟠 Major_",
                f"**Unlike `shop/tax.py:3`**\n\n1. Line 40 is wrong too.\n2. {TOO_LOW}",
                fold("Proposed fix", "```diff\n-a <details>\n+b\n```"),
                PROMPT,
                "---",
                f"`30-30`: **{NO_ROUNDING}**",
            ),
        )
    )
    + fold("🟡 Minor comments (1)", fold("Makefile-7-9 (1)", "`7-9`: The target is never rebuilt."))
    + fold("📜 Review details", fold("🔇 Additional comments (1)", fold("shop/tax.py (1)", "`5-6`: Neat.")))
)
WITH_COLONS = re.sub(r" \((\d)\)</summary>", r": \1</summary><blockquote><dl><dd>", BY_FILE)
LINK = f"https://github.com/o/r/pull/1/files#diff-{sha256(b'shop/cart.py').hexdigest()}R12-R13"
NUMBERED = "<h3>Code Review by Qodo</h3>\n\n" + fold(
    "<ins><strong>View high (1)</strong></ins>",
    fold(
        "  1.  Short total <code>🐞 Bug</code>",
        quoted(fold("Description", f"<pre>\n{TOO_LOW} See <b><i>shop/tax.py:4</i></b>.\n</pre>")),
        quoted(fold("Code", f"<code>[shop/cart.py[R12-13]]({LINK})</code>")),
        quoted(fold("Agent prompt", "```\n- shop/tax.py[1-2]\n```")),
    ),
)
CART, TAX = ("shop/cart.py", 12), ("shop/tax.py", 5)


@pytest.mark.parametrize(
    ("bot", "body", "expected"),
    [
        ("coderabbit", BY_FILE, [("tools/share.py", 12), ("tools/share.py", 30), ("Makefile", 7)]),
        ("coderabbit", WITH_COLONS, [("tools/share.py", 12), ("tools/share.py", 30), ("Makefile", 7)]),
        (
            "copilot",
            fold("Previously missed (1)", fold("Wrong start: 3", "`shop/cart.py:12`", TOO_LOW)),
            [CART],
        ),
        (
            "coderabbit",
            quoted(
                fold(
                    '<strong><img src="a.svg" alt=""> Minor</strong> · Short · <code>shop/cart.py:12</code>',
                    f"`shop/cart.py:12`\n\n{TOO_LOW}",
                    PROMPT,
                )
            ),
            [CART],
        ),
        (
            "copilot",
            "## Pull request overview\n\n- Mends shop/tax.py:9\n\n### Reviewed changes\n\nIt generated no comments.\n"
            + fold(
                "Comments suppressed due to low confidence (2)",
                f"**shop/cart.py:12**\n* {TOO_LOW}\n```\nshop/tax.py:77\n```\n**shop/tax.py:5**\n* {NO_ROUNDING}",
            ),
            [CART, TAX],
        ),
        (
            "copilot",
            "**0 open findings**\n\n"
            + fold("<strong>1 resolved since last review</strong>", "- shop/tax.py:8 was wrong.")
            + fold(
                "<strong>Previously missed (1)</strong>", fold("Short total", "`shop/cart.py:12`", TOO_LOW)
            ),
            [CART],
        ),
        (
            "greptile",
            "<h3>Greptile Summary</h3>\n\n- Drops a bug at shop/tax.py:9\n\n"
            + fold(
                "<h3>Comments Outside Diff (2)</h3>",
                "1. `shop/cart.py`, line 12-13 ([link](https://github.com/o/r/blob/abc/shop/cart.py#L12-L13))",
                f"   {TOO_LOW}\n   1. `shop/tax.py` has it too",
                f"2. `shop/tax.py`\n\n   {NO_ROUNDING}",
            ),
            [CART, ("shop/tax.py", 0)],
        ),
        (
            "codex",
            "### 💡 Codex Review\n\nhttps://github.com/o/r/blob/abc/shop/cart.py#L12-L13\n"
            f"**<sub>![P1 Badge](https://example.com/p1)</sub> Keep the cent**\n\n{TOO_LOW}\n\n"
            + fold("\u2139\ufe0f About Codex in GitHub", "- Ask for a review"),
            [CART],
        ),
        ("qodo", NUMBERED, [CART]),
        (
            "pr-agent",
            guide(
                "<strong>Recommended focus areas for review</strong><br><br>\n\n"
                + fold(
                    f"<a href='{GITEA}/shop/cart.py#L12-L12'><strong>Short</strong></a>\n\n{TOO_LOW}\n", ""
                )
                + f"<a href='{GITEA}/shop/tax.py#L5-L6'><strong>Rate</strong></a><br>{NO_ROUNDING}\n\n"
                + fold(f"<a href='{GITEA}/Makefile#L7-L7'><strong>Stale</strong></a>\n\nNever rebuilt.\n", "")
            ).body,
            [CART, TAX, ("Makefile", 7)],
        ),
        ("custom", fold("Strengths", "It is tidy.") + f"\n- shop/cart.py:12: {TOO_LOW}", [CART]),
    ],
    ids=lambda value: value if value in list(PRESETS) else "",
)
def test_findings_in_a_body_are_read_whole_and_nothing_else_is(bot, body, expected):
    reading = read(bot, post(body))
    assert [(finding.file, finding.line) for finding in reading.findings] == expected
    assert TOO_LOW in reading.findings[0].text
    assert NO_ROUNDING not in reading.findings[0].text
    assert not any("mend it" in finding.text for finding in reading.findings)
    assert reading.warnings == ()


@pytest.mark.parametrize("title", ["Nitpick comments (3)", "Nitpick comments: 3"])
def test_a_list_that_counts_more_than_was_read_is_told_of(title):
    body = fold(title, fold("shop/cart.py: 3", f"`12`: {TOO_LOW}", "Further down, two more."))
    [warning] = read("coderabbit", post(body)).warnings
    assert "2 more findings" in warning


@pytest.mark.parametrize(
    ("bot", "body"),
    [
        (
            "copilot",
            fold("Files not reviewed (2)", "* **shop/tax.py**: as Makefile\n* **shop/cart.py**: long"),
        ),
        (
            "coderabbit",
            fold(
                "Review info",
                fold(
                    ":no_entry: Files ignored due to path filters: 1", "* `shop/tax.py` is excluded by `!t*`"
                ),
                fold("Files selected for processing (1)", "* `Makefile`"),
                fold("Files skipped from review as they are similar to previous changes (1)", "* Makefile"),
            ),
        ),
        ("gemini", fold("<b>Ignored Files</b>", "* Ignored by pattern: `t*` (1)\n    * shop/tax.py")),
    ],
)
def test_files_that_a_bot_says_it_left_out(bot, body):
    reading = read(bot, inline(TOO_LOW), post(body))
    assert (reading.not_reviewed, len(reading.findings), reading.warnings) == (("shop/tax.py",), 1, ())


def test_files_that_copilot_is_documented_to_leave_out():
    skipped = ("a/bin/run.py", "bin/x/run.go", "types.d.ts", "vendor/a.rs", "web/dist/a.js")
    paths = [*skipped, "src/bin/main.rs", "src/bin/x/main.rs", "cabin/a.py", "out.py"]
    files = FileIndex(Path("/checkout"), paths, paths, lambda _: None)
    assert read("copilot", post("It generated no comments."), files=files).not_reviewed == skipped


def test_a_security_concern_beside_a_clean_verdict_is_a_finding():
    clean = "<strong>No major issues detected</strong>"
    concern = "<strong>Security concerns</strong><br><br>\n\nThe name reaches the query unescaped."
    [finding] = read("pr-agent", guide(concern, clean)).findings
    assert "reaches the query" in finding.text
    reading = read("pr-agent", guide("<strong>No security concerns identified</strong>", clean))
    assert (reading.findings, reading.understood, reading.failure) == ((), True, None)


def test_a_finding_that_stands_inline_and_in_the_body_counts_once():
    own = inline(f"1\\. Short total <code>🐞 Bug</code>\n\n<pre>\n{TOO_LOW}\n</pre>")
    assert places("qodo", own, post(NUMBERED, "comment")) == [CART]
    assert places("qodo", own, own) == [CART]
    row = post(
        f"| Severity | File:Line | Issue |\n|---|---|---|\n| Nit | `shop/cart.py:12` | {TOO_LOW} |", "check"
    )
    assert places("claude", inline(TOO_LOW), row) == [CART]


def test_other_findings_at_the_same_place_are_kept():
    code = "\n```python\ntotal = sum(item.price * item.count for item in basket.items if item.active)\n```"
    other = fold("Suppressed comments (1)", f"**shop/cart.py:12**\n* Vague name.{code}")
    assert places("copilot", inline(TOO_LOW + code), post(other)) == [CART, CART]
    twice = fold(
        "Suppressed comments (2)", f"**shop/cart.py:13**\n* {TOO_LOW}\n**shop/cart.py:14**\n* {TOO_LOW}"
    )
    assert len(places("copilot", inline(TOO_LOW), post(twice))) == 2


def test_prose_with_no_line_is_a_recap_unless_its_file_has_no_finding():
    body = post(
        "## Issues\n\n- `shop/cart.py` is short.\n- `shop/tax.py` never rounds.\n- Makefile:7 is stale."
    )
    assert places("custom", inline(TOO_LOW), body) == [CART, ("shop/tax.py", 0), ("Makefile", 7)]


def test_a_body_that_rules_cannot_read_must_name_no_other_line():
    assert read("custom", inline(TOO_LOW), post("See my remark on shop/cart.py:12, please.")).understood
    assert not read("custom", inline(TOO_LOW), post("I wonder about shop/tax.py:5 as well.")).understood
    praise = fold("Strengths", "shop/tax.py:5: tidy") + f"\n- shop/cart.py:12: {TOO_LOW}"
    assert not read("custom", post(praise)).understood


@pytest.mark.parametrize(
    ("head", "severity"),
    [
        ("_⚠️ Potential issue_ | _🟠 Major_", "high"),
        ("### Share of the total\n\n**Low Severity**", "low"),
        ("![critical](https://example.com/c.svg)", "critical"),
        ("**<sub><sub>![P1 Badge](https://example.com/p1)</sub></sub> Keep the cent**", "high"),
        ('<a href="#"><img alt="P2" src="p2.svg"></a> **Keep the cent**', "medium"),
    ],
)
def test_an_inline_comment_keeps_its_words_and_code_and_loses_its_trimmings(head, severity):
    code = "if a < b and '<!-- <b> -->' in c &amp;:\n    > d"
    button = '<a href="https://example.com/?fix=(1)"><picture><img alt="Fix" src="f.png"></picture></a>'
    body = f"{head}\n\n<!-- hidden -->\n{TOO_LOW}\n\n```suggestion\n{code}\n```\n{PROMPT}{button}"
    [finding] = read("coderabbit", inline(body)).findings
    assert (finding.severity, finding.fix) == (severity, code)
    assert TOO_LOW in finding.text
    assert not any(word in finding.text for word in ("hidden", "mend it", "example.com"))


@pytest.mark.parametrize(
    ("bot", "kind", "body", "state"),
    [
        ("copilot", "review", "Copilot was unable to review this: you reached their quota limit.", "quota"),
        ("copilot", "review", "Adds a quota per user. It generated no comments.", "clean"),
        ("coderabbit", "comment", "<!-- note: rate limited by coderabbit.ai -->", "quota"),
        ("coderabbit", "comment", "Logs 'Rate limit exceeded' and 'Review failed'.", "waiting"),
        ("bugbot", "comment", "<h3>Bugbot couldn't run - usage limit reached</h3>", "quota"),
        ("bugbot", "check", "It found none of the files.", "checked"),
        ("greptile", "review", "You hit the 50-credit limit for trial accounts.", "quota"),
        ("greptile", "comment", "<h3>Greptile Summary</h3> Adds store credits.", "reviewed"),
        ("greptile", "check", "3 files reviewed, 0 comments added.", "clean"),
        ("greptile", "check", "3 files reviewed, 10 comments added.", "checked"),
        (
            "codex",
            "comment",
            "| 📝 **Code Review** | 🔄 **Running** |\n| Other | ✅ **Completed** |",
            "waiting",
        ),
        ("codex", "comment", "Codex Review: Something went wrong.", "skipped"),
        ("claude", "check", "Code review timed out", "skipped"),
        ("gemini", "review", "Gemini is unable to generate a review.", "skipped"),
        ("qodo", "comment", "Code Review by Qodo: Bugs (0) Rule violations (1)", "reviewed"),
        ("qodo", "comment", "Qodo reviews are paused.", "quota"),
        ("pr-agent", "comment", "PR Reviewer Guide: the code failed to close it.", "reviewed"),
        ("duo", "review", "Error code: DCR4003", "skipped"),
    ],
)
def test_signs_tell_notices_from_talk_about_the_change(bot, kind, body, state):
    assert progress_of(PRESETS[bot], [post(body, kind)]).state == state


@pytest.mark.parametrize(
    ("bot", "body"),
    [
        ("coderabbit", fold("📝 Walkthrough", "Looks good. No issues found in shop/cart.py:12.")),
        ("coderabbit", "**Actionable comments posted: 2**"),
        ("greptile", "<h3>Greptile Summary</h3>\n\nLooks good."),
        ("codex", "## Codex Review Summary\n\n| 📝 **Code Review** | ✅ **Completed** |"),
    ],
)
def test_a_summary_alone_is_no_review(bot, body):
    reading = read(bot, post(body, "comment"))
    assert (reading.findings, reading.understood) == ((), False)


@pytest.mark.parametrize(
    "url",
    [
        f"{GITEA}/shop/cart.py#L12-L14",
        "https://git.example.com/o/r/src/commit/abc123/shop/cart.py#L12-L14",
        "https://gitlab.example.com/g/sub/r/-/blob/topic/one/shop/cart.py?ref_type=heads#L12-14",
    ],
)
def test_links_to_lines_on_gitea_and_gitlab(url):
    [place] = Locator(FILES).mentions(f"[here]({url})")
    assert (place.file, place.line, place.end_line) == ("shop/cart.py", 12, 14)


BITS = ["<details>", "</details>", "<summary>", "</summary>", "Tips", "A (1)", "```", "`", "> ", "\n", "<!--"]
BITS += ["-->", "shop/tax.py:5", "`3`:", "<td>", "<a href='x'>", "[", "![", "](", "# ", "1. "]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(BITS), max_size=25).map("".join))
def test_no_markup_costs_an_inline_finding(text):
    first = read("coderabbit", inline(f"{TOO_LOW}\n{text}"), post(text)).findings[0]
    assert (first.file, first.line) == CART
    assert TOO_LOW in first.text


def test_markup_that_never_closes_is_read_in_time():
    start = time.process_time()
    for bit in BITS:
        assert places("coderabbit", inline(bit * (30_000 // len(bit)))) == [CART]
    assert time.process_time() - start < 5


def test_a_summary_without_the_bots_clean_sign_is_never_a_miss():
    def output(has_clean_sign):
        posts = (Post(kind="comment", author="bot", body="This change adds prices."),)
        document = Collected(clean=False, has_clean_sign=has_clean_sign, asides=(), posts=posts)
        return Output(document.model_dump_json().encode())

    assert "nor its sign" in OutputReader(ReadingOptions(unreadable="miss")).read(output(True), FILES).failure
    assert "It starts: This change adds" in OutputReader(ReadingOptions()).read(output(False), FILES).failure
