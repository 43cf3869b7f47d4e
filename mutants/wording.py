"""The sentence that tells a judge what an edit broke."""

from difflib import SequenceMatcher

from mutants.text import common_ends

_LONGEST_QUOTE = 160
_CONTEXT_WORDS = 4


def describe_edit(original: str, mutated: str, effect: str | None = None) -> str:
    """Quote the faulty and the correct code, then say what follows from the fault, when that is known."""
    old, new = _changed_words(original, mutated)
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


def _changed_words(original: str, mutated: str) -> tuple[list[str], list[str]]:
    """Without the lines that only moved, as a block does when the `with` or `try` around it is lost."""
    old, new = ([line.strip() for line in text.split("\n") if line.strip()] for text in (original, mutated))
    changes = [
        each for each in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if each[0] != "equal"
    ]
    before = " … ".join(" ".join(old[i:j]) for _, i, j, _, _ in changes if i < j)
    after = " … ".join(" ".join(new[k:m]) for _, _, _, k, m in changes if k < m)
    # Lines that were only reordered or indented must be quoted whole.
    return (before.split(), after.split()) if before != after else (original.split(), mutated.split())


def _quote(words: list[str]) -> str:
    text = " ".join(words)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
