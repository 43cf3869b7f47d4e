"""Tests that stand inside a source file: taking them out, and bringing in those of another version."""

from collections.abc import Sequence

from mutants.languages import outline_of
from mutants.outline import Span
from mutants.text import decode


def inline_test_lines(path: str, data: bytes) -> list[Span]:
    """Raises `Unreadable`, as do the others that take a path."""
    return [(block.first, block.last) for block in outline_of(path, data).test_blocks]


def blanked(data: bytes, spans: Sequence[Span]) -> bytes:
    """Every other line keeps its number, so a span is left empty unless only empty lines follow it."""
    if not spans:
        return data
    source = decode(data)
    lines = list(source.raw)
    for first, last in spans:
        lines[first - 1 : last] = (line[len(line.rstrip(b"\r\n")) :] for line in lines[first - 1 : last])
    while lines and not lines[-1].strip():
        lines.pop()
    return source.bom + b"".join(lines)


def with_tests_of(path: str, data: bytes, donor: bytes | None) -> bytes:
    """The code of `data`, with the tests of `donor` in place of its own."""
    source, outline = decode(data), outline_of(path, data)
    gone = {line for block in outline.test_blocks for line in range(block.first, block.last + 1)}
    lines = [b"" if number in gone else _ended(line) for number, line in enumerate([*source.raw, b""], 1)]
    given = decode(donor or b"").raw
    for block in reversed(outline_of(path, donor).test_blocks if donor else ()):
        at = outline.end_of(block) - 1
        lines[at] = _ended(b"".join(given[block.first - 1 : block.last])) + lines[at]
    return source.bom + b"".join(lines)


def _ended(text: bytes) -> bytes:
    return text + b"\n" if text and not text.endswith((b"\n", b"\r")) else text
