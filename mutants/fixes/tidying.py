"""Hunks of a fix that change no behaviour: types, local names, unused values and the words of messages."""

import re
from collections.abc import Sequence

from mutants.fixes.hunks import Hunk, Tokens, significant
from mutants.fixes.shape import only_rewords
from mutants.fixes.trace import is_name
from mutants.outline import Outline

_TYPE = (
    r"(?:const|unknown|any|never|string|number|boolean|[A-Z][\w.]*(?: \. \w+)*)(?: < [^()=]* >)?(?: \[ \])*"
)
# These exist only for a type checker. A cast in C, Java, Go or Rust can change a value, and is left alone.
_CASTS = {
    ".py": re.compile(r"(?:(?:t|typing) \. )?cast \( (?:[^,\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])+? ,"),
    ".ts": re.compile(rf"\b(?:as|satisfies) {_TYPE}(?: \| {_TYPE})*|(?<=[\w)\]] )!(?= [.\[),;]|$)"),
}
_CONSTANT = re.compile(
    r"(?:(?:const|let|var|val|final|static|private) )*(?:\w+ )?(?!__)(\w+) (?:: [^=]+)?= [^()=]+"
)
_CASTS |= dict.fromkeys((".tsx", ".mts", ".cts"), _CASTS[".ts"])


def without_tidying(hunks: Sequence[Hunk], before: Outline, after: Outline) -> list[Hunk]:
    """`hunks` are those of one file. Rewording is tidying only beside another change."""
    real = [
        hunk
        for hunk in hunks
        if not (_only_casts(hunk) or _only_renames(hunk, before, after) or _drops_unused(hunk, before))
    ]
    return [hunk for hunk in real if not only_rewords([hunk])] or real


def _only_casts(hunk: Hunk) -> bool:
    pattern = _CASTS.get(f".{hunk.edit.file.rpartition('.')[2]}")
    if pattern is None or significant(hunk.buggy) == significant(hunk.fixed):
        return False

    def bare(words: Tokens) -> Tokens:
        return significant(tuple(pattern.sub("", " ".join(words)).split()))

    return bare(hunk.buggy) == bare(hunk.fixed)


def _drops_unused(hunk: Hunk, before: Outline) -> bool:
    """A local or a module's constant that nothing reads, and whose value calls nothing. A member may override."""
    value = _CONSTANT.fullmatch(" ".join(hunk.buggy))
    if hunk.fixed or value is None:
        return False
    is_whole = len(hunk.edit.mutated.split("\n")) >= len(before.code(hunk.unit))
    scope = "\n".join(before.lines) if is_whole else before.text(hunk.unit.first, hunk.unit.last)
    is_own = "." not in hunk.unit.name if is_whole else before.assigning_declares or hunk.buggy[0] != value[1]
    return is_own and len(re.findall(rf"\b{value[1]}\b", scope)) == 1


def _only_renames(hunk: Hunk, before: Outline, after: Outline) -> bool:
    """Each name that changed is assigned in its function, is gone from it, and gave way to one that is new there."""
    buggy, fixed = significant(hunk.buggy), significant(hunk.fixed)
    pairs = {(old, new) for old, new in zip(buggy, fixed, strict=False) if old != new}
    twins = [unit for unit in after.units if unit.name == hunk.unit.name]
    if not pairs or len(buggy) != len(fixed) or len(twins) != 1 or hunk.unit.size == 1:
        return False
    was, now = " ".join(before.code(hunk.unit).values()), " ".join(after.code(twins[0]).values())
    return all(
        is_name(old)
        and is_name(new)
        and re.search(rf"(?<![\w.(,])(?<!, )(for {old}\b|{old} :?= )", was)
        and not re.search(rf"\b{old}\b", now)
        and not re.search(rf"\b{new}\b", was)
        for old, new in pairs
    )
