"""Finds the places that a line of text names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from urllib.parse import unquote

from calibrate.findings.files import FileIndex
from calibrate.findings.quotes import QuoteFinder

_RANGE = (
    r"(?P<line>[0-9]{1,9})(?![0-9])"
    r"(?:(?:C[0-9]{1,4})?(?:[-\u2013\u2014]|\.\.| [-\u2013] (?=L?[0-9]{1,9}(?! ?\w))| to | through )"
    r"L?(?P<end>[0-9]{1,9})(?![0-9]))?"
)
_WORD_CHARACTER = (
    r"""[^\s`*"'()<>\[\]{}|,;:#=!?\u2013\u2014\u2018\u2019\u201c\u201d→\u3001\u3002\uff01-\uff1f]"""
)
_WORD = re.compile(_WORD_CHARACTER + "++")
_LINE_AFTER_PATH = re.compile(
    r"""[`*"'\]]{0,4}(?::L?|(?:\?\w{1,20}=\w{1,20})?#L|\(L?(?=[0-9]{1,9}[,)])|:\ (?=[0-9]{1,9}[:-])"""
    r"|[\s,:(\[*`|\u2013\u2014-]{1,8}(?:(?:at|on|around|near)\ )?(?:lines?[\s:=*`]{0,6}~?L?|L))"
    + _RANGE
    + r"(?::[0-9]{1,9})?",
    re.IGNORECASE,
)
_LINE_ALONE = re.compile(r"(?<![\w-])(?:(?i:lines?)(?:\(s\))?[\s:#*`]{1,6}~?L?|L)" + _RANGE + r"(?!\w)")
# Listings that give a path once, then `2:10  error` or a range in backticks under it.
_LINE_IN_LISTING = re.compile(
    r"\s*+`?(?P<line>[0-9]{1,9})(?:-(?P<end>[0-9]{1,9}))?(?::[0-9]{1,9}\s++(?=error|warning|[A-Z]+\d)|`:)"
)
_ANY_RANGE = re.compile(_RANGE)
_BLOB_URL = re.compile(r"(?://|\d{1,5}/).{1,300}?/(?:blob|src/(?:branch|commit|tag))/[^/]++/(.+)")
_DIFF_URL = re.compile(
    r"https?://[^\s#:]{1,300}+#diff-(?P<hash>[0-9a-f]{64})R(?P<line>[0-9]{1,9})(?:-R(?P<end>[0-9]{1,9}))?"
)
_FILE_NAME = re.compile(r"(?!/).*\.[A-Za-z]\w{0,9}")
_MAX_PATH_CHARS = 1024


@dataclass(frozen=True, slots=True)
class Mention:
    """A file, a line, or both, at `start:stop` of the text."""

    start: int
    stop: int
    names_file: bool
    file: str | None
    """None when it names no file, or one that cannot be resolved."""
    line: int | None = None
    end_line: int | None = None


def line_range(text: str) -> tuple[int | None, int | None]:
    """The first number or range in a field such as `L13-14`."""
    match = _ANY_RANGE.search(text) if len(text) < 100 and not re.match(r"-|[0-9]{10}", text) else None
    return _numbers(match) if match else (None, None)


def _numbers(match: re.Match[str]) -> tuple[int, int | None]:
    return int(match["line"]), int(match["end"]) if match["end"] else None


class Locator:
    def __init__(self, tree: FileIndex) -> None:
        self.tree = tree
        self.quotes = QuoteFinder(tree)
        self._resolve_cached = lru_cache(maxsize=4096)(self._resolve)
        self._base_names = {file.rpartition("/")[2] for file in tree.files}

    def mentions(self, text: str) -> list[Mention]:
        """In order. Only the repository's files count, which rules out `10:30` and `localhost:80`."""
        found = list(self._paths(text))
        for url in _DIFF_URL.finditer(text) if "#diff-" in text else ():
            found.append(
                Mention(url.start(), url.end(), True, self._by_hash.get(url["hash"]), *_numbers(url))
            )
        taken = {mention.stop for mention in found}
        listed = _LINE_IN_LISTING.match(text)
        for match in [listed] if listed else _LINE_ALONE.finditer(text):
            if match.end() not in taken:
                found.append(Mention(match.start(), match.end(), False, None, *_numbers(match)))
        return sorted(found, key=lambda mention: mention.start)

    def _paths(self, text: str) -> Iterator[Mention]:
        for word in _WORD.finditer(text):
            name = word[0].rstrip(".")
            if not name or len(name) > _MAX_PATH_CHARS:
                continue
            is_plain = "." not in name and "/" not in name
            if is_plain and name not in self._base_names and name not in self._odd_names and name.isalnum():
                continue
            start, stop = word.start(), word.start() + len(name)
            numbers = _LINE_AFTER_PATH.match(text, stop)
            if is_plain and not numbers:
                continue
            file = self._resolve_cached(name)
            for spelling, odd_file in self._odd_names.get(name, ()):
                if text.endswith(spelling, 0, stop) and (file is None or len(spelling) > len(name)):
                    start, file = stop - len(spelling), odd_file
                    break
            if numbers and (file or _FILE_NAME.fullmatch(name)):
                yield Mention(start, numbers.end(), True, file, *_numbers(numbers))
            elif file and text.startswith(" (file-level)", stop):
                yield Mention(start, stop, True, file, 0)
            elif file or self.tree.is_ambiguous(name):
                yield Mention(start, stop, True, file)

    def _resolve(self, name: str) -> str | None:
        if url := _BLOB_URL.match(name):
            # A branch's name may hold slashes, so the path is the longest end that names a file.
            parts = unquote(url[1]).split("/")
            ends = ("/".join(parts[start:]) for start in range(len(parts)))
            name = next((end for end in ends if end in self.tree.files), url[1])
        return self.tree.resolve(name) or self.tree.resolve(name.replace("\\_", "_").removeprefix("_"))

    @cached_property
    def _by_hash(self) -> dict[str, str]:
        """GitHub's links into a diff name a file by the hash of its path."""
        return {sha256(file.encode(errors="replace")).hexdigest(): file for file in self.tree.changed}

    @cached_property
    def _odd_names(self) -> dict[str, list[tuple[str, str]]]:
        """Paths that hold spaces or brackets, by their last word, longest first."""
        names: dict[str, list[tuple[str, str]]] = {}
        for file in self.tree.files:
            for spelling in {file, file.rpartition("/")[2]}:
                words = _WORD.findall(spelling)
                if words and words != [spelling] and self.tree.resolve(spelling) == file:
                    names.setdefault(words[-1], []).append((spelling, file))
        return {word: sorted(paths, key=lambda pair: -len(pair[0])) for word, paths in names.items()}
