"""Reading the user's test command, so that ours can be made from it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path


def position(argv: Sequence[str], *programs: str) -> int | None:
    """Where one of these programs stands, perhaps behind a launcher such as `npx` or `env`."""
    return next((index for index, word in enumerate(argv) if Path(word).name in programs), None)


def without_flags(words: Sequence[str], switches: str, valued: str) -> list[str]:
    """Many programs refuse a flag that is given twice, so those that we set are taken out.

    Both patterns match a flag's name. A switch may still be followed by `true`, `false` or a count.
    """
    kept, pending = [], list(words)
    while pending:
        word = pending.pop(0)
        name, equals, _ = word.partition("=")
        if re.fullmatch(valued, name):
            takes_next = True
        elif re.fullmatch(switches, name):
            takes_next = bool(pending and re.fullmatch(r"true|false|\d+", pending[0]))
        else:
            kept.append(word)
            continue
        if takes_next and not equals:
            del pending[:1]
    return kept


def first_operand(words: Sequence[str], valued: str) -> int | None:
    """Where a word stands that is neither a flag nor the value of one of these flags."""
    for index, (before, word) in enumerate(pairwise(["", *words])):
        if not (word.startswith("-") or re.fullmatch(valued, before)):
            return index
    return None
