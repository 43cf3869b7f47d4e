"""Groups a review's outline into entries: each is all that is said about one thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from calibrate.findings.locations import Mention, line_range
from calibrate.findings.outline import BOLD_TITLE, NUMBERED, Block
from calibrate.findings.sections import CLOSING, Purpose
from calibrate.findings.signals import is_clean, stated_severity
from calibrate.findings.values import as_severity
from calibrate.schema.finding import Severity

_FIELD = re.compile(r"\W*+\w++(?: \w++){0,2}\**[:\uff1a]")
_LINE_COLUMN = re.compile(r"lines?(?:\(s\))?(?: ?(?:#|no\.?|numbers?|range))?")
_NEARBY_LINES = 3


@dataclass(frozen=True)
class Surroundings:
    """What the titles above an entry say about it."""

    parent: Block
    purpose: Purpose | None = None
    severity: Severity | None = None
    file: Mention | None = None


@dataclass
class Item:
    head: Block
    context: Surroundings
    nodes: list[Block] = field(default_factory=list)
    place: Mention | None = None
    """The first line that it names."""
    anchored: bool = False
    """A line of it is only a place, so places named in passing are part of the explanation."""

    def add(self, node: Block) -> "Item":
        for part in node.walk():
            self.nodes.append(part)
            if part.kind != "code":
                self.place = self.place or _first_line(part)
                self.anchored |= part.anchor is not None
        return self

    @property
    def text(self) -> str:
        parts = ("\n" * node.after_blank + node.text for node in self.nodes if node.lines)
        return "\n".join(parts).lstrip("\n").rstrip()


def _first_line(node: Block) -> Mention | None:
    return next((m for part in node.walk() for m in part.mentions if m.line is not None), None)


def is_near(one: Mention, other: Mention) -> bool:
    first, second = one.line or 0, other.line or 0
    return (
        (one.file == other.file or not (one.names_file and other.names_file))
        and first <= (other.end_line or second) + _NEARBY_LINES
        and second <= (one.end_line or first) + _NEARBY_LINES
    )


def _is_label(node: Block) -> bool:
    """A title such as "Suggested fix", over a part of a finding."""
    return len(re.findall(r"\w+", node.text)) <= 2 and not NUMBERED.match(node.text)


def _is_badged(node: Block, first: Block) -> bool:
    """A bot's comment: a title, a line in bold, and then no list of findings."""
    if not node.lines or node.kind != "section" or not first.text.startswith("**") or first.mentions:
        return False
    parts = [part for part in node.walk() if part.kind != "code" and part.has_line]
    if node.level:
        return len(parts) == 1 and parts[0].kind == "text"
    return all(part.bare for part in parts) and not re.search(r"\(\d+\)", node.text)


def _is_group(node: Block, context: Surroundings) -> bool:
    """Whether a section or item holds several entries, or is one."""
    if not node.children or node.has_line:
        return False
    placed = [child for child in node.children if child.is_placed and child.kind != "code"]
    if node.purpose or (node.bare and not any(child.bare for child in placed[:1])):
        return True
    first = next((child for child in node.children if child.kind != "rule"), node)
    if _is_badged(node, first):
        return False
    if sum(child.leads and not child.bare for child in placed) > 1:
        return not placed[0].bare
    if node.kind == "item" or NUMBERED.match(node.text):
        return sum(child.kind in ("section", "row") and not _is_label(child) for child in placed) > 1
    if any(c.kind == "section" and (c.purpose or (c.level and not _is_label(c))) for c in node.children):
        return not (placed and placed[0].bare and len(placed) == 1)
    anchors = [child for child in placed if child.anchor is not None]
    if anchors:
        return len(anchors) > 1
    if any(
        c.kind != "text" and not (c.kind == "item" and _FIELD.match(c.text) and not c.leads) for c in placed
    ):
        return not (stated_severity(node.text) and not _is_label(node))
    is_finding = context.purpose == "faults" or stated_severity(node.text)
    return len(placed) != 1 and not is_finding


def _belongs(node: Block, entry: Item, *, places_trail: bool, items_follow: bool) -> bool:
    head, place = entry.head, _first_line(node) if node.is_placed else None
    if node.kind == "code":
        return True
    if node.kind == "section":
        is_part = node.level == 0 or (
            node.level == BOLD_TITLE and (_is_label(node) or (len(entry.nodes) == 1 and head.kind == "text"))
        )
        repeats = not place or bool(entry.place and is_near(place, entry.place))
        return is_part and repeats and bool(entry.place) and not (node.purpose or node.mentions)
    if head.kind in ("section", "row") or CLOSING.match(node.text) or (node.bare and not place):
        return False
    if node.kind == "item" and NUMBERED.match(node.text):
        return False
    # Paragraphs between numbered items are the body of the first, though not indented.
    is_body = node.kind == "text" and bool(NUMBERED.match(head.text)) and (items_follow or not entry.place)
    if place and not entry.place:
        if node.bare:
            return head.kind == "item" or head.bare or places_trail
        return is_body and not node.leads
    if place and entry.place:
        if node.kind == "item" and head.kind == "item" and not head.bare:
            return False
        if node.leads or node.anchor is not None:
            return is_near(place, entry.place) and entry.anchored and node.anchor is None
        return entry.anchored or is_body or (node.after_blank and is_near(place, entry.place))
    if head.kind == "item":
        return is_body or (head.bare and (node.kind == "text" or bool(_FIELD.match(node.text))))
    if places_trail:
        return not entry.place and node.kind == "text"
    return bool(entry.place) or (head.bare and node.kind == "text")


def _in_row(row: Block, column: int | None) -> Block:
    """A table may give the line in a column of its own."""
    cells = re.split(r"(?<!\\)\|", row.text)
    line, end = line_range(cells[column]) if column is not None and column < len(cells) else (None, None)
    # In a table that says nothing about each file, the column counts lines.
    if line is None or all(len(cell.split()) < 3 for cell in cells):
        return row
    named = next((mention for mention in row.mentions if mention.names_file), Mention(0, 0, False, None))
    return replace(row, mentions=[replace(named, line=line, end_line=end)], has_line=True, leads=True)


def _folded(nodes: list[Block]) -> list[Block]:
    """Some bots give a comment's place only in a fenced prompt, folded away under the comment."""
    folded: list[Block] = []
    start = 0
    for node in nodes:
        folded.append(node)
        is_details = node.kind == "section" and not node.level
        if is_details and any(child.kind == "code" and child.has_line for child in node.children):
            folded[start:] = [Block("section", children=folded[start:], has_line=True)]
        if folded[-1].kind in ("section", "rule"):
            start = len(folded)
    return folded


def entries(parent: Block, context: Surroundings) -> Iterator[Item]:
    named = next((mention for mention in parent.mentions if mention.names_file), context.file)
    words = re.findall(r"[A-Za-z]+", parent.text) if parent.purpose == "faults" else []
    # A whole review may stand under the title "Review summary".
    purpose = parent.purpose or (None if context.purpose == "summary" else context.purpose)
    if purpose == "faults" and parent.children and is_clean(parent.children[0].text.partition(". ")[0]):
        purpose = "summary"  # what follows "No findings." tells what was checked
    context = Surroundings(
        parent, purpose, next(filter(None, map(as_severity, words)), context.severity), named
    )
    nodes = _folded(parent.children)
    last = next((node for node in reversed(nodes) if node.has_line), None)
    places_trail = bool(last and last.bare and (last is nodes[-1] or "┆" in last.text))
    last_item = max((index for index, node in enumerate(nodes) if node.kind == "item"), default=0)
    entry, column = None, None
    for index, node in enumerate(nodes):
        if context.purpose == "praise" and index > last_item and nodes[last_item].kind == "item":
            context = replace(context, purpose=None)  # praise ends with its list
        if node.kind == "row":
            cells = [cell.strip(" *`").lower() for cell in node.text.split("|")]
            column = next((i for i, cell in enumerate(cells) if _LINE_COLUMN.fullmatch(cell)), column)
            node = _in_row(node, column)
        if (
            entry
            and node.kind != "rule"
            and not (node.kind == "row" and node.has_line)
            and _belongs(node, entry, places_trail=places_trail, items_follow=index < last_item)
        ):
            entry.add(node)
            continue
        if entry:
            yield entry
        entry = None
        if _is_group(node, context):
            yield from entries(node, context)
        elif node.kind != "rule":
            file = next((mention for mention in node.mentions if mention.names_file), None)
            if file and node.kind == "text" and (file.line is None or node.leads) and not named:
                context = replace(context, file=file)
            entry = Item(node, context).add(node)
    if entry:
        yield entry
