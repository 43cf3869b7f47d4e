"""Cuts prose and Markdown into headings, list items, paragraphs, rows and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from calibrate.findings.locations import Locator, Mention
from calibrate.findings.signals import is_log_line

Kind = Literal["heading", "item", "paragraph", "row", "code", "rule"]

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)[^`]*+")
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("rule", re.compile(r"\s*+(?:[-=_*─━═]{3,}+\s*+$|\*{5,}+ )")),
    ("heading", re.compile(r" {0,3}#{1,6}(?: |$)|\*\*[^*]{1,200}+\*\*:?\s*+$")),
    ("heading", re.compile(r"\W{0,3}(?:finding|issue|bug|problem) #?\d{1,4}\b", re.I)),
    ("item", re.compile(r"\s*+(?:[-*+•]|\**\d{1,5}[.)])\s")),
    ("row", re.compile(r"\s*+\|.*\|")),
)
_TAG = r"(?:critical|high|medium|low|major|minor|error|warning|warn|info|note|nit|bug|issue|P\d)"
_PLACE_LABEL = r"(?:files?|path|location|where|at|in|on)"
_LEAD = re.compile(rf"\W*+(?:\d{{1,5}}[.)]\W*+)?(?:(?:{_TAG}|{_PLACE_LABEL})\b\W*+){{0,3}}", re.I)
_PLACE_ONLY = re.compile(rf"(?:[\W\d]++|{_PLACE_LABEL}\b|file-level|https?\b|of\b)*+", re.I)
PART_LABEL = re.compile(
    r"\W{0,12}(?:(?:suggested |proposed |recommended )?(?:fix|change)|suggestion|recommendation|impact|why"
    r"|problem|issue|description|details?|explanation|evidence|example|severity|before|after|current"
    r"|comment|confidence|category|type)(?: code| it matters)?\**(?::|$)",
    re.I | re.M,
)
_MAX_LEAD_CHARS = 60


@dataclass(slots=True)
class Block:
    kind: Kind
    indent: int
    lines: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    """Positions count from the start of `text`."""
    size: int = 0
    after_blank: bool = False
    leads: bool = False
    """It opens with a place, or has a line that is only a place."""
    bare: bool = True
    """It is a place and nothing else."""
    has_line: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def add(self, line: str, mentions: list[Mention], bare: bool = False) -> None:
        self.mentions += [
            Mention(m.start + self.size, m.stop + self.size, m.names_file, m.file, m.line, m.end_line)
            for m in mentions
        ]
        self.lines.append(line)
        self.size += len(line) + 1
        self.bare &= bare
        self.has_line |= any(mention.line is not None for mention in mentions)


def _is_bare(line: str, mentions: list[Mention]) -> bool:
    edges = [0, *(edge for mention in mentions for edge in (mention.start, mention.stop)), len(line)]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return bool(mentions) and all(_PLACE_ONLY.fullmatch(line[start:stop]) for start, stop in gaps)


def split_blocks(text: str, locator: Locator, *, fences: bool = True) -> Iterator[Block]:
    """With `fences` off, fenced text is read like any other."""
    block: Block | None = None
    fence, after_blank = "", False
    for line in text.split("\n"):
        marker = _FENCE.fullmatch(line)
        if fence and block:
            block.add(line, [])
            if marker and marker[1].startswith(fence) and line.strip() == marker[1]:
                fence = ""
            continue
        if not line.strip() or (marker and not fences):
            after_blank = True
            continue
        if is_log_line(line):
            continue
        kind: Kind = next((name for name, pattern in _KINDS if pattern.match(line)), "paragraph")
        if marker:
            kind, fence = "code", marker[1]
        mentions = [] if marker else locator.mentions(line)
        bare = _is_bare(line, mentions)
        first = mentions[0] if mentions else None
        leads = bool(
            first
            and (bare or first.line is not None or any(m.line for m in mentions))
            and first.start < _MAX_LEAD_CHARS
            and _LEAD.fullmatch(line[: first.start])
            and not (block and block.has_line and "┆" in line)
        )
        # A line that is only a place belongs to the title just above it.
        if not (
            block
            and kind == "paragraph"
            and block.kind in ("paragraph", "item")
            and not after_blank
            and (not leads or (bare and not block.has_line))
            and not (block.has_line and _starts_next_finding(block, mentions, line))
        ):
            if block:
                yield block
            block = Block(kind, len(line) - len(line.lstrip()), after_blank=after_blank)
        block.leads |= leads
        block.add(line, mentions, bare)
        after_blank = False
    if block:
        yield block


def _starts_next_finding(block: Block, mentions: list[Mention], line: str) -> bool:
    """One finding a line, each with its place at the end or in the middle."""
    return block.kind == "paragraph" and not line[0].isspace() and any(m.file and m.line for m in mentions)
