"""Source bytes as numbered lines, in a form that gives the same bytes back."""

import codecs
import re
import tokenize
from contextlib import suppress
from dataclasses import dataclass

_LINE_END = re.compile(r"\r\n|\r|\n")
# A plant is JSON, which cannot hold the surrogate that stands for a stray byte. It has the byte's own number.
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(128, 256)}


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
    """Read UTF-8, or the encoding that a `# coding` line declares. Any bytes can be read."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    body = data.removeprefix(bom)
    raw = body.splitlines(keepends=True)
    # Ruby also has coding lines, with names such as `binary` that Python lacks.
    with suppress(SyntaxError, LookupError, UnicodeError):
        # Python 3.11's `tokenize` refuses a first line that is not UTF-8, although its compiler does not.
        head = (line.decode("ascii", "replace").encode() for line in raw)
        encoding = "utf-8" if bom else tokenize.detect_encoding(head.__next__)[0]
        lines = _lines(body, encoding)
        # Edits are made to lines of bytes, which an encoding such as UTF-16 does not keep.
        if len(lines) == len(raw):
            return SourceText(lines, raw, encoding, bom)
    return SourceText(_lines(body, "utf-8"), raw, "utf-8", bom)


def _lines(body: bytes, encoding: str) -> list[str]:
    text = body.decode(encoding, "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.removesuffix("\n").split("\n") if text else []
    return (
        lines
        if text.isascii()
        else [line if line.isascii() else line.translate(_STRAY_BYTES) for line in lines]
    )


def common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines the two share at the start, and how many more at the end."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    return head, tail
