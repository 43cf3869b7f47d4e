"""Whether two findings say the same thing. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from calibrate.schema.decision import KEPT_CHARACTERS
from calibrate.schema.report import FindingResult
from calibrate.schema.review import JudgedFinding
from mutants.plant import NEAR_LINES

# The share of their words that two findings must have in common: anywhere in a file, and at one place.
# In 42 real reviews, different findings at one place shared 0.23 at most.
SAME_WORDS, SAME_WORDS_AT_ONE_PLACE = 0.6, 0.3
# A finding is held against no more groups than this on each line, so that time grows with the findings alone.
MOST_AT_A_LINE = 20

Found = TypeVar("Found", bound=FindingResult)


class Remark(NamedTuple):
    file: str | None
    line: int | None
    """In the commit."""
    text: str


@lru_cache(maxsize=20_000)
def words_of(text: str) -> frozenset[str]:
    """Short ones say little, unless they are operators."""
    return frozenset(
        re.findall(r"[^\W\d]\w{2,}|[<>!=]=|[<>]", " ".join(text.split())[:KEPT_CHARACTERS].lower())
    )


def say_the_same(one: str, other: str, share: float = SAME_WORDS) -> bool:
    first, second = words_of(one), words_of(other)
    return bool(first) and len(first & second) >= share * len(first | second)


def is_same_remark(one: Remark, other: Remark) -> bool:
    if one.file is None or one.file != other.file or not (one.line and other.line):
        return False
    return abs(one.line - other.line) <= NEAR_LINES and say_the_same(
        one.text, other.text, SAME_WORDS_AT_ONE_PLACE
    )


class Said:
    """The findings of one review so far, to tell whether another says one of them again."""

    def __init__(self) -> None:
        self._copies: set[tuple[str | None, int | None, str]] = set()
        self._fixes: set[str] = set()
        self._by_place: dict[tuple[str | None, int | None], list[str]] = defaultdict(list)

    def add(self, finding: JudgedFinding) -> None:
        self._copies.add(_wording(finding))
        self._by_place[finding.file, finding.line].append(finding.text)
        if finding.assessment and finding.assessment.fixed_by:
            self._fixes.add(finding.assessment.fixed_by)

    def has_copy(self, finding: JudgedFinding) -> bool:
        return _wording(finding) in self._copies

    def has_remark(self, finding: JudgedFinding) -> bool:
        """One on the same later fix, or in like words at about the same line."""
        if finding.assessment and finding.assessment.fixed_by in self._fixes:
            return True
        if not finding.line:
            return any(
                say_the_same(finding.text, text) for text in self._by_place[finding.file, finding.line]
            )
        lines = range(finding.line - NEAR_LINES, finding.line + NEAR_LINES + 1)
        near = (text for line in lines for text in self._by_place.get((finding.file, line), ()))
        return any(say_the_same(finding.text, text, SAME_WORDS_AT_ONE_PLACE) for text in near)


def _wording(finding: JudgedFinding) -> tuple[str | None, int | None, str]:
    return finding.file, finding.line, " ".join(finding.text.split())


def grouped(findings: Iterable[Found]) -> list[list[Found]]:
    """In their order. Each is like the first of its group, so that a decision on that one serves them all."""
    groups: list[list[Found]] = []
    by_id: dict[str, list[Found]] = {}
    by_place: dict[tuple[str | None, int], list[tuple[Remark, list[Found]]]] = defaultdict(list)
    for finding in findings:
        own, line = Remark(finding.file, finding.commit_line, finding.text), finding.commit_line or 0
        lines = range(line - NEAR_LINES, line + NEAR_LINES + 1)
        near = (each for n in lines for each in by_place.get((finding.file, n), [])[:MOST_AT_A_LINE])
        home = by_id.get(finding.id) or next(
            (group for first, group in near if is_same_remark(own, first)), None
        )
        if home is None:
            groups.append(home := [])
            by_id[finding.id] = home
            by_place[finding.file, line].append((own, home))
        home.append(finding)
    return groups
