"""Turns Markdown or plain text into a tree of sections, list items, paragraphs, rows and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from textwrap import dedent
from typing import TYPE_CHECKING, Literal

from calibrate.findings.formats.linters import is_fixed_line
from calibrate.findings.limits import UnusableReview
from calibrate.findings.locations import Locator, Mention, line_range
from calibrate.findings.logs import is_info_line, without_timestamp

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["section", "item", "text", "row", "code", "rule"]

NUMBERED = re.compile(r"[#*\s]*+(?:\d{1,4}[.)]|(?:finding|issue|bug|problem) #?\d)", re.I)
_NUMBERED_TITLE = 7  # a line such as `**1. Title**` ranks below Markdown's six levels
_RULE = re.compile(r"\s*+[-=_*─━═]{3,}+\s*+$")
_ROW = re.compile(r"\s*+\|.*\|\s*+|\|[^|]*+\|.*+")  # The closing bar is optional.
_LINE_COLUMN = re.compile(r"lines?(?:\(s\))?(?: ?(?:#|no\.?|numbers?|range))?")
_LINK_TAG = re.compile(r"""<a href=["']([^"'<>]*+)["'][^<>]*+>""")
_BADGE = re.compile(
    r"""<img\b[^<>]{0,999}?\balt=["'](?:(?:severity|priority):? )?(\w++)"""
    r"""(?: (?:severity|priority|badge))?["'][^<>]*+>""",
    re.I,
)
_TAG = re.compile(
    r"</?(?:details|summary|blockquote|table|t[rdh]|strong|br?|a|p|img|sub|picture|source)\b[^<>]*+>"
    r"|&nbsp;|<!--[^<>]*+>"
)
_LABEL = r"\w{1,20}+(?: \w{1,20}+)?\**[:\uff1a]"
_BEFORE_PLACE = re.compile(rf"[\W\d]*+(?:{_LABEL}|(?:at|in|on)\b)?\W*+(?:https?\W*+)?", re.I)
_AFTER_PLACE = re.compile(r"(?:[\W\d]++|file-level|https?\b|(?:of|and|etc)\b)*+")
_LEAD = re.compile(r"[\W\d]*+(?:(?:\w{1,20}+\**[:\]]|[A-Z]{3,9}\b|(?i:at|in|on)\b)\W*+){0,3}")
_MAX_MARKDOWN_CHARS = 1_000_000
_MAX_NESTING = 60


@dataclass
class Block:
    """`text` and `mentions` are its own: a section's title, an item's first paragraph."""

    kind: Kind
    level: int = 0
    """A section's rank; 0 for the document and for `<details>`, which end at a mark of their own."""
    after_blank: bool = False
    lines: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    children: list["Block"] = field(default_factory=list)
    size: int = 0
    has_line: bool = False
    leads: bool = False
    """It opens with a place."""
    bare: bool = False
    """It is a place and nothing else."""
    anchor: int | None = None
    """Where its first line that is only a numbered place starts."""

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def indent(self) -> int:
        return _indent(self.lines[0]) if self.lines else 0

    @cached_property
    def is_placed(self) -> bool:
        return self.has_line or any(child.is_placed for child in self.children if child.kind != "code")

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def add(self, line: str, mentions: list[Mention]) -> None:
        bare, numbered = _is_bare(line, mentions), any(m.line is not None for m in mentions)
        self.bare = bare and (self.bare or not self.lines)
        self.leads |= not self.lines and _leads(line, mentions)
        self.has_line |= numbered
        if bare and numbered and self.anchor is None:
            self.anchor = self.size
        self.mentions += [replace(m, start=m.start + self.size, stop=m.stop + self.size) for m in mentions]
        self.lines.append(line)
        self.size += len(line) + 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_bare(line: str, mentions: list[Mention]) -> bool:
    if not mentions:
        return False
    gaps = zip((m.stop for m in mentions), [*(m.start for m in mentions[1:]), len(line)], strict=True)
    return bool(_BEFORE_PLACE.fullmatch(line[: mentions[0].start])) and all(
        _AFTER_PLACE.fullmatch(line[start:stop]) for start, stop in gaps
    )


def _leads(line: str, mentions: list[Mention]) -> bool:
    return any(m.line is not None for m in mentions) and bool(_LEAD.fullmatch(line[: mentions[0].start]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Only these rules: the others take plain text for markup, or take quadratic time.
    parser = MarkdownIt("zero", {"maxNesting": _MAX_NESTING}).enable(["fence", "heading", "hr", "list"])
    return parser.disable(["inline", "text_join"])


def _blocks(lines: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each block's type and lines. Output too large to be a written review is read as plain lines."""
    source = "\n".join(lines)
    if len(source) > _MAX_MARKDOWN_CHARS:
        yield "paragraph_open", 0, len(lines)
        return
    for token in _parser().parse(source):
        if token.level >= _MAX_NESTING - 1:  # the parser would drop the rest
            raise UnusableReview("the lists in the output are nested too deeply to read")
        start, stop = token.map or (0, 0)
        yield token.type, start, stop


class _Builder:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self.stack = [Block("section")]
        self._open: Block | None = None  # the paragraph that the next line may continue
        self._line_column: int | None = None

    def _append(self, node: Block) -> Block:
        self.stack[-1].children.append(node)
        self._open = None
        return node

    def _push(self, node: Block) -> Block:
        if len(self.stack) > _MAX_NESTING:
            raise UnusableReview("the sections in the output are nested too deeply to read")
        while node.level and self.stack[-1].level >= node.level:
            self.stack.pop()
        self.stack.append(self._append(node))
        return node

    def _close(self, kind: Kind) -> None:
        """Ends the innermost item or `<details>`. A closing tag may stand on an item's last line."""
        depths = [i for i, node in enumerate(self.stack) if i and node.kind == kind and not node.level]
        del self.stack[depths[-1] if depths else len(self.stack) :]
        self._open = None

    def block(self, type: str, lines: list[str], after_blank: bool) -> None:
        self._open = None
        if type == "list_item_open":
            self._push(Block("item", after_blank=after_blank))
        elif type == "list_item_close":
            self._close("item")
        elif type == "hr":
            while self.stack[-1].level >= _NUMBERED_TITLE:
                self.stack.pop()
            self._append(Block("rule"))
        elif type == "heading_open":
            level = lines[0].split("# ")[0].count("#") + 1
            node = Block("section", min(level, 6), after_blank=True)
            self._push(node).add(lines[0], self._locator.mentions(lines[0]))
        elif type == "fence":
            node = self._append(Block("code", after_blank=after_blank))
            for line in lines:
                mentions = self._locator.mentions(line) if re.match(_LABEL, line) else []
                node.add(line, mentions if _is_bare(line, mentions) else [])
        elif type == "paragraph_open":
            for line in lines:
                if not line.strip():
                    self._open, after_blank = None, True
                elif (line := without_timestamp(line)) and not (is_info_line(line) or is_fixed_line(line)):
                    self._markup(line, after_blank)
                    after_blank = False

    def _markup(self, line: str, after_blank: bool) -> None:
        if "<" not in line or any("<" in code for code in line.split("`")[1::2]):
            self._line(line, after_blank)
            return
        if "<details" in line:
            self._push(Block("section", after_blank=True))
        if (text := _TAG.sub("", _LINK_TAG.sub(r"(\1) ", _BADGE.sub(r"[\1]", line)))).strip():
            self._line(text, after_blank)
        if "<summary" in line:
            self._open = None
        for _ in range(line.count("</details>")):
            self._close("section")

    def _row(self, line: str, mentions: list[Mention]) -> None:
        """A table may give the line in a column of its own."""
        cells = re.split(r"(?<!\\)\|", line)
        siblings = self.stack[-1].children
        if not siblings or siblings[-1].kind != "row":
            titles = (cell.strip(" *`").lower() for cell in cells)
            self._line_column = next((i for i, t in enumerate(titles) if _LINE_COLUMN.fullmatch(t)), None)
        first, last = line_range(dict(enumerate(cells)).get(self._line_column or 0, ""))
        row = self._append(Block("row"))
        # In a table that says nothing about each file, the column counts lines.
        if first is not None and any(len(cell.split()) > 2 for cell in cells):
            named = next((m for m in mentions if m.names_file), Mention(0, 0, False, None))
            row.add(line, [replace(named, line=first, end_line=last)])
            row.leads = True
        else:
            row.add(line, mentions)
            row.leads = row.has_line and line[: mentions[0].start].rstrip(" `*[").endswith("|")

    def _line(self, line: str, after_blank: bool) -> None:
        mentions, parent = self._locator.mentions(line), self.stack[-1]
        if len(self.stack) > 1 and not parent.lines and not parent.children:
            node = self._open = parent
        elif _RULE.match(line):
            self._append(Block("rule"))
            return
        elif _ROW.fullmatch(line):
            self._row(line, mentions)
            return
        elif parent.kind != "item" and not line[0].isspace() and NUMBERED.match(line):
            node = self._push(Block("section", _NUMBERED_TITLE, after_blank=True))
        elif self._open and not _starts_anew(self._open, line, mentions):
            node = self._open
        else:
            node = self._open = self._append(Block("text", after_blank=after_blank))
        node.add(line, mentions)


def _starts_anew(paragraph: Block, line: str, mentions: list[Mention]) -> bool:
    """Tools print one finding a line, with no blank line between."""
    if not mentions or (paragraph.leads and not paragraph.bare and _indent(line) > paragraph.indent):
        return False
    if _is_bare(line, mentions):  # it belongs to the title just above it
        return paragraph.has_line
    if paragraph.kind == "item" and not paragraph.bare and line[0].isspace():  # a wrapped line
        return False
    if paragraph.kind == "text" and paragraph.has_line and not line[0].isspace():
        return any(m.file and m.line for m in mentions) or _leads(line, mentions)
    return _leads(line, mentions)


def parse_blocks(text: str, locator: Locator) -> Block:
    if text.lstrip().startswith("• ") and not re.search(r"\n\S", text.lstrip()):
        text = dedent(text.replace("•", " ", 1))  # an agent's whole message, under one bullet
    lines = re.sub(r"(?m)^( *+)• ", r"\1- ", re.sub(r"(?m)^ {0,3}(?:> ?)++", "", text)).split("\n")
    builder = _Builder(locator)
    for type, start, stop in _blocks(lines):
        own = lines[start:stop] if type in ("heading_open", "fence", "paragraph_open") else []
        builder.block(type, own, after_blank=start > 0 and not lines[start - 1].strip())
    return builder.stack[0]
