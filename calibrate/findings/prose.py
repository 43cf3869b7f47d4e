"""Last layer: says which entries of a prose review are findings, and where each is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from calibrate.findings.entries import Item, Surroundings, entries, is_near
from calibrate.findings.limits import check_count
from calibrate.findings.locations import Locator, Mention
from calibrate.findings.outline import NUMBERED, Block, outline
from calibrate.findings.quotes import quoted_code
from calibrate.findings.resolve import place
from calibrate.findings.sections import CLOSING, is_praise, names_a_fault
from calibrate.findings.signals import is_clean, is_step, says_clean, stated_confidence, stated_severity
from calibrate.findings.values import as_severity
from calibrate.schema.finding import Finding

_EMPTY = re.compile(
    r"[\W\d]*+(?:\w+:)?\W*+(?:\d++|(?:none|n/a|nothing)(?: found| noted| else)?)\W*+$|\s*+[-*] (?:\[[ x]\]|[✅✓✔👍])",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s(?=[A-Z`])")
_MAX_SPAN = 50
_RECAPS = ("summary", "advice")


@dataclass(frozen=True)
class Said:
    finding: Finding
    entry: Item


def _places(entry: Item, locator: Locator) -> Iterator[tuple[Block, Mention]]:
    """Every line that the entry names, each with its file."""
    files = (m for node in entry.nodes for m in node.mentions if m.names_file and m.line is None)
    named = next(files, entry.context.file)
    changed = locator.tree.changed
    for node in entry.nodes:
        for index, mention in enumerate(node.mentions):
            after = node.text[mention.stop : mention.stop + 13]
            if mention.names_file:
                named = mention
                if mention.line is not None:
                    yield node, mention
                continue
            for following in node.mentions[index + 1 : index + 2]:
                if after[: following.start - mention.stop].strip(" `*[") in ("of", "in"):
                    named = following
            if named:
                yield node, replace(mention, file=named.file)
            # An error message names lines too, so a line with no file must stand out as a place.
            elif node.leads or (len(changed) == 1 and (after[:1] == ")" or entry.head.kind != "text")):
                yield node, replace(mention, file=next(iter(changed)) if len(changed) == 1 else None)


def _own_place(entry: Item, locator: Locator) -> Mention | None:
    """The place in its title, else one on a line of its own, else the first that it names."""
    head, places = entry.head, list(_places(entry, locator))

    def rank(found: tuple[Block, Mention]) -> int:
        node, mention = found
        if node is head and (head.leads or head.kind == "section"):
            return 0
        return 1 if node.anchor is not None and mention.start >= node.anchor else 2 if mention.file else 3

    if not places or (not entry.place and head.kind == "code"):
        return None
    node, best = min(places, key=rank)
    # A link's label may be a bare name that only its target settles.
    best = best if best.file else next((m for _, m in places if m.file and m.line == best.line), best)
    return best if best.file or node.leads or head.kind != "text" else None


def _unnumbered(entry: Item, locator: Locator, *, listed: bool, alone: bool) -> Mention | None:
    """A finding with no line needs other proof that it is one. Leaving it out would flatter precision."""
    head, text, context = entry.head, entry.text, entry.context
    if context.purpose in ("praise", *_RECAPS) or head.purpose or head.kind in ("row", "code"):
        return None
    if CLOSING.match(text) or _EMPTY.match(head.text) or len(entry.nodes) == (head.bare or head.level > 0):
        return None
    if says_clean(text[:4000]) and not names_a_fault(text):
        return None
    file = next((m.file for node in entry.nodes for m in node.mentions if m.file), None)
    file = file or (context.file.file if context.file and context.parent.mentions else None)
    is_entry = head.kind != "text" and (listed or context.purpose == "faults" or bool(stated_severity(text)))
    # Beside findings that have lines, a loose paragraph introduces them or sums them up.
    may_quote = is_entry or ((alone or head.kind != "text") and names_a_fault(text))
    if may_quote and (quoted := locator.quotes.find(quoted_code(text), file)):
        return Mention(0, 0, True, *quoted)
    return Mention(0, 0, True, file, 0) if is_entry else None


def _by_sentence(entry: Item, where: Mention, locator: Locator) -> list[tuple[Mention, str]]:
    """A review that is one running paragraph may go through several findings."""
    text, cuts, previous = entry.text, [(where, 0)], where
    for node, mention in _places(entry, locator):
        if node is entry.head and mention.file and mention.start > where.start:
            ends = list(_SENTENCE_END.finditer(text, previous.stop, mention.start + 1))
            if ends and not is_near(replace(mention, names_file=True), cuts[-1][0]):
                cuts.append((mention, ends[-1].end()))
                check_count(len(cuts))
            previous = mention
    stops = [start for _, start in cuts[1:]] + [len(text)]
    return [(mention, text[start:stop]) for (mention, start), stop in zip(cuts, stops, strict=True)]


def _list_of(entry: Item) -> object:
    head = entry.head
    return (
        id(entry.context.parent),
        head.kind,
        head.kind == "item" or bool(NUMBERED.match(head.text)) or id(head),
    )


def _read(root: Block, locator: Locator, clean: bool) -> list[Said]:
    placed = [(entry, _own_place(entry, locator)) for entry in entries(root, Surroundings(root))]
    numbered = [(entry, where) for entry, where in placed if where]
    lists = {_list_of(entry) for entry, _ in numbered}
    reported = {(w.file, w.line) for entry, w in numbered if entry.context.purpose not in _RECAPS}
    covered = {
        (where.file, line)
        for entry, where in numbered
        if entry.head.kind != "text" and entry.context.purpose not in ("praise", *_RECAPS) and where.line
        for line in range(where.line, min(where.end_line or where.line, where.line + _MAX_SPAN) + 1)
    }
    said = []
    for entry, own in placed:
        head, purpose = entry.head, entry.context.purpose
        where = own or _unnumbered(entry, locator, listed=_list_of(entry) in lists, alone=not numbered)
        if not where or (purpose in _RECAPS and (where.file, where.line) in reported):
            continue
        is_loose = head.kind == "text" and not entry.anchored
        if is_loose and not head.leads and (where.file, where.line) in covered:
            continue  # it introduces a finding of the list
        is_running = own and len(numbered) == 1 and is_loose
        for mention, text in _by_sentence(entry, where, locator) if is_running else [(where, entry.text)]:
            if (
                own
                and len(entry.nodes) == 1
                and (is_clean(text[mention.stop :]) or is_step(text, mention.start))
            ):
                continue
            if head.kind == "row" and is_clean(text.strip("| ").rpartition("|")[2]):
                continue
            if is_praise(text, purpose, review_is_clean=clean or not (own or purpose == "faults")):
                continue
            if purpose == "summary" and reported and not names_a_fault(text):
                continue
            cells = (re.sub(r"\W", "", cell) for cell in text.split("|") if head.kind == "row")
            finding = Finding(
                file=mention.file,
                line=mention.line,
                end_line=mention.end_line,
                text=text,
                severity=stated_severity(text)
                or next(filter(None, map(as_severity, cells)), entry.context.severity),
                confidence=stated_confidence(text),
            )
            said.append(Said(place(finding, locator.tree), entry))
            check_count(len(said))
    return said


def read_prose(text: str, locator: Locator) -> list[Said]:
    clean = says_clean(text)
    said = _read(outline(text, locator), locator, clean)
    if not any(each.finding.line for each in said) and ("```" in text or "~~~" in text) and not clean:
        # The whole review may be inside a fence.
        unfenced = _read(outline(re.sub(r"(?m)^(?:```|~~~).*", "", text), locator), locator, clean)
        return unfenced if any(each.finding.line for each in unfenced) else said
    return said
