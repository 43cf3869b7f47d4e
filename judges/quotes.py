"""Finds the code that a finding gives, and the words on each side of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from judges.verdict import Defect

# How much of the prose on each side of a quote is read.
_REACH = 80
# Stands in for a backtick that is part of the planted or original code, and so opens no quote.
_TICK = "\U0010fffd"

_FENCE = re.compile(r"(?P<indent> *+)(?P<fence>`{3,}+|~{3,}+) *+(?P<label>[^`]*+)")
_INLINE = re.compile(r"(?<!`)(`{1,3}+)(?!`)((?:[^`]|(?!\1)`)++)\1")
_DIFF_HEADER = re.compile(r"--- \S|\+\+\+ \S|@@|diff --git |index [0-9a-f]+\.\.|\\ No newline")
_BARE_CUE = re.compile(
    r"\b(?:(?:replace|change) (?P<old>[^\n]{1,200}?) (?:with|to) "
    r"|(?:(?:fix|suggestion|correction):\s++|(?:should|must) (?:be|read|use):? ++|use:? ++|did you mean )++"
    r"|(?:^|(?<=[.?!] ))(?P<verb>return|catch|pass|call) )",
    re.IGNORECASE,
)
_BARE_END = re.compile(
    r"[(\[{]|[)\]}]|[.?](?=\s|$)|[,;] |\n| (?:instead|rather|because|since|so|here|to|as the) ?\b| [—–] "  # noqa: RUF001
)
_CONTRAST = re.compile(r"(?<![\w.])(\w++(?:\.\w++)*+)(, not | instead of | rather than )(\w++(?:\.\w++)*+)")
_VERB = re.compile(r"(?:return|catch|pass|call) ", re.IGNORECASE)
# A name that no operator, bracket or operator word makes part of a longer expression.
_NAME = re.compile(r"\w++(?:\.\w++)*+(?=[.;]?(?:\s*+$|\n)|[.;] | (?!(?:and|or|if|in|is|not)\b)[a-z])")
_LEAD_IN = re.compile(r"(?:[A-Za-z]++ ){1,6}")
_SENTENCE_END = re.compile(r"[ \t\r]*+(?:\n|$)|\.(?:\s|$)")


@dataclass(frozen=True)
class Quote:
    code: str
    old: str | None = None
    """What the code replaces, where a diff says so."""
    suggested: bool = False
    """Its form makes it a fix: a suggestion block, a diff or a fix field."""
    bare: bool = False
    """No markup shows that it is code, so it may be prose."""
    before: str = ""
    after: str = ""


def quotes(text: str, defect: Defect) -> list[Quote]:
    """The quotes of a text, in order. The defect only helps to tell where unmarked code ends."""
    found: list[Quote] = []
    gaps = [""]
    for piece in _pieces(text, defect):
        if isinstance(piece, str):
            gaps[-1] += piece
        else:
            found.append(piece)
            gaps.append("")
    return [
        replace(quote, code=quote.code.replace(_TICK, "`"), before=before[-_REACH:], after=after[:_REACH])
        for quote, before, after in zip(found, gaps, gaps[1:], strict=False)
    ]


def _pieces(text: str, defect: Defect) -> Iterator[str | Quote]:
    prose: list[str] = []
    lines = iter(text.split("\n"))
    for line in lines:
        lead, ticks, rest = line.partition("```")
        # A fence may also open at the end of a sentence, as in "Fix: ```python".
        opening = _FENCE.fullmatch(line) or (ticks and re.fullmatch(r"\w*+\r?", rest) and "`" not in lead)
        if not opening:
            prose.append(line)
            continue
        if isinstance(opening, re.Match):
            indent, fence, label = opening["indent"], opening["fence"], opening["label"]
        else:
            indent, fence, label = "", ticks, rest
            prose.append(lead)
        yield from _prose("\n".join([*prose, ""]), defect)
        prose = [""]
        body = []
        for inner in lines:
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            body.append(inner.removeprefix(indent))
        yield _block(body, label.strip().lower(), defect)
    yield from _prose("\n".join(prose), defect)


def _block(lines: list[str], label: str, defect: Defect) -> Quote:
    if label in ("diff", "patch") or (not label and _is_diff(lines)):
        # `--- a/x` names a file, unless the planted code itself starts with `-- a/x`.
        has_names = "".join(lines[:1]).startswith("--- a/") and not defect.mutated.startswith("-- a/")
        return _diff(lines[2:] if has_names else lines)
    return Quote("\n".join(lines), suggested=label.startswith("suggestion"))


def _is_diff(lines: list[str]) -> bool:
    signs = {line[:1] for line in lines if not _DIFF_HEADER.match(line)}
    return {"-", "+"} <= signs <= {"-", "+", " ", ""}


def _diff(lines: list[str]) -> Quote:
    hunk = next((number for number, line in enumerate(lines) if line.startswith("@@")), 0)
    old, new = ("\n".join(line[1:] for line in lines[hunk:] if line.startswith(sign)) for sign in "-+")
    return Quote(new, old=old, suggested=True)


def _prose(text: str, defect: Defect) -> Iterator[str | Quote]:
    # An unfenced diff: removed lines, then added ones. A list of `-` items has no `+` line.
    position = 0
    for run in re.finditer(r"(?:^[-+].*+\n?)++", text, re.MULTILINE):
        lines = run[0].split("\n")
        if _is_diff(lines):
            yield from _inline(text[position : run.start()], defect)
            yield _diff([line for line in lines if not _DIFF_HEADER.match(line)])
            position = run.end()
    yield from _inline(text[position:], defect)


def _inline(text: str, defect: Defect) -> Iterator[str | Quote]:
    for code in sorted((defect.original.strip(), defect.mutated.strip()), key=len, reverse=True):
        if "`" in code and code.strip("`"):
            text = text.replace(code, code.replace("`", _TICK))
    original = defect.original.strip().replace("`", _TICK)
    *pieces, rest = _INLINE.split(text)
    for lead, quoted in zip(pieces[::3], pieces[2::3], strict=True):
        yield from _unmarked(lead, original, leads_to_quote=True)
        yield Quote(quoted)
    yield from _unmarked(rest, original, leads_to_quote=False)


def _unmarked(text: str, original: str, *, leads_to_quote: bool) -> Iterator[str | Quote]:
    """Code with no backticks, as in "should be a < b"."""
    position = 0
    while cue := _BARE_CUE.search(text, position):
        start = cue.end()
        whole = original and text.startswith(original, start)
        if whole and _SENTENCE_END.match(text, start + len(original)):
            end = start + len(original)
        elif cue["verb"] and (name := _NAME.match(text, start)):
            end = name.end()
        elif (verb := _VERB.match(text, start)) and (name := _NAME.match(text, verb.end())):
            start, end = name.span()
        else:
            end = _end_of_code(text, start)
        if leads_to_quote and (end == len(text) or _LEAD_IN.fullmatch(text, start)):
            break  # "use the `x`": the words only lead up to the quote.
        yield from _contrasts(text[position:start])
        if text[start:end].strip():
            yield Quote(text[start:end], old=cue["old"], bare=True)
        position = end
    yield from _contrasts(text[position:])


def _end_of_code(text: str, start: int) -> int:
    depth = 0
    for mark in _BARE_END.finditer(text, start):
        depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
        if mark[0] == "\n" or depth < 0 or (depth == 0 and mark[0] not in (")", "]", "}")):
            return mark.start()
    return len(text)


def _contrasts(text: str) -> Iterator[str | Quote]:
    """Two names set against each other, as in "KeyError, not IndexError"."""
    # The pattern's three groups leave the names at the odd places.
    for index, piece in enumerate(_CONTRAST.split(text)):
        yield Quote(piece, bare=True) if index % 2 else piece
