"""What a part of a prose review is for: faults, praise, or talk about the review."""

import re
from typing import Literal

from calibrate.findings.signals import is_clean, without_clean_verdicts

Purpose = Literal["faults", "praise", "summary", "advice"]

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
APPROVAL = re.compile(
    r"\b(?:correctly|properly|safely|cleanly|looks? good|I (?:also )?(?:checked|verified|read|reviewed|traced)"
    r"|(?:is|are|looks?|seems?) (?:now )?(?:correct|safe|fine|good|clean|clear|sound|right|ok))\b",
    re.I,
)
CLOSING = re.compile(r"[\W\d]*+(?:summary|overall|verdict|conclusion|next steps?)\b", re.I)
_SECOND_SENTENCE = re.compile(r"[.!?;]\s+\S|\n")
_MAX_TITLE_CHARS = 60


def purpose_of(title: str) -> Purpose | None:
    if len(title) > _MAX_TITLE_CHARS or is_clean(title):
        return None
    return next((purpose for purpose, pattern in _TITLE.items() if pattern.fullmatch(title)), None)


def names_a_fault(text: str) -> bool:
    return bool(_FAULT.search(without_clean_verdicts(text[:4000])))


def is_praise(text: str, purpose: Purpose | None, *, review_is_clean: bool) -> bool:
    """In doubt it is a finding: dropping a true one would be a false miss."""
    if purpose == "praise":
        return not re.search(r"\b(?:but|however|although|except|(?<!as it )should)\b", text, re.I)
    if is_clean(text):
        return True
    if review_is_clean and (purpose == "summary" or APPROVAL.search(text)):
        return not names_a_fault(text)
    return bool(_COMPLIMENT.search(text)) and not _SECOND_SENTENCE.search(text) and not names_a_fault(text)
