"""Source bytes as numbered lines, in a form that gives the same bytes back."""

import codecs
import re
import tokenize
from contextlib import suppress
from dataclasses import dataclass

_LINE_END = re.compile(r"\r\n|\r|\n")
# A plant is JSON, which cannot hold the surrogate that stands for a stray byte. It has the byte's own number.
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(128, 256)}
# Lines are split as bytes, so ASCII must stand for itself. These are what some encodings take for a shift.
_SHIFTS = "#\\x+-~{\x1b$B"


@dataclass(frozen=True)
class SourceText:
    """A file's lines. `bom + b"".join(raw)` is the file."""

    lines: list[str]
    """Without line ends or BOM."""
    raw: list[bytes]
    """Each line's bytes, with its line end."""
    encoding: str
    bom: bytes


def split_lines(text: str) -> list[str]:
    """Split where git and compilers do; `str.splitlines` also splits at form feeds and U+2028."""
    return _LINE_END.split(text)


def decode(data: bytes) -> SourceText:
    """Read UTF-8, or the encoding that a `# coding` line declares."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data[len(bom) :].splitlines(keepends=True)
    encoding = "utf-8" if bom else _declared_encoding(raw)
    text = data[len(bom) :].decode(encoding, "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")[: len(raw)]
    if not text.isascii():
        lines = [line if line.isascii() else line.translate(_STRAY_BYTES) for line in lines]
    return SourceText(lines, raw, encoding, bom)


def _declared_encoding(raw: list[bytes]) -> str:
    with suppress(SyntaxError, LookupError, UnicodeError):
        name, _ = tokenize.detect_encoding(
            (line.decode("ascii", "replace").encode() for line in raw).__next__
        )
        if _SHIFTS.encode().decode(name) == _SHIFTS:
            return name
    return "utf-8"


def common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines the two share at the start, and how many more at the end."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    return head, tail
