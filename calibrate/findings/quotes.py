"""Places a finding by the code that it quotes."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from calibrate.findings.files import FileIndex

Place = tuple[str, int, int | None]
_Sources = dict[str, tuple[str, list[int]]]

_CODE = re.compile(r"```[^\n`]*+\n([^`]{1,2000}+)```|(?<!`)`([^`\n]{6,300}+)`")
_ONLY_A_NAME = re.compile(r"[\w./\\-]++(?:\(\))?")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]++")
_MAX_QUOTES = 5


def quoted_code(text: str) -> Iterator[str]:
    """Fenced and inline code. A bare name says what a finding is about, not where it is."""
    quotes = (match[1] or match[2] for match in _CODE.finditer(text[:4000]))
    return islice((quote for quote in quotes if not _ONLY_A_NAME.fullmatch(quote)), _MAX_QUOTES)


class QuoteFinder:
    def __init__(self, tree: FileIndex) -> None:
        self._tree = tree

    def find(self, quotes: Iterable[str], file: str | None = None) -> Place | None:
        """The place of the first quote that is in the code; none if it stands in two places."""
        for quote in quotes:
            lines = [
                line.strip() for line in quote.split("\n") if not re.fullmatch(r"\s*+(?:```\w*+)?", line)
            ]
            unmarked = [line.strip("`").removeprefix("+").strip() for line in lines if line[0] != "-"]
            for wanted in (lines, unmarked, unmarked[:1]):
                if found := _places(wanted, self._sources, file) or self._blurred_places(wanted, file):
                    return found[0] if len(found) == 1 else None
        return None

    def _blurred_places(self, wanted: list[str], file: str | None) -> list[Place]:
        """Of a file that is not UTF-8, a reviewer may have seen any characters in place of those beyond ASCII."""
        blurred = list(map(_blurred, wanted))
        return _places(blurred, self._blurred_sources, file) if "\ufffd" in "".join(blurred) else []

    @cached_property
    def _blurred_sources(self) -> _Sources:
        return {
            file: (_blurred(text), numbers)
            for file, (text, numbers) in self._sources.items()
            if not text.isascii() and "\ufffd" in self._tree.text(file)
        }

    @cached_property
    def _sources(self) -> _Sources:
        """Each changed file with no indentation or blank lines, and the number of each line left."""
        sources = {}
        for file in sorted(self._tree.changed):
            kept = {n: line.strip() for n, line in enumerate(self._tree.lines(file), 1) if line.strip()}
            sources[file] = "\n" + "\n".join(kept.values()) + "\n", list(kept)
        return sources


def _blurred(text: str) -> str:
    return _NOT_ASCII.sub("\ufffd", text)


def _places(wanted: list[str], sources: _Sources, only_file: str | None) -> list[Place]:
    code = "\n".join(wanted)
    for needle in (f"\n{code}\n", code) if code.strip() else ():
        found: list[Place] = []
        for file, (text, numbers) in sources.items():
            at = text.find(needle) if only_file in (None, file) else -1
            while at >= 0 and len(found) < 2:
                index = text.count("\n", 0, at + 1) - 1
                last = numbers[index + len(wanted) - 1] if len(wanted) > 1 else None
                found.append((file, numbers[index], last))
                at = text.find(needle, text.find("\n", at + 1))
        if found:
            return found
    return []
