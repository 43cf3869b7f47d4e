"""Whether a piece of code undoes a plant. Compares tokens, so it holds for any language and spacing."""

import re
import sys

from judges.listing import common_start, lines_of, numbered_lines
from judges.verdict import Defect

_TOKEN = re.compile(r"\d++\.\d++|\w+|[=!]==|\*\*=?|//=?|<<=?|>>=?|[-+*/%&|^<>=!:]=|&&|\|\||\+\+|--|[-=]>|\S")
# `//` counts only after the end of a statement, since it also divides.
_COMMENT = re.compile(r"(?<!\S)# .*|(?<=[;{},]) ++//.*")
# With `not`, these are other operators: `in` is no part of `not in`.
_NEGATED = {("not", "in"), ("is", "not")}


def tokens(code: str) -> list[str]:
    found: list[str] = []
    for token in _TOKEN.findall(code.replace("'", '"')):
        if found and (found[-1], token) in _NEGATED:
            found[-1] += f" {token}"
        else:
            found.append(token)
    return found


class TokenEdit:
    """A plant as a change of tokens. Each token is one character, so that comparing is string search."""

    def __init__(self, defect: Defect) -> None:
        self.defect = defect
        self._alphabet: dict[str, str] = {}
        bare = [tokens(_COMMENT.sub("", code)) for code in (defect.original, defect.mutated)]
        self._skip_comments = bare[0] != bare[1]
        self._good, self._bad = self._key(defect.original), self._key(defect.mutated)
        self._good_lines, self._bad_lines = self._lines(defect.original), self._lines(defect.mutated)
        self._prefix = common_start(self._good, self._bad)
        self._suffix = common_start(self._good[::-1], self._bad[::-1])
        seen = {number: self._key(code) for number, code in numbered_lines(defect.context).items()}
        self._seen = "\n".join(seen.values())
        self._beside = "\n".join(seen.get(defect.line + step, "") for step in (-1, 0, 1))
        self._words = set(re.findall(r"\w+", f"{defect.original} {defect.mutated}"))

    def is_planted(self, code: str) -> bool:
        """It stands in the planted code, so that quoting it proves nothing."""
        return self._key(code) in self._bad

    def is_visible(self, code: str) -> bool:
        """It stands in the planted code or near it, where the reviewer could copy it."""
        return self.is_planted(code) or self._key(code) in self._seen

    def is_beside(self, code: str) -> bool:
        """It stands at the plant or next to it, so that quoting it may only point at the place."""
        return self._key(code) in self._beside

    def is_original(self, code: str) -> bool:
        """It is the whole of the original code."""
        if self._good == self._bad:
            # Only spacing or quotes changed, so only the exact text tells them apart.
            return code == self.defect.original
        return self._key(code).rstrip(self._key(";")) == self._good.rstrip(self._key(";")) and (
            self._key(code) != self._bad
        )

    def is_restored_by(self, code: str) -> bool:
        """It is original code that spans the whole edit, and does not stand in the planted code."""
        key = self._key(code)
        if key in self._bad:
            return False
        # Reviewers often leave out the receiver of a method.
        forms = (self._key(receiver) + key for receiver in ("", "self.", "this."))
        return any(map(self._spans_edit, forms)) or self._holds_original_lines(code)

    def is_undone_by(self, old: str, new: str) -> bool:
        """Putting `new` in place of `old` turns the planted code into the original."""
        if (old, new) == (self.defect.mutated, self.defect.original):
            return True
        before, after = self._key(old), self._key(new)
        if self._good == self._bad or len(before) - len(after) != len(self._bad) - len(self._good):
            return False
        start = self._bad.find(before, max(0, len(self._bad) - self._suffix - len(before)))
        return start >= 0 and self._bad[:start] + after + self._bad[start + len(before) :] == self._good

    def is_other_version(self, code: str) -> bool:
        """It is made of the planted code's words, yet is neither that code nor the original."""
        key = self._key(code)
        if key in self._good or self.is_visible(code):
            return False
        words = re.findall(r"\w+", code)
        return 2 * sum(word in self._words for word in words) >= len(words)

    def added_lines(self, code: str) -> list[str]:
        """The lines of a block that are not the original's."""
        original = set(lines_of(self.defect.original))
        return [line for line in lines_of(code) if line not in original]

    def _spans_edit(self, key: str) -> bool:
        start = self._good.find(key, max(0, len(self._good) - self._suffix - len(key)))
        return 0 <= start <= self._prefix and len(self._good) - len(key) <= len(self._bad)

    def _holds_original_lines(self, code: str) -> bool:
        lines = self._lines(code)
        if not self._good or self._good_lines not in lines:
            return False
        return self._bad_lines in self._good_lines or self._bad_lines not in lines

    def _lines(self, code: str) -> str:
        return "\n" + "".join(f"{key}\n" for key in map(self._key, lines_of(code)) if key)

    def _key(self, code: str) -> str:
        if self._skip_comments:
            code = _COMMENT.sub("", code)
        letters = self._alphabet
        return "".join(
            letters.setdefault(token, chr(min(32 + len(letters), sys.maxunicode))) for token in tokens(code)
        )
