"""Traces that would give a plant away to a reviewer who has not understood the code."""

import keyword
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from mutants.apply import last_line, mutated_lines
from mutants.plant import Edit
from mutants.python import compiled
from mutants.text import decode

SKIP_MARK = re.compile(r"#\s*calibrate:\s*skip\b")
_ODD_LAYOUT = {
    "a stray `pass`": re.compile(r"(^|:)[ \t]*pass[ \t]*(#.*)?$", re.MULTILINE),
    "a dangling comma": re.compile(r",[ \t]*[)\]}]|[(\[{,][ \t]*,"),
    "odd spacing": re.compile(r"[(\[][ \t]+[^\s#]|\S[ \t]+[)\],]|[ \t]$|\(\n\s*\)", re.MULTILINE),
    "assigning a name to itself": re.compile(r"^[ \t]*([\w.]+) = \1$", re.MULTILINE),
    "a comprehension that does nothing": re.compile(
        r"[(\[{](\w+) for \1 in (?:(?! if | for )[^\n])+[)\]}]\)*$", re.MULTILINE
    ),
    "doubled blank lines": re.compile(r"\n(?=[ \t]*\n[ \t]*\n)"),
}
_COMMENT = re.compile(r"(?:^|\s)#(.*)")
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_NAME = re.compile(r"\w+")
_CONTEXT = 3
_USUAL_WIDTH = 100


def layout_giveaway(lines: list[str], edit: Edit) -> str | None:
    """What the edit leaves behind in the text of a file with these lines."""
    above, below = lines[: edit.line - 1], lines[last_line(edit) :]
    old, new = edit.original.split("\n"), mutated_lines(edit)
    before, after = ("\n".join([*above[-_CONTEXT:], *part, *below[:_CONTEXT]]) for part in (old, new))
    for giveaway, pattern in _ODD_LAYOUT.items():
        if len(pattern.findall(after)) > len(pattern.findall(before)):
            return giveaway
    if _is_off_the_grid(new) and not _is_off_the_grid(old):
        return "broken indentation"
    if max(map(len, new), default=0) > max(_USUAL_WIDTH, *map(len, lines)):
        return "a line longer than any other"
    return "a comment about code that is gone" if _comment_is_stale(above, old, new) else None


def _is_off_the_grid(lines: list[str]) -> bool:
    return any((len(line) - len(line.lstrip(" "))) % 2 for line in lines)


def _comment_is_stale(above: list[str], old: list[str], new: list[str]) -> bool:
    """Whether a comment on or just above the edit names something that the edit took out."""
    heading = list(takewhile(lambda line: line.lstrip().startswith("#"), reversed(above)))
    comments = " ".join(match[1] for line in heading + new if (match := _COMMENT.search(line)))
    lost = _code_words(old) - _code_words(new) - {*keyword.kwlist, "self"}
    return not lost.isdisjoint(_WORD.findall(comments.lower()))


def _code_words(lines: list[str]) -> set[str]:
    return {word.lower() for line in lines for word in _WORD.findall(_COMMENT.sub("", line))}


def lint_giveaway(original: str | bytes, planted: str | bytes) -> str | None:
    """A pyflakes message that only the planted source has. None also when this Python cannot read it."""
    try:
        added = _messages(planted) - _original_messages(original)
    except compiled.UNREADABLE:
        return None
    return f"a lint message ({next(iter(added))})" if added else None


def lint_giveaway_in_part(original: bytes, before: str, after: str) -> str | None:
    """A giveaway that shows in one part of a file, at a cost that does not grow with the file. None settles nothing."""
    try:
        file = _surroundings(original)
        words = Counter(_NAME.findall(before))
        # What the part can see of the file. An import stays one only if nothing else may use it.
        context = "".join(
            f"{file.imports[name]}\n"
            if name in file.imports and file.words[name] == words[name] + 1
            else f"{name} = None\n"
            for name in sorted(file.names.intersection([*words, *_NAME.findall(after)]))
        )
        added = _messages(context + after) - _original_messages(context + before)
    except compiled.UNREADABLE:
        return None
    known = _original_messages(original)
    sure = (text for text in added if "undefined" not in text or not (file.starred or text in known))
    return next((f"a lint message ({text})" for text in sure), None)


@dataclass(frozen=True)
class _Surroundings:
    names: frozenset[str]
    """Bound in the module or in a class."""
    imports: dict[str, str]
    words: Counter[str]
    starred: bool


@lru_cache(maxsize=32)
def _surroundings(source: bytes) -> _Surroundings:
    from pyflakes import checker

    scopes = checker.Checker(compiled.parse(source), withDoctest=False).deadScopes
    module = scopes[-1]
    outer = (scope for scope in scopes if isinstance(scope, checker.ModuleScope | checker.ClassScope))
    names = {name for scope in outer for name in scope if not isinstance(scope[name], checker.Builtin)}
    return _Surroundings(
        frozenset({*names, "__class__", "__module__", "__qualname__"}),
        {
            name: each.source_statement
            for name, each in module.items()
            if isinstance(each, checker.Importation)
        },
        Counter(_NAME.findall("\n".join(decode(source).lines))),
        module.importStarred,
    )


def _messages(source: str | bytes) -> Counter[str]:
    from pyflakes.checker import Checker  # Only rendering needs it.

    found = Checker(compiled.parse(source), withDoctest=False).messages
    counts = Counter(
        re.sub(r" line \d+", " another line", each.message % each.message_args) for each in found
    )
    # One more use of a name that was undefined already shows nothing.
    return Counter({text: 1 if "undefined" in text else count for text, count in counts.items()})


_original_messages = lru_cache(maxsize=32)(_messages)
