"""Each format, read by a real consumer, with hostile text in every field."""

import re

import pytest
from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from calibrate.analysis.compare import compare
from calibrate.analysis.rank import rank
from calibrate.render import checks
from calibrate.render.compare import comparison_lines
from calibrate.render.formats import RENDERERS
from calibrate.render.rank import ranking_lines
from calibrate.render.runs import whole_run
from calibrate.schema.decision import Decision
from calibrate.store.decisions import triaged
from tests.made import finding, plant, report, report_of, review
from tests.tools import program

HOSTILE = (
    "[red]x[/red] \x1b[31m\x00 <script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
    "\n::error::boom\r::set-output ##[error] @name #12 a|b ``` ]]> </details> [l](http://example.com) %0A"
)


def hostile_report(caught):
    bad = plant(
        10, HOSTILE, file=HOSTILE, original=f"old {HOSTILE}", mutated=f"new {HOSTILE}", defect=HOSTILE
    )
    stray = finding(50, HOSTILE).model_copy(update={"file": HOSTILE})
    reviewed = review([bad, plant(30)], [finding(10, HOSTILE, p10=caught), stray])
    result = report_of([reviewed], warnings=[HOSTILE], min_category_recall={"*": 0.5})
    return triaged(
        result, [Decision(id="d", finding=result.findings[1].id, decision="published", by="a", at="now")]
    )


RESULTS = {
    "run": hostile_report(False),
    "comparison": compare(hostile_report(True), hostile_report(False), 0.1, False),
    "ranking": rank(
        [
            hostile_report(False).model_copy(update={"label": HOSTILE[:300]}),
            hostile_report(False).model_copy(update={"review_cmd": HOSTILE, "run_id": "other"}),
        ],
        0.1,
    ),
    "failure": checks.Failure(code="git", message=HOSTILE),
}
each_result = pytest.mark.parametrize("kind", RESULTS)


def assert_safe_in_a_log(text):
    assert not re.search(r"[\x00\x1b\r]|^\s*::|##\[", text, re.MULTILINE)


def test_the_terminal():
    for lines in (
        whole_run(RESULTS["run"]),
        comparison_lines(RESULTS["comparison"]),
        ranking_lines(RESULTS["ranking"]),
    ):
        text = "\n".join(line.plain for line in lines)
        assert "[red]x[/red]" in text
        assert_safe_in_a_log(text)


@each_result
def test_markdown(kind):
    text = RENDERERS["markdown"](RESULTS[kind])
    assert_safe_in_a_log(text)
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    inline = [child for block in blocks for child in block.children or ()]
    assert {token.type for token in inline} <= {"text", "strong_open", "strong_close"}
    assert not any(re.search(r"@\w|#\d|://", token.content) for token in inline)
    own = r"<details><summary>[\w ]+ \(\d+\)</summary>\n|</details>\n"
    assert all(re.fullmatch(own, block.content) for block in blocks if block.type == "html_block")
    assert any("<script>window.hacked" in block.content for block in blocks if block.type == "fence")


def test_a_table_bar_stays_in_its_cell():
    page = (
        MarkdownIt("commonmark")
        .enable("table")
        .render(RENDERERS["markdown"](report([[False]], lambda *_: "a|b")))
    )
    assert "<td>a|b</td>\n<td>0 of 1</td>" in page


def test_markdown_stays_under_githubs_limit():
    wide = "\n".join(["é*" * 200] * 30)
    plants = [plant(10 * n, f"{wide}{n}", file=wide, original=wide, mutated=wide[1:]) for n in range(1, 200)]
    huge = report_of(
        [review(plants)], warnings=[f"{n}{wide}" for n in range(99)], min_category_recall={"*": 1}
    )
    text = RENDERERS["markdown"](huge)
    assert len(text.encode()) < 65_536 and text.count("<details>") == text.count("</details>")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("run", [[], [Failure], [Failure], []]), ("failure", [[Error]]), ("ranking", [[], [], []])],
)
def test_junit(kind, expected):
    text = RENDERERS["junit"](RESULTS[kind])
    assert_safe_in_a_log(text)
    [suite] = JUnitXml.fromstring(text.encode())
    assert [[type(each) for each in case.result] for case in suite] == expected
    assert suite.tests == len(expected) and any("<script>" in case.system_out for case in suite)


def test_an_inconclusive_comparison_is_not_green_in_junit():
    [suite] = JUnitXml.fromstring(RENDERERS["junit"](RESULTS["comparison"]).encode())
    assert (suite.errors, suite.failures, suite.skipped) == (1, 0, 3)


@each_result
def test_annotations(kind):
    lines = RENDERERS["github"](RESULTS[kind]).removesuffix("\n").split("\n")
    grammar = r"::(?:notice|warning|error) ((?:\w+=[^,:]*,?)+)::[^\x00-\x1f]*"
    properties = [
        dict(pair.split("=", 1) for pair in re.fullmatch(grammar, line)[1].split(",")) for line in lines
    ]
    assert len(lines) == len(checks.checks_of(RESULTS[kind])) + (kind == "run")
    assert [each["line"] for each in properties if "file" in each] == (["50"] if kind == "run" else [])


def test_a_planted_line_is_never_annotated():
    result = report_of([review([plant(10)], [finding(10, p10=False)])])
    decision = Decision(id="d", finding=result.findings[0].id, decision="published", by="a", at="now")
    text = RENDERERS["github"](triaged(result, [decision]))
    assert "published finding" in text and "file=" not in text


def test_the_page_in_a_browser(tmp_path):
    large = report([[n % 3 > 0 for n in range(8)]] * 250, lambda commit, index: f"kind-{index}")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable, args=flags).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.set_viewport_size({"width": 360, "height": 700})
        for name, result in {**RESULTS, "large": large}.items():
            (tmp_path / f"{name}.html").write_text(RENDERERS["html"](result))
            page.goto((tmp_path / f"{name}.html").as_uri())
            assert page.evaluate("window.hacked") is None and page.locator("img").count() == 0
            assert name == "large" or "<script>window.hacked=1</script>" in page.text_content("main")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert len(requests) == 5 and errors == []

        assert page.text_content("#shown") == "2000 of 2000 shown"
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowDown")
        assert page.text_content("#shown") == "250 of 2000 shown"
        page.select_option("[name=category]", "kind-1")
        page.select_option("[name=status]", "caught")
        page.focus("[name=status]")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.locator(".plant[open]:not([hidden])").get_attribute("data-category") == "kind-1"

        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
