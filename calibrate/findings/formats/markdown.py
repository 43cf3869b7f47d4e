"""Reads Markdown and plain text whose layout shows what the findings are, and declines any other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from calibrate.findings.clean import has_clean_phrase
from calibrate.findings.formats.markdown_blocks import NUMBERED, Block, parse_blocks
from calibrate.findings.labels import stated_confidence, stated_severity
from calibrate.findings.limits import check_count
from calibrate.findings.locations import Locator, Mention
from calibrate.findings.quotes import quoted_code
from calibrate.findings.resolve import place
from calibrate.findings.values import as_severity
from calibrate.schema.finding import Finding, Severity

# A title made only of these and a severity, such as "Minor issues (2)", stands over findings.
_TITLE_NOUNS = frozenset(
    ("finding", "issue", "bug", "problem", "comment", "suggestion", "priority", "severity")
)
_BOLD_LINE = re.compile(r"[^\w*]{0,3}\*\*[^*\n]++\*\*\s*+")
_CHECKBOX = re.compile(r"\s*+[-*+] \[[ xX]\]")
_COLUMN_OR_RULE = re.compile(r"(?:^\s*+|:)1:\d|\[[a-z-]++\]$")


@dataclass(frozen=True)
class _Group:
    """One list, table, or run of headings or paragraphs, with what the titles above it say."""

    file: Mention | None = None
    severity: Severity | None = None
    is_titled: bool = False
    """A title says that it holds findings, by naming a file, a severity or "Issues"."""


@dataclass
class _Entry:
    """All that is said about one thing."""

    group: _Group
    blocks: list[Block] = field(default_factory=list)
    line: int | None = None
    """The first line that it names."""
    has_place_line: bool = False
    """One of its lines is only a place."""

    def add(self, block: Block) -> "_Entry":
        for part in block.walk():
            self.blocks.append(part)
            self.line = _first_line(part) if self.line is None else self.line
            self.has_place_line |= part.anchor is not None
        return self

    @property
    def has_line(self) -> bool:
        return self.line is not None

    @property
    def head(self) -> Block:
        return self.blocks[0]

    @property
    def text(self) -> str:
        parts = ("\n" * block.after_blank + block.text for block in self.blocks if block.lines)
        return "\n".join(parts).lstrip("\n").rstrip()

    @property
    def is_in_passing(self) -> bool:
        """Its place stands inside a sentence, as it might in an error message or a summary."""
        head = self.head
        is_marked = (
            head.kind == "item" or NUMBERED.match(head.text) or (head.kind == "section" and head.has_line)
        )
        return not (is_marked or head.leads or self.has_place_line or _ends_in_place(head))


def _first_line(block: Block) -> int | None:
    return next((mention.line for mention in block.mentions if mention.line is not None), None)


def _ends_in_place(block: Block) -> bool:
    """As in `Too short (cart.py:13)`. An indented one is a frame of a stack trace."""
    if not block.has_line or block.lines[-1][:1].isspace():
        return False
    last = block.mentions[-1]
    is_set_off = block.text[: last.start].rstrip("`").endswith((" (", " \u2014 "))
    return is_set_off and not block.text[last.stop :].strip("`). ")


def _under(title: Block, outer: _Group) -> _Group:
    """A new group, below a title."""
    if title.bare and not title.has_line:
        return replace(outer, file=title.mentions[0], is_titled=True)
    words = {word.removesuffix("s") for word in re.findall(r"[^\W\d]++", title.text[:200].lower())}
    rest = words - _TITLE_NOUNS
    severity = as_severity(next(iter(rest))) if len(rest) == 1 and rest != {"note"} else None
    if words and (severity or not rest):
        return replace(outer, severity=severity or outer.severity, is_titled=True)
    # Under another title, a list may as well be praise, or what was ruled out.
    return replace(outer, is_titled=outer.is_titled and not words)


def _holds_entries(block: Block) -> bool:
    """Whether a section or list item holds several entries, rather than being one."""
    if not block.children or block.has_line or block.kind not in ("section", "item"):
        return False
    placed = [child for child in block.children if child.is_placed and child.kind != "code"]
    if _under(block, _Group()).is_titled:
        return not (block.bare and any(child.bare for child in placed[:1]))
    place_lines = sum(child.anchor is not None for child in placed)
    parts = sum(
        child.kind in ("section", "row") or (child.leads and child.anchor is None) for child in placed
    )
    if block.kind == "item" or NUMBERED.match(block.text):
        return parts > 1 and not placed[0].bare
    if place_lines == 1 and (placed[0].bare or not parts):
        return placed[0].kind == "section"
    if place_lines or parts:
        return True
    return not placed or any(child.kind == "item" or _ends_in_place(child) for child in placed)


def _is_place_only(block: Block) -> bool:
    """Some bots give a comment's place only in a fenced prompt, folded away under the comment."""
    is_details = block.kind == "section" and not block.level
    if is_details and any(child.kind == "code" and child.has_line for child in block.children):
        return True
    return block.kind == "text" and block.bare and block.has_line


def _continues(entry: _Entry, block: Block, *, places_come_last: bool) -> bool:
    head = entry.head
    if block.kind == "code":
        return True
    if _is_place_only(block) and not entry.has_place_line and head.kind != "section":
        is_title = head.kind == "item" or head.bare or _BOLD_LINE.fullmatch(head.text)
        return block.kind == "section" or (not entry.has_line and bool(is_title or places_come_last))
    if block.kind == "section":  # a folded part, such as a proposed fix
        return not block.level and entry.has_line and not block.is_placed
    if block.kind in ("rule", "row") or head.kind in ("section", "row") or block.indent < head.indent:
        return False
    if head.kind == "item" and not head.bare:
        return False
    if block.bare and block.has_line and head.bare and not entry.has_line:  # `File:`, then `Line:`
        return True
    if block.bare or block.anchor is not None:
        return False
    if block.leads or _ends_in_place(block):
        return entry.has_place_line and _first_line(block) == entry.line  # it repeats the place
    if places_come_last:
        return not entry.has_line and block.kind == "text"
    if block.kind == "item":
        return entry.has_place_line and not NUMBERED.match(block.text)
    return entry.has_place_line or (head.leads and not block.has_line)


def _entries(parent: Block, outer: _Group) -> Iterator[_Entry]:
    group = own = _under(parent, outer)
    blocks = parent.children
    places_come_last = len(blocks) > 1 and _is_place_only(blocks[-1])
    entry: _Entry | None = None
    run = ""  # the kind of block that the group is made of
    for index, block in enumerate(blocks):
        # A bold line over a place is the title of the next entry.
        is_title = _BOLD_LINE.fullmatch(block.text) and any(
            b.anchor == 0 for b in blocks[index + 1 : index + 2]
        )
        if entry and not is_title and _continues(entry, block, places_come_last=places_come_last):
            entry.add(block)
            continue
        if entry:
            yield entry
        # A paragraph between two lists parts them, unless their numbers run on.
        is_new_run = block.kind != run and not re.match(r"\s*+(?!1\D)\d++[.)]", block.text)
        if block.kind != "rule" and is_new_run:
            title = entry.head if entry and run == "text" and not entry.has_line else None
            group = _under(title, own) if title and _under(title, _Group()).is_titled else replace(own)
        entry, run = None, run if block.kind == "rule" else block.kind
        if _holds_entries(block):
            yield from _entries(block, group)
        elif block.kind != "rule":
            if block.kind == "text" and block.bare and not block.has_line:
                group = _under(block, own)
            entry = _Entry(group).add(block)
    if entry:
        yield entry


def _place(entry: _Entry, locator: Locator) -> Mention | None:
    """The place in its title, else one on a line of its own, else the first that it names, else its file."""
    mentions = [(block, mention) for block in entry.blocks for mention in block.mentions]
    named = next((m for _, m in mentions if m.names_file), entry.group.file)
    lines = [(block, mention) for block, mention in mentions if mention.line is not None]
    if not lines:
        return named and replace(named, line=0)

    def rank(found: tuple[Block, Mention]) -> int:
        block, mention = found
        if block is entry.head and (block.leads or block.kind == "section"):
            return 0
        return 1 if block.anchor is not None and mention.start >= block.anchor else 2 if mention.file else 3

    _, best = min(lines, key=rank)
    if best.names_file:  # a link's label may be a bare name that only its target settles
        return best if best.file else next((m for _, m in lines if m.file and m.line == best.line), best)
    before = mentions[: next(index for index, (_, m) in enumerate(mentions) if m is best)]
    named = next((m for _, m in reversed(before) if m.names_file), entry.group.file or named)
    changed = locator.tree.changed
    return replace(best, file=named.file if named else next(iter(changed)) if len(changed) == 1 else None)


def _finding(entry: _Entry, where: Mention, locator: Locator) -> Finding:
    text = entry.text
    if not where.line and where.file and (quoted := locator.quotes.find(quoted_code(text), where.file)):
        where = Mention(0, 0, True, *quoted)
    cells = (re.sub(r"\W", "", cell) for cell in text.split("|") if entry.head.kind == "row")
    finding = Finding(
        file=where.file,
        line=where.line,
        end_line=where.end_line,
        text=text,
        severity=stated_severity(text) or next(filter(None, map(as_severity, cells)), entry.group.severity),
        confidence=stated_confidence(text),
    )
    return place(finding, locator.tree)


def _is_listed(entry: _Entry) -> bool:
    """A list item, numbered title or table row, which is a finding if its neighbours are."""
    head = entry.head
    if head.kind == "row":
        return bool(head.mentions)
    return (head.kind == "item" and entry.text.strip("-*. \n").lower() != "none") or bool(
        NUMBERED.match(head.text)
    )


def _groups_of_findings(entries: list[_Entry]) -> dict[int, _Group]:
    """By identity: the groups in which an entry has a place of its own."""
    sections = [entry for entry in entries if entry.head.kind == "section"]
    each_has_line = len(sections) > 1 and all(entry.has_line for entry in sections)

    def has_own_place(entry: _Entry) -> bool:
        is_finding_heading = entry.head.kind == "section" and (each_has_line or entry.group.is_titled)
        return entry.has_line and (is_finding_heading or not entry.is_in_passing)

    return {id(entry.group): entry.group for entry in entries if has_own_place(entry)}


def _findings(entries: list[_Entry], locator: Locator) -> list[tuple[_Entry, Finding]] | None:
    """None where only the meaning of the words could tell which entries are findings."""
    groups = _groups_of_findings(entries)
    if not groups or (len(groups) > 1 and not all(group.is_titled for group in groups.values())):
        return None
    is_by_severity = all(group.severity for group in groups.values())
    found, others = list[tuple[_Entry, Finding]](), list[Mention]()
    for entry in entries:
        where, in_group, is_paragraph = (
            _place(entry, locator),
            id(entry.group) in groups,
            entry.head.kind == "text",
        )
        is_placed = in_group and entry.has_line and not (is_paragraph and entry.is_in_passing)
        if is_placed or (_is_listed(entry) and (in_group or entry.group.is_titled)):
            if not where or _CHECKBOX.match(entry.head.text):
                return None
            found.append((entry, _finding(entry, where, locator)))
            check_count(len(found))
        elif is_by_severity and not (found or entry.group.is_titled):
            continue  # what stands above the first severity introduces the findings
        elif where and where.file and (where.line or (found and is_paragraph and not entry.head.bare)):
            others.append(where)
    # A place that no finding has may be one more finding, or a file that the review never reached.
    places = {(f.file, line) for _, f in found for line in (0, f.line, f.end_line)}
    return found if all((where.file, where.line) in places for where in others) else None


def _without_places(text: str, locator: Locator) -> str:
    edges = [0, *(edge for m in locator.mentions(text) if m.file for edge in (m.start, m.stop)), len(text)]
    return " ".join(text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))


def has_message(finding: Finding, locator: Locator) -> bool:
    """Whether a finding is more than a place, or a line of code as grep prints it."""
    words = _without_places(finding.text[:2000].partition("(reported at ")[0], locator)
    code = locator.tree.lines(finding.file or "")[max((finding.line or 0) - 1, 0) : finding.line or 0]
    return bool(re.search(r"[^\W\d]", words)) and words.lstrip(" :").rstrip() not in map(str.strip, code)


def _is_listing_with_a_tail(last: _Entry) -> bool:
    """After plain `path:line: message` lines, any other line may say that the run broke off."""
    head = last.head
    if head.kind != "text" or not head.leads or last.has_place_line or head.text.lstrip()[0] in "*`[":
        return False
    lines = [line for block in last.blocks if block.kind != "code" for line in block.lines]
    return any(not line[0].isspace() for line in lines[1:])


def _is_about_code(entry: _Entry, finding: Finding) -> bool:
    """Plans and progress lines name a file by its first line, so a finding there needs some other mark."""
    if finding.line != 1:
        return bool(finding.line)
    is_plain_line = entry.head.kind == "text" and not entry.has_place_line
    return bool(_COLUMN_OR_RULE.search(finding.text) or (finding.severity and not is_plain_line))


def read_markdown(text: str, locator: Locator) -> tuple[Finding, ...]:
    """The findings; none when the layout does not show them."""
    root = parse_blocks(text, locator)
    if not root.is_placed or len(re.findall(r"(?m)^[ >]*+```(?!`)", text)) % 2:  # an open fence: cut off
        return ()
    entries = list(_entries(root, _Group()))
    found = _findings(entries, locator)
    if not found or _is_listing_with_a_tail(found[-1][0]):
        return ()
    # Beside "LGTM", a list of places may be what was checked.
    prose = (block for block in root.walk() if block.kind != "code")
    if any(has_clean_phrase(block.text[block.mentions[0].stop if block.leads else 0 :]) for block in prose):
        return ()
    is_review = any(
        _is_about_code(entry, finding) and has_message(finding, locator) for entry, finding in found
    )
    return tuple(finding for _, finding in found) if is_review else ()
