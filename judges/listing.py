"""Reads a defect's code as text."""

import re

_NUMBERED = re.compile(r" *(\d{1,12}) \| ?(.*)")


def numbered_lines(context: str) -> dict[int, str]:
    """The code of each `  12 | code` line, by its number."""
    matches = (_NUMBERED.fullmatch(line) for line in context.split("\n"))
    return {int(match[1]): match[2] for match in matches if match}


def lines_of(code: str) -> list[str]:
    """Unlike `str.splitlines`, loses nothing and does not split at a form feed."""
    return code.split("\n") if code else []


def common_start(first: str, second: str) -> int:
    """How many characters both begin with."""
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
