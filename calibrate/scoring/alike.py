"""Whether two findings say the same thing. Pure."""

import re
from functools import lru_cache

# The share of their words that they have in common.
SAME_WORDS = 0.6


@lru_cache(maxsize=20_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in re.findall(r"\w+", text[:4000].lower()) if not word.isdigit())


def say_the_same(one: str, other: str) -> bool:
    first, second = _words(one), _words(other)
    return len(first & second) >= SAME_WORDS * len(first | second)
