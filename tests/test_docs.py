"""The manual names all that the product has, and its links lead somewhere."""

import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from calibrate.cli import build_app
from calibrate.errors import ErrorCode
from calibrate.settings.options import Options, flag_name
from tests.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_docs_name_every_option_command_and_error_code():
    reference = ROOT / "docs/reference"
    options, fields = (reference / "options.md").read_text(), (reference / "json.md").read_text()
    for name, field in Options.model_fields.items():
        assert re.search(
            rf"^\| `--{flag_name(name)}[ `].*{re.escape(field.description)}", options, re.MULTILINE
        ), name
    assert all(f"| `{command.name}" in options for command in build_app().registered_commands)
    assert all(f"| `{code}` |" in fields for code in ErrorCode.__args__)


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings. A repeated heading gets a number."""
    seen = Counter()
    for opening, heading in pairwise(parse(page)):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def links(page):
    for token in parse(page):
        for child in token.children or ():
            if link := child.attrGet("href") or child.attrGet("src"):
                yield link


def broken_links(page):
    for link in links(page):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_anchor_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. `init`, twice\n# 1. `init`, twice\n\n"
        "[a](#1-init-twice) [b](page.md#1-init-twice-1) [c](https://example.com/#gone) `[d](code.md)`\n\n"
        "| [e](gone.md) | [f](page.md#gone) | ![g](gone.png) |\n|---|---|---|\n"
    )
    assert list(broken_links(page)) == ["gone.md", "page.md#gone", "gone.png"]
