"""Last layer: groups blocks of prose into findings, each with all that is said about its place."""

import re
from dataclasses import dataclass, replace

from calibrate.findings.blocks import PART_LABEL, Block, split_blocks
from calibrate.findings.limits import check_count
from calibrate.findings.locations import Locator, Mention, line_range
from calibrate.findings.resolve import place
from calibrate.findings.sections import Section, heading_level, is_praise, names_a_fault, sections_of
from calibrate.findings.signals import is_clean, says_clean, stated_confidence, stated_severity
from calibrate.findings.unnumbered import unnumbered_findings
from calibrate.findings.values import as_severity
from calibrate.records.finding import Finding, Severity

_CLOSING = re.compile(r"\W{0,12}(?:summary|overall|verdict|conclusion|next steps|the rest|found \d+ )", re.I)
_REFERENCE = re.compile(
    r"\b(?:see(?: also)?|cf|like|unlike|compare(?: with)?|as (?:in|on|at)|callers?(?: in| at)?"
    r"|(?:called|defined|declared|used|documented|set) (?:from|in|at|by|on))\W{1,4}$",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s(?=[A-Z`])")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NEARBY_LINES = 3
_RECAPS = ("summary", "advice")


@dataclass
class _Draft:
    where: Mention
    anchor: Block
    """The block that gave the place."""
    parts: list[str]
    titled: bool
    """It has a section to itself, so a place named in passing is part of the explanation."""


class _Grouper:
    def __init__(self, locator: Locator, sections: dict[int, Section], places_trail: bool) -> None:
        self._sections = sections
        self.used: set[int] = set()
        self._tree = locator.tree
        self._places_trail = places_trail
        self.drafts: list[_Draft] = []
        self._open: _Draft | None = None
        self._pending: list[Block] = []  # said before any place was given
        self._only_file = next(iter(self._tree.changed)) if len(self._tree.changed) == 1 else None
        self._file: Mention | None = None  # the file that a lone "Line 12" is in
        self._file_level = 0
        self._line_column: int | None = None

    def feed(self, block: Block) -> None:
        if self._sections[id(block)].title is block and not PART_LABEL.match(block.lines[0]):
            self._open, self._pending = None, []
        if block.kind == "row" and (not self._open or self._open.anchor.kind == "row" or block.mentions):
            self._read_row(block)
            return
        self._note_file(block)
        places = self._places(block)
        if self._open and self._continues(self._open, block, places):
            self._open.parts.append(_spaced(block))
            self.used.add(id(block))
        elif places:
            self._start(block, places)
        else:
            if self._open or self._is_title(block):
                self._pending = []
            self._open = None
            if block.kind != "rule":
                self._pending.append(block)

    def _is_title(self, block: Block) -> bool:
        if PART_LABEL.match(block.lines[0]):
            return False
        if block.kind == "item":
            return not self._pending or (self._pending[0].kind, self._pending[0].indent) >= (
                "item",
                block.indent,
            )
        return block.kind in ("heading", "rule")

    def _note_file(self, block: Block) -> None:
        level = heading_level(block)
        if block.kind == "heading" and level <= self._file_level and not PART_LABEL.match(block.lines[0]):
            self._file, self._file_level = None, 0
        named = next((mention for mention in block.mentions if mention.names_file), None)
        if named and named.line is not None and named is not block.mentions[0]:
            return  # a place of its own, which says nothing about the lone line before it
        if named and (block.kind == "heading" or block.leads or not (self._open or self._file_level)):
            self._file = named
            self._file_level = level if block.kind == "heading" else self._file_level
        elif named and block.lines[-1].rstrip().endswith(":"):
            self._file = named

    def _places(self, block: Block) -> list[Mention]:
        """The block's mentions of a line, each with its file, less those that only refer to other code."""
        text, places = block.text, []
        named = next((m for m in block.mentions if m.names_file and m.line is None), self._file)
        for index, mention in enumerate(block.mentions):
            if mention.names_file:
                named = mention
                if mention.line is None and text.startswith(" (file-level)", mention.stop):
                    mention = replace(mention, line=0)
            elif mention.line is not None:
                following = block.mentions[index + 1 : index + 2]
                if following and text[mention.stop : following[0].start][:9].strip(" `*[") in ("of", "in"):
                    named = following[0]
                if not named and not (block.leads and index == 0):
                    continue
                mention = replace(mention, file=named.file if named else self._only_file)
            if mention.line is None or _REFERENCE.search(text[max(0, mention.start - 30) : mention.start]):
                continue
            places.append(mention)
        # A link's label may be a bare name that only its target settles.
        resolved = [mention for mention in places if mention.file]
        if places and not places[0].file and not (resolved and resolved[0].line == places[0].line):
            is_item = block.leads or block.kind in ("item", "heading")
            if block.leads or (is_item and not resolved):
                return places[:1]
        if resolved or self._open or not block.mentions:
            return resolved
        # The block's only line may follow a word like "see", and still be its place.
        return [m for m in block.mentions if m.file and m.line][:1]

    def _continues(self, draft: _Draft, block: Block, places: list[Mention]) -> bool:
        anchor, first_line = draft.anchor, block.lines[0]
        if block.kind == "code":
            return True
        if block.kind == "rule" or anchor.kind == "row" or _CLOSING.match(first_line):
            return False
        nested = block.indent > anchor.indent
        if not places:
            if block.bare:
                return False
            if PART_LABEL.match(first_line) or nested:
                return True
            if block.kind == "heading":
                return anchor.kind == "heading" and 7 >= heading_level(block) > heading_level(anchor)
            if block.kind == "item":
                numbered = first_line.lstrip(" *")[:1].isdigit()
                return anchor.kind == "heading" or (not numbered and (anchor.kind != "item" or anchor.bare))
            return True
        where = places[0]
        same_place = where.file == draft.where.file and _overlap(where, draft.where)
        if block.kind == "heading":
            return False
        if PART_LABEL.match(first_line) and not block.leads:
            return same_place or nested or draft.titled
        if nested and anchor.kind == "item":
            return same_place or not block.leads
        if block.kind == "item" and anchor.kind == "item" and not anchor.bare:
            return False
        if block.leads:
            return same_place and (anchor.kind == "heading" or (anchor.bare and len(draft.parts) == 1))
        return draft.titled or (same_place and block.after_blank)

    def _start(self, block: Block, places: list[Mention]) -> None:
        pending, self._pending = self._pending, []
        parents = [i for i, b in enumerate(pending) if b.kind == "item" and b.indent < block.indent]
        pending = pending[parents[-1] :] if parents and pending[0].kind != "item" else pending
        title = pending[0] if pending else None
        if block.kind == "heading" or not title:
            pending = []
        elif "┆" in block.lines[0]:  # a listing, whose message stands above the code
            pending = pending[-1:]
        elif not (block.bare and (title.kind != "paragraph" or self._places_trail)):
            under_item = title.kind == "item" and block.indent > title.indent
            under_heading = block.kind == "paragraph" and (title.kind == "heading" or title.bare)
            pending = pending if under_item or under_heading else []
        titled = block.kind == "heading" or block.bare
        # Every finding of a section may sit under one title, which is then part of none but the first.
        self.used.update(map(id, [*pending, block]))
        before = [_spaced(earlier) for earlier in pending]
        for where, text in _by_sentence(block, places):
            self._open = _Draft(where, block, [*before, text], titled)
            self._keep(self._open)
            before = []
        if block.bare and self._places_trail:
            self._open = None

    def _read_row(self, block: Block) -> None:
        self._open, self._pending = None, []
        cells = [cell.strip(" *`").lower() for cell in _CELL_BORDER.split(block.text)]
        for index, cell in enumerate(cells):
            if re.fullmatch(r"lines?(?:\(s\))?(?: ?(?:#|no\.?|numbers?|range))?", cell):
                self._line_column = index
                return
        named = next((mention for mention in block.mentions if mention.names_file), self._file)
        where = next((mention for mention in block.mentions if mention.line is not None), None)
        line, end = (where.line, where.end_line) if where else (None, None)
        if self._line_column is not None and self._line_column < len(cells):
            in_column = line_range(cells[self._line_column])
            line, end = in_column if in_column[0] is not None else (line, end)
        if line is not None and (named or self._line_column is not None):
            self._keep(
                _Draft(
                    Mention(0, 0, True, named.file if named else None, line, end), block, [block.text], False
                )
            )

    def _keep(self, draft: _Draft) -> None:
        self.drafts.append(draft)
        check_count(len(self.drafts))


def _spaced(block: Block) -> str:
    return "\n" + block.text if block.after_blank else block.text


def _overlap(one: Mention, other: Mention) -> bool:
    first, second = one.line or 0, other.line or 0
    return first <= (other.end_line or second) + _NEARBY_LINES and (
        second <= (one.end_line or first) + _NEARBY_LINES
    )


def _by_sentence(block: Block, places: list[Mention]) -> list[tuple[Mention, str]]:
    """A running paragraph may go through several findings; an item is about its first place."""
    text = block.text
    cuts, previous = [(places[0], 0)], places[0]
    for where in places[1:] if block.kind == "paragraph" else ():
        last = cuts[-1][0]
        elsewhere = where.file != last.file or not _overlap(where, last)
        ends = list(_SENTENCE_END.finditer(text, previous.stop, where.start + 1))
        if elsewhere and ends and (where.names_file or not block.leads):
            cuts.append((where, ends[-1].end()))
        previous = where
    stops = [start for _, start in cuts[1:]] + [len(text)]
    return [(where, text[start:stop]) for (where, start), stop in zip(cuts, stops, strict=True)]


def read_prose(text: str, locator: Locator) -> list[Finding]:
    clean = says_clean(text)
    findings = _read(list(split_blocks(text, locator)), locator, clean)
    if not any(finding.line for finding in findings) and ("```" in text or "~~~" in text) and not clean:
        # The whole review may be inside a fence.
        unfenced = _read(list(split_blocks(text, locator, fences=False)), locator, clean)
        return unfenced if not findings or any(finding.line for finding in unfenced) else findings
    return findings


def _read(blocks: list[Block], locator: Locator, clean: bool) -> list[Finding]:
    sections = sections_of(blocks)
    grouper = _Grouper(locator, sections, bool(blocks) and blocks[-1].bare and blocks[-1].has_line)
    for block in blocks:
        grouper.feed(block)
    drafts = grouper.drafts
    for where, group in unnumbered_findings(blocks, sections, grouper.used, locator, clean=clean):
        drafts.append(_Draft(where, group[0], [_spaced(block) for block in group], titled=False))
        check_count(len(drafts))
    order = {id(block): index for index, block in enumerate(blocks)}
    reported = {(d.where.file, d.where.line) for d in drafts if sections[id(d.anchor)].purpose not in _RECAPS}
    findings = []
    for draft in sorted(drafts, key=lambda draft: order[id(draft.anchor)]):
        where, section = draft.where, sections[id(draft.anchor)]
        text = "\n".join(draft.parts).lstrip("\n").rstrip()
        if len(draft.parts) == 1 and is_clean(text[where.stop :]):
            continue
        if is_praise(text, section, review_is_clean=clean):
            continue
        if section.purpose in _RECAPS and (where.file, where.line) in reported:
            continue
        if section.purpose == "summary" and reported and not names_a_fault(text):
            continue
        finding = Finding(
            file=where.file,
            line=where.line,
            end_line=where.end_line,
            text=text,
            severity=stated_severity(text) or _severity_in_cell(draft.anchor) or section.severity,
            confidence=stated_confidence(text),
        )
        findings.append(place(finding, locator.tree))
    return findings


def _severity_in_cell(block: Block) -> Severity | None:
    cells = block.text.split("|") if block.kind == "row" else []
    return next(filter(None, (as_severity(re.sub(r"\W", "", cell)) for cell in cells)), None)
