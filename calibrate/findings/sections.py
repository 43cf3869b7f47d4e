"""What a part of a prose review is for: faults, praise, or talk about the review."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from calibrate.findings.blocks import Block
from calibrate.findings.signals import is_clean, says_clean, without_clean_verdicts
from calibrate.findings.values import as_severity
from calibrate.records.finding import Severity

Purpose = Literal["faults", "praise", "summary", "advice", "unknown"]

_TITLES: dict[Purpose, str] = {
    "praise": r"strengths?|positives?(?: \w+)?|praise|highlights|(?:the )?good(?: \w+)?|(?:done|works) well"
    r"|what(?:.s| is| was| i| looks| works)? (?:done )?(?:good|well|liked?|checked|verified|right)|looks good"
    r"|verified|checked|non-issues|(?:files?|areas) (?:reviewed|changed|checked)|changed files|coverage",
    "summary": r"(?:\w+ )?summary(?: of \w+)?|overview|overall(?: \w+)?|(?:final )?verdict|conclusion|tl;dr"
    r"|next steps|action items|(?:key )?changes|what changed|walkthrough|test plan|checklist",
    "advice": r"recommendations?",
    "faults": r"(?:[\w-]+ ){0,3}(?:findings|issues|bugs|problems|concerns|defects|comments|suggestions|nits"
    r"|nitpicks|warnings|blockers)(?: found)?|(?:must|should) fix|(?:critical|high|medium|low|major|minor"
    r"|important)(?: priority| severity)?",
}
_TITLE = {
    purpose: re.compile(rf"[\W\d]*+(?:{words})(?: \([^()]*+\))?[\W\d]*+", re.I)
    for purpose, words in _TITLES.items()
}
_FAULT = re.compile(
    r"\b(?:bugs?|wrong\w*|incorrect\w*|missing|lacks?|fails?|crash\w*|leaks?|breaks?|broken|unsafe|unused"
    r"|should|must|needs?|consider|instead|never|not|cannot|no (?:tests?|\w+ (?:is|are))|skips?|ignores?"
    r"|drops?|omits?|off.by.one|injection|vulnerab\w+|race|inverted|undefined|mutable|typo|but|however"
    r"|use(?! of)|replace|except|although|though|nit|too \w+)\b|n't\b",
    re.I,
)
_COMPLIMENT = re.compile(
    r"\b(?:nice(?:ly)?|well done|(?:good|great|excellent) (?:job|work|use|catch|call)|looks? good|lgtm)\b",
    re.I,
)
_APPROVAL = re.compile(
    r"\b(?:correctly|properly|safely|cleanly|looks? good|I (?:also )?(?:checked|verified|read|reviewed|traced)"
    r"|(?:is|are|looks?|seems?) (?:now )?(?:correct|safe|fine|good|clean|clear|sound|right|ok))\b",
    re.I,
)
_SECOND_SENTENCE = re.compile(r"[.!?;]\s+\S|\n")
_MAX_TITLE_CHARS = 60


@dataclass(frozen=True, slots=True)
class Section:
    purpose: Purpose = "unknown"
    level: int = 0
    severity: Severity | None = None
    file: str | None = None
    title: Block | None = None


def heading_level(block: Block) -> int:
    """A heading's depth; a line in bold is deeper than any."""
    line = block.lines[0].lstrip()
    return len(line) - len(line.lstrip("#")) or 7


def _purpose(block: Block) -> Purpose | None:
    line = block.lines[0]
    if block.kind not in ("heading", "paragraph") or len(line) > _MAX_TITLE_CHARS or block.indent:
        return None
    if says_clean(line):
        return "summary" if block.kind == "heading" else None
    return next((purpose for purpose, pattern in _TITLE.items() if pattern.fullmatch(line)), None)


def sections_of(blocks: Sequence[Block]) -> dict[int, Section]:
    """The section of each block, by the block's `id`."""
    stack, found, after_list = [Section()], {}, False
    for block in blocks:
        purpose = _purpose(block)
        if purpose or block.kind == "heading":
            level = heading_level(block)
            while stack[-1].level >= level:
                stack.pop()
            outer = stack[-1]
            words = re.findall(r"[A-Za-z]+", block.lines[0]) if purpose == "faults" else []
            severity = next(filter(None, map(as_severity, words)), outer.severity)
            file = next((mention.file for mention in block.mentions if mention.file), outer.file)
            # A whole review may stand under the title "Review summary".
            inherited = "unknown" if outer.purpose == "summary" else outer.purpose
            title = block if purpose or block.bare else None
            stack.append(Section(purpose or inherited, level, severity, file, title))
        elif stack[-1].purpose == "praise" and after_list and block.kind != "item" and not block.indent:
            stack.pop()  # praise ends with its list
        after_list = block.kind == "item"
        found[id(block)] = stack[-1]
    return found


def names_a_fault(text: str) -> bool:
    return bool(_FAULT.search(without_clean_verdicts(text[:4000])))


def is_praise(text: str, section: Section, *, review_is_clean: bool) -> bool:
    """In doubt it is a finding: dropping a true one would be a false miss."""
    if section.purpose == "praise":
        return not re.search(r"\b(?:but|however|although|except|should)\b", text, re.I)
    if is_clean(text):
        return True
    if review_is_clean and (section.purpose == "summary" or _APPROVAL.search(text)):
        return not names_a_fault(text)
    return bool(_COMPLIMENT.search(text)) and not _SECOND_SENTENCE.search(text) and not names_a_fault(text)
