"""Finds the findings in prose that give no line. Leaving them out would flatter precision."""

import re
from collections.abc import Iterator, Mapping, Sequence

from calibrate.findings.blocks import PART_LABEL, Block
from calibrate.findings.locations import Locator, Mention
from calibrate.findings.quotes import quoted_code
from calibrate.findings.sections import Section, heading_level, is_praise, names_a_fault
from calibrate.findings.signals import reported_error, says_clean, stated_severity

_NUMBERED = re.compile(r"[#*\s]*+(?:\d{1,4}[.)]|(?:finding|issue|bug|problem) #?\d)", re.I)
_NOT_A_FINDING = re.compile(
    r"[\W\d]*+(?:(?:summary|overall|verdict|conclusion|next steps?|total)\b|(?:none|n/a|nothing)\W*+$"
    r"|(?:none|nothing) (?:found|noted|else)|x\]|\w+:\W*+(?:\d++|none|n/a)\W*+$)|\s*+[-*] (?:\[ \]|[✅✓✔👍])",
    re.I,
)


def _belongs(block: Block, group: list[Block], section: Section) -> bool:
    head = group[0]
    if block.kind == "rule" or section.title is block:
        return False
    if block.kind == "code" or block.indent > head.indent:
        return True
    if PART_LABEL.match(block.lines[0]) and (head.kind != "item" or block.kind != "item"):
        return head.kind != "paragraph" or block.kind == "heading" or head.bare
    return head.kind == "heading" and (block.kind != "heading" or heading_level(block) > heading_level(head))


def _groups(
    blocks: Sequence[Block], sections: Mapping[int, Section], used: set[int]
) -> Iterator[list[Block]]:
    """Runs of unused blocks that say one thing. A title over a finding that has a line is no finding."""
    group: list[Block] = []
    for block in blocks:
        section = sections[id(block)]
        if group and _belongs(block, group, section):
            group = [] if id(block) in used else group
            group += [block] if group else []
            continue
        if group:
            yield group
        is_head = block.kind in ("item", "paragraph") or (
            block.kind == "heading"
            and (
                section.purpose == "faults"
                or bool(_NUMBERED.match(block.text) or stated_severity(block.text))
            )
            and not PART_LABEL.match(block.text)
        )
        group = [block] if is_head and id(block) not in used and section.title is not block else []
    if group:
        yield group


def unnumbered_findings(
    blocks: Sequence[Block], sections: Mapping[int, Section], used: set[int], locator: Locator, *, clean: bool
) -> Iterator[tuple[Mention, list[Block]]]:
    """`used` holds the ids of blocks that are part of a finding; `clean` says that the review approves."""
    lists = {(id(sections[id(b)]), b.indent) for b in blocks if b.kind == "item" and id(b) in used}
    for group in _groups(blocks, sections, used):
        head, section = group[0], sections[id(group[0])]
        if section.purpose in ("praise", "summary", "advice") or _NOT_A_FINDING.match(head.lines[0]):
            continue
        text = "\n".join(block.text for block in group)
        is_prose = head.kind == "paragraph"
        # Beside findings that have lines, a loose paragraph introduces them or sums them up.
        if is_prose and (used or "`" not in text):
            continue
        if (head.bare and len(group) == 1) or is_praise(
            text, section, review_is_clean=clean or section.purpose != "faults"
        ):
            continue
        if says_clean(text[:4000]) and not names_a_fault(text):
            continue
        listed = section.purpose == "faults" or (id(section), head.indent) in lists
        needs_proof = is_prose or not (listed or stated_severity(text))
        if needs_proof and (clean or not names_a_fault(text) or reported_error(text[:4000])):
            continue
        file = next((m.file for block in group for m in block.mentions if m.file), section.file)
        if quoted := locator.quotes.find(quoted_code(text), file):
            yield Mention(0, 0, True, *quoted), group
        elif not is_prose:
            yield Mention(0, 0, True, file, 0), group
