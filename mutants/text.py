"""Source bytes as numbered lines, in a form that gives the same bytes back."""

import codecs
import re
from dataclasses import dataclass

_LINE_END = re.compile(r"\r\n|\r|\n")
_COOKIE = re.compile(rb"[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
_ASCII = bytes(range(32, 127)) + b"\t\r\n"
# Gives every byte a character, so an undecodable line round-trips and still fits in JSON.
_FALLBACK = "latin-1"


@dataclass(frozen=True)
class SourceText:
    """A file's lines. `bom + b"".join(raw)` is the file."""

    lines: list[str]
    """Without line ends or BOM."""
    raw: list[bytes]
    """Each line's bytes, with its line end."""
    encoding: str
    bom: bytes

    def encoding_of(self, index: int) -> str:
        """The encoding in which `lines[index]` was read."""
        return _read_line(self.raw[index], self.encoding)[1]


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".pyw"))


def split_lines(text: str) -> list[str]:
    """Split where git and compilers do; `str.splitlines` also splits at form feeds and U+2028."""
    return _LINE_END.split(text)


def decode(path: str, data: bytes) -> SourceText:
    """Read UTF-8, or a Python file's declared encoding. A line that is neither is read as Latin-1."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data[len(bom) :].splitlines(keepends=True)
    encoding = _declared_encoding(raw) if is_python(path) and not bom else "utf-8"
    return SourceText([_read_line(line, encoding)[0] for line in raw], raw, encoding, bom)


def common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines the two share at the start, and how many more at the end."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    return head, tail


def _read_line(raw: bytes, encoding: str) -> tuple[str, str]:
    body = raw.rstrip(b"\r\n")
    try:
        line = body.decode(encoding)
        if encoding == "utf-8" or line.encode(encoding) == body:
            return line, encoding
    except UnicodeError:
        pass
    return body.decode(_FALLBACK), _FALLBACK


def _declared_encoding(raw: list[bytes]) -> str:
    for line in raw[:2]:
        if cookie := _COOKIE.match(line):
            return _usable_encoding(cookie[1].decode())
        if line.strip() and not line.lstrip().startswith(b"#"):
            break
    return "utf-8"


def _usable_encoding(name: str) -> str:
    # Python accepts Emacs's suffixes, as in `latin-1-unix`.
    name = re.sub(r"-(unix|dos|mac|sig)$", "", name.lower().replace("_", "-"))
    try:
        keeps_ascii = _ASCII.decode().encode(name) == _ASCII
    except (LookupError, UnicodeError):
        return "utf-8"
    return codecs.lookup(name).name if keeps_ascii else "utf-8"
