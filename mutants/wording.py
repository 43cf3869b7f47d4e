"""The sentence that tells a judge what an edit broke."""

from mutants.text import common_ends

_LONGEST_QUOTE = 160
_CONTEXT_WORDS = 4


def describe_edit(original: str, mutated: str, effect: str | None = None) -> str:
    """Quote the faulty and the correct code, then say what follows from the fault, when that is known."""
    old, new = original.split(), mutated.split()
    if new in ([], ["pass"]) and old:
        fact = f"`{_quote(old)}` is missing"
    elif not old:
        fact = f"`{_quote(new)}` should not be there"
    elif old == new:
        fact = f"The indentation or spacing of `{_quote(old)}` is wrong"
    else:
        if max(len(" ".join(words)) for words in (old, new)) > _LONGEST_QUOTE:
            head, tail = (max(0, shared - _CONTEXT_WORDS) for shared in common_ends(old, new))
            old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        fact = f"`{_quote(new)}` should be `{_quote(old)}`"
    return f"{fact}: {effect}." if effect else f"{fact}."


def _quote(words: list[str]) -> str:
    text = " ".join(words)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
