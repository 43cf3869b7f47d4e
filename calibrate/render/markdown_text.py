"""Pieces of Markdown in which any text stays text."""

import re
from collections.abc import Sequence

from calibrate.render.plants import short_diff
from calibrate.system.text import clip, printable
from mutants.plant import Edit

MOST_ROWS, MOST_DIFF_LINES = 30, 12
_JOINER = "\u2060"


def escape(text: str, width: int = 400) -> str:
    """One line with no markup, mention, issue reference, emoji code or link."""
    plain = re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", printable(clip(text, width)))
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"@|#(?=\d)|:(?=[^\s\d])|(?<=www)\.", rf"\g<0>{_JOINER}", plain)


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def table(head: Sequence[str], rows: Sequence[Sequence[str]], width: int = 60) -> str:
    lines = [head, ["---"] * len(head), *([escape(cell, width) for cell in row] for row in rows[:MOST_ROWS])]
    rest = f"\n\nAnd {len(rows) - MOST_ROWS} more." if len(rows) > MOST_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + rest


def bullets(items: Sequence[str], most: int | None = MOST_ROWS) -> str:
    return "\n".join(f"- {escape(item)}" for item in items[:most])


def diff_block(edit: Edit) -> str:
    rows = short_diff(edit, MOST_DIFF_LINES)
    return fenced("\n".join(f"{sign} {line[:160]}" for sign, line in rows), "diff")
