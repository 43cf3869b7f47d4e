"""Follows a fix's faulty code back from one version of its function to the one before, token by token.

Tokens ignore layout and comments, so reformatting changes nothing, and a name that was changed everywhere is a rename.
"""

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Self

from mutants.fixes.hunks import Hunk, Tokens, significant, tokens
from mutants.outline import Outline, Unit
from mutants.plant import Edit
from mutants.text import common_ends

# Fewer equal tokens in a row are chance: `self`, `.` and `=` stand everywhere.
LEAST_RUN = 3
_RESERVED = {
    *keyword.kwlist,
    *("self", "this", "nil", "null", "undefined", "true", "false", "const", "let", "var", "func", "function"),
    *("fn", "new", "throw", "err", "len", "length", "typeof", "mut", "end"),
}


def is_name(token: str) -> bool:
    return token.isidentifier() and token not in _RESERVED


@dataclass(frozen=True)
class Version:
    """One function in one commit."""

    path: str
    unit: Unit
    words: Tokens
    lines: tuple[int, ...]
    """Of each word."""
    text: tuple[str, ...]

    @staticmethod
    @lru_cache(maxsize=512)
    def of(path: str, outline: Outline, unit: Unit) -> "Version":
        placed = [
            (word, line) for line, code in outline.code(unit).items() for word in significant(tokens(code))
        ]
        text = tuple(outline.lines[unit.first - 1 : unit.last])
        return Version(path, unit, tuple(word for word, _ in placed), tuple(line for _, line in placed), text)


@dataclass(frozen=True)
class Trace:
    """What is left of one hunk in a version. Positions are indexes of its words."""

    hunk: Hunk
    version: Version
    fault: tuple[int, ...]
    """The tokens that the fix changed; for missing code, those around the gap."""
    whole: int
    """How many of those there were at the fix."""
    extent: tuple[int, ...]
    """The tokens of the hunk's lines; for missing code, of the line above."""
    uses: frozenset[str]
    """The names of the function that the fix's new code needs."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """From a name at the fix to the name here."""
    overlap: float = 1.0
    """The share of the shorter of this version and the next that the other has too."""
    was_correct: bool = False
    """This version has what the fix puts back."""
    replaced: tuple[int, ...] = ()
    """The other code that this version has where the next has the fault."""

    @classmethod
    def of(cls, hunk: Hunk, version: Version) -> Self:
        def on(first: int, last: int) -> list[int]:
            return [index for index, line in enumerate(version.lines) if first <= line <= last]

        line = hunk.edit.line
        if hunk.edit.mutated:
            extent = on(line, line + hunk.edit.mutated.count("\n"))
            changes = _changes([version.words[i] for i in extent], significant(hunk.fixed))
            fault = [index for i, j, _, _ in changes for index in extent[i:j]] or extent
        else:
            at_end = not hunk.below
            above = max((each for each in version.lines if each < line or at_end), default=0)
            below = min((each for each in version.lines if each > above), default=0)
            extent = on(above, above)
            # A guard is missing from the code that it guards, more than from what comes before.
            fault = on(below, below) if len(on(below, below)) > LEAST_RUN else [*extent, *on(below, below)]
        uses = frozenset(filter(is_name, change_of(hunk)[1])).intersection(version.words)
        return cls(hunk, version, tuple(fault), max(len(fault), 1), tuple(extent), uses)

    @property
    def share(self) -> float:
        return len(self.fault) / self.whole

    @property
    def lacks(self) -> set[str]:
        """Names that the fix takes from its function, and that this version does not have yet."""
        return {self.renamed.get(name, name) for name in self.uses} - set(self.version.words)

    def into(self, other: Version) -> Self:
        """The same fault in a neighbouring version."""
        own, added = self.version.words, [self.renamed.get(each, each) for each in change_of(self.hunk)[1]]
        renames = _renames(own, other.words, set(added))
        kept = _kept([renames.get(word, word) for word in own], other.words)
        taken = set(kept.values())
        lost = [index for index in self.fault if index not in kept]
        around = [index for index in kept if index < min(self.fault, default=0)][-1:]
        after = [index for index in kept if index > max(self.fault, default=0)][:1]
        gap = range(kept[around[0]] if around else 0, kept[after[0]] if after else len(other.words))
        places = tuple(index for index in gap if index not in taken)
        gone = [other.words[index] for index in places]
        was_correct = (
            bool(added) and _common(added, gone) >= 0.8 * len(added) and len(gone) <= 3 * len(added) + 6
        )
        return replace(
            self,
            version=other,
            fault=() if was_correct else tuple(kept[index] for index in self.fault if index in kept),
            extent=tuple(kept[index] for index in self.extent if index in kept),
            renamed={**renames, **{late: renames.get(name, name) for late, name in self.renamed.items()}},
            overlap=len(kept) / max(min(len(own), len(other.words)), 1),
            was_correct=was_correct,
            replaced=places if lost and not was_correct else (),
        )

    def drift_from(self, latest: Version) -> tuple[int, int]:
        """How many tokens this version and the one at the fix do not share, and how many they have."""
        own, theirs = self.version.words, [self.renamed.get(word, word) for word in latest.words]
        return len(own) + len(theirs) - 2 * _common(own, theirs), len(own) + len(theirs)

    def through_rewrite(self) -> Self:
        """On to the code that the fault replaced, which may have had the same bug in other words."""
        return replace(self, fault=self.replaced, whole=len(self.replaced), extent=self.replaced)

    def edit(self) -> Edit:
        """In this version's lines and names. Only for a trace that has some of its fault."""
        version, unit, edit = self.version, self.version.unit, self.hunk.edit
        lines = [version.lines[index] for index in self.extent]
        if edit.mutated:
            line, mutated = (
                min(lines),
                "\n".join(version.text[min(lines) - unit.first : max(lines) - unit.first + 1]),
            )
        else:
            line, mutated = min(max(lines) + 1, unit.last) if lines else version.lines[self.fault[0]], ""
        return Edit(
            file=version.path,
            line=line,
            original=with_names(edit.original, self.renamed),
            mutated=mutated,
            function_lines=(unit.first, unit.last),
        )


def with_names(text: str, renamed: Mapping[str, str]) -> str:
    return re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), text) if renamed else text


@lru_cache(maxsize=256)
def change_of(hunk: Hunk) -> tuple[Tokens, Tokens]:
    """The tokens that the fix took out, and those that it put in. Equal for one mistake in two places."""
    buggy, fixed = significant(hunk.buggy), significant(hunk.fixed)
    changes = _changes(buggy, fixed)
    return (
        tuple(word for i, j, _, _ in changes for word in buggy[i:j]),
        tuple(word for _, _, k, m in changes for word in fixed[k:m]),
    )


def _changes(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    return _aligned(tuple(old), tuple(new))


# Most of a walk's time is spent here, and the hunks of one function ask for the same pair of versions.
@lru_cache(maxsize=512)
def _aligned(old: Tokens, new: Tokens) -> list[tuple[int, int, int, int]]:
    head, tail = common_ends(list(old), list(new))
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail], autojunk=False)
    return [
        (i + head, j + head, k + head, m + head)
        for tag, i, j, k, m in matcher.get_opcodes()
        if tag != "equal"
    ]


def _common(one: Sequence[str], other: Sequence[str]) -> int:
    return len(one) - sum(j - i for i, j, _, _ in _changes(one, other))


def _kept(own: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    """Where each token is in the other version."""
    kept: dict[int, int] = {}
    here = there = 0
    for i, j, _, m in (*_changes(own, other), (len(own), 0, 0, 0)):
        if i - here >= min(LEAST_RUN, len(own)):
            kept.update(zip(range(here, i), range(there, there + i - here), strict=True))
        here, there = j, m
    return kept


def _renames(own: Sequence[str], other: Sequence[str], restored: set[str]) -> dict[str, str]:
    """A name that the fix puts back was not renamed: changing it was the bug."""
    only_own, only_other = set(own) - set(other), set(other) - set(own) - restored
    return {
        new: old
        for i, j, k, m in _changes(own, other)
        if j - i == m - k <= LEAST_RUN
        for new, old in zip(own[i:j], other[k:m], strict=True)
        if new in only_own and old in only_other and is_name(new) and is_name(old)
    }
