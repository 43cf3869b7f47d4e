"""What names suggest: which are easily mixed up, and which hold text."""

import re
from functools import lru_cache
from itertools import permutations

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FAMILIES = (
    "start end stop|begin end|first last|min max|low high|lo hi|lower upper|left right|top bottom|old new"
    "|width height|x y|i j|1 2|row col column|src dst dest|source target destination|prev next"
    "|previous current|before after|prefix suffix|head tail|read write|sender recipient receiver"
    "|expected actual|major minor|inner outer|input output|stdout stderr|created updated|limit offset"
    "|debit credit|gross net|subtotal total|parent child|local remote|lhs rhs|fg bg|lat lon|pre post"
)
_COUNTERPARTS = {pair for family in _FAMILIES.split("|") for pair in permutations(family.split(), 2)}
_SEQUENCE_WORDS = re.compile(
    r"text|str|string|name|prefix|suffix|path|dir|url|line|word|char|sep|separator|head|tail|body|data"
    r"|content|buf|buffer|chunk|list|tuple|bytes|title|label|indent|key|ext|header|style|message|msg|rest"
    r"|s|salt|payload|query|sql|host|scheme|token|space|newline|pattern|release|html|cmd|command|\w+[^su]s"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def likeness(one: str, other: str) -> int:
    """2 for counterparts (`min_x`, `max_x`), 1 for two of a kind (`user_id`, `order_id`), or else 0."""
    mine, theirs = words(one), words(other)
    if not mine or not theirs or mine == theirs or one.isupper() != other.isupper():
        return 0
    if len(mine) == len(theirs):
        differences = [pair for pair in zip(mine, theirs, strict=True) if pair[0] != pair[1]]
        if len(differences) == 1 and differences[0] in _COUNTERPARTS:
            return 2
    return int(mine[-1] == theirs[-1] and min(len(mine), len(theirs)) > 1)


def suggests_sequence(name: str) -> bool:
    """Whether the name is that of a string, or a plural."""
    return any(_SEQUENCE_WORDS.fullmatch(word) for word in words(name)[-1:])
