"""A fix as statements: those that it added, removed, edited or only moved. Needs no parser."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from mutants.fixes.dialect import python_spelling
from mutants.fixes.hunks import Hunk, Tokens
from mutants.languages import language_of

_TOKEN = re.compile(
    r"""(?P<text>[rbfu]{0,2}(?:"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))"""
    r"|(?P<comment>#.*)|\w+|[=!]==|[<>=!+\-*/|:]=|//|&&|\|\||->|\n|\S"
)
# The rules know one word for each idea.
_SYNONYMS = {
    "&&": "and",
    "||": "or",
    "!": "not",
    "===": "==",
    "!==": "!=",
    "null": "None",
    "undefined": "None",
    "true": "True",
    "false": "False",
    "catch": "except",
    "throw": "raise",
}
_ALIKE = 0.5


@dataclass(frozen=True)
class Statement:
    """Or the part of one that a hunk holds. A string is one token, which starts with `"` and has no space."""

    tokens: Tokens
    indent: int
    hunk: int
    position: int

    @property
    def text(self) -> str:
        return " ".join(self.tokens)


@dataclass
class StatementChanges:
    added: list[Statement] = field(default_factory=list)
    removed: list[Statement] = field(default_factory=list)
    edited: list[tuple[Statement, Statement]] = field(default_factory=list)
    moved: list[tuple[Statement, Statement]] = field(default_factory=list)
    """Perhaps only into or out of a block."""
    fixed: list[Statement] = field(default_factory=list)
    """All that stand in the hunks after the fix."""

    def block_of(self, head: Statement) -> list[Statement]:
        block = []
        for each in self.fixed[self.fixed.index(head) + 1 :]:
            if each.hunk != head.hunk or each.indent <= head.indent:
                break
            block.append(each)
        return block


def changes_of(hunks: Sequence[Hunk]) -> StatementChanges:
    old = [
        each for at, hunk in enumerate(hunks) for each in _statements(hunk.edit.file, hunk.edit.mutated, at)
    ]
    new = [
        each for at, hunk in enumerate(hunks) for each in _statements(hunk.edit.file, hunk.edit.original, at)
    ]
    changes = StatementChanges(list(new), list(old), fixed=new)
    pairs = [
        (SequenceMatcher(None, before.tokens, after.tokens, autojunk=False).ratio(), before, after)
        for before in old
        for after in new
        if before.hunk == after.hunk or before.tokens == after.tokens
    ]
    for likeness, before, after in sorted(pairs, key=lambda pair: -pair[0]):
        is_pair = (
            likeness >= _ALIKE
            or _opening(before) == _opening(after)
            or before.tokens[-1] == after.tokens[-1] == ","
        )
        if is_pair and before in changes.removed and after in changes.added:
            changes.removed.remove(before)
            changes.added.remove(after)
            (changes.moved if likeness == 1 else changes.edited).append((before, after))
    return changes


def _opening(statement: Statement) -> str:
    """Its first token, with all strings alike."""
    return '"' if statement.tokens[0][0] == '"' else statement.tokens[0]


def _statements(path: str, code: str, hunk: int) -> list[Statement]:
    language = language_of(path)
    found = python_spelling(code, language) if language.comment else _python_statements(code)
    return [Statement(tuple(words), indent, hunk, at) for at, (words, indent) in enumerate(found)]


def _python_statements(code: str) -> Iterator[tuple[list[str], int]]:
    words: list[str] = []
    depth = indent = 0
    for found in _TOKEN.finditer(f"{code}\n"):
        word = found[0]
        if word != "\n" and not found["comment"]:
            if not words:
                indent = found.start() - code.rfind("\n", 0, found.start()) - 1
            depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
            words.append(_string(word) if found["text"] else _SYNONYMS.get(word, word))
        elif word == "\n" and words and (depth <= 0 or found.end() > len(code)):
            if words[0] not in ("import", "from", "pass"):
                yield words, indent
            words, depth = [], 0


def _string(literal: str) -> str:
    """Spelled so that no rule takes its words for code."""
    return '"' + literal.lstrip("rbfu")[1:-1].encode(errors="replace").hex()
