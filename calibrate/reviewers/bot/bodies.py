"""Takes a bot's Markdown apart: what is no part of its review, the findings that it folds away, and the rest. Pure."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from calibrate.findings.locations import Locator, Mention
from calibrate.schema.finding import Finding

# Code is masked with characters that no text holds, so that none of it is taken for a tag, a heading or a place.
_MARKUP, _MASKS = "<&[\n", "\ufdd0\ufdd1\ufdd2\ufdd3"
_MASK, _UNMASK = str.maketrans(_MARKUP, _MASKS), str.maketrans(_MASKS, _MARKUP)
_QUOTE = re.compile(r"(?: {0,3}> ?)*+")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
_SPAN = re.compile(r"(?<!`)(`{1,3}+)[^`]++\1")
_PLAINER = [
    (re.compile(pattern), plainer)
    for pattern, plainer in (
        (r"(?s)<!--(?:(?!<!--).)*?-->", ""),
        (r"</?(?:picture|source|blockquote|su[bp]|div|d[ld]|pre|ins|[bips])(?: [^<>]*+)?>", ""),
        (r"""<a href=["']http[^<>]*+>\s*+<img\b[^<>]*+>\s*+</a>""", ""),  # a button
        (r"""<img\b[^<>]{0,999}?\balt=["']([^"'<>]*+)["'][^<>]*+>""", r"![\1]()"),
        (r"""(?s)<a\b[^<>]{0,999}?\bhref=["']([^"'<>]*+)["'][^<>]*+>(.{0,999}?)</a>""", r"[\2](\1)"),
        (r"\[\s*+!\[[^\[\]]*+\]\([^()]*+\)\s*+\]\(http[^\s)]*+\)", ""),
        (r"!\[\]\(\)", ""),
        (r"!\[([^\[\]]{0,99}?)(?: Badge| severity)?\]\([^()]*+\)", r"[\1]"),
        (r"\[(\[\w++\])\]\(#?\)", r"\1"),
        # A cell under a bold title is a part like any other.
        (
            r"(?s)<td>[^<>]{0,20}<strong>([^<>]*+)</strong><br>((?:(?!</?td\b).)*+)</td>",
            r"<details><summary>\1</summary>\2</details>",
        ),
        (r"<(?:br|hr) ?/?>|</?t(?:able|head|body|[rdh])\b[^<>]*+>|</h[1-6]>", "\n"),
        (r"<h[1-6]\b[^<>]*+>", "\n### "),
        (r"</?strong>", "**"),
        (r"</?code>", "`"),
    )
]
_DETAILS = re.compile(
    r"(?is)<details\b[^<>]*+>(?:\s*+<summary\b[^<>]*+>(?P<title>(?:(?!</?summary).)*+)</summary>)?|</details>"
)
_HEADING = re.compile(r"(?m)^(?=#{1,6} )")
_COUNT = re.compile(r"(?:\((?P<enclosed>[0-9]{1,9})\)|: (?P<bare>[0-9]{1,9}))\W*+$")
_NUMBERED = re.compile(r"\W*+\d++\\?[.)] ")
_BEFORE_PLACE = re.compile(r"(?:\d++\. )?[*`]*+(?:\[.{0,300}\]\()?(?:https?:(?://[\w.-]++:)?)?")
_AFTER_PLACE = re.compile(r"[*`)]*+(?:\s*+$|:| \(\[)")
_LINES_ALONE = re.compile(r"[^`]{0,20}`(?P<line>[0-9]{1,9})(?:-(?P<end>[0-9]{1,9}))?`:")
_LINK = re.compile(r"\[((?:[^\[\]\n]|\[[^\[\]\n]*+\]){0,300}+)\]\(http[^\s()]*+\)")
_ITEM = re.compile(r"(?m)^[ \t]*+[-*] ++(?:`([^`\n]++)`|\*\*([^*\n]++)\*\*|([^\s:]++))")
_MOST_DEPTH = 20
_SECURITY_TITLE = "Security concerns"  # PR-Agent's fixed title over one finding that has no place


@dataclass
class Part:
    """A body, or a collapsed part of one."""

    title: str = ""
    pieces: list["str | Part"] = field(default_factory=list)


def without_asides(body: str, asides: Sequence[str]) -> str:
    """An inline comment as its reader sees it. Its headings all stay: one may be the finding's title."""
    return _unmasked(_flat(_parsed(body, asides, with_headings=False))) or body.strip()


def taken_apart(body: str, asides: Sequence[str], locator: Locator) -> tuple[list[Finding], str]:
    """The findings in collapsed parts, whose bounds the markup gives, and the rest, which is free prose."""
    entries: list[Finding] = []
    rest = "\n\n".join(
        piece if isinstance(piece, str) else _take(piece, locator, None, entries)
        for piece in _parsed(body, asides, with_headings=True).pieces
    )
    return entries, _unmasked(rest)


def unread_count(body: str, asides: Sequence[str], locator: Locator) -> int:
    """How many more findings the titles of its lists count than `taken_apart` gives."""

    def missing(piece: str | Part) -> int:
        if isinstance(piece, str):
            return 0
        if (counted := _counted(piece.title, locator)) is None:
            return sum(map(missing, piece.pieces))
        entries: list[Finding] = []
        _take(piece, locator, None, entries)
        return max(0, counted.number - len(entries))

    return missing(_parsed(body, asides, with_headings=True))


def files_listed(body: str, titles: Sequence[str], locator: Locator) -> Iterator[str]:
    """The files that open the lines of the collapsed parts with these titles, even within an aside."""

    def listed(part: Part) -> Iterator[str]:
        if _opens_with(part.title, titles):
            items = _ITEM.finditer(_flat(part))
            names = (_unmasked(next(filter(None, item.groups()))) for item in items)
            yield from filter(None, map(locator.tree.resolve, names))
        else:
            yield from (file for each in part.pieces if isinstance(each, Part) for file in listed(each))

    return listed(_parsed(body, (), with_headings=False))


class _Counted(NamedTuple):
    number: int
    file: str | None


def _counted(title: str, locator: Locator) -> _Counted | None:
    """For a list's title: `Nitpick comments (2)`, `path: 2` or `path-10-12 (1)`."""
    if not (found := _COUNT.search(title)):
        return None
    name = title[: found.start()].strip()
    file = locator.tree.resolve(re.sub(r"(?:-\d++){1,2}$", "", name))
    # A finding's own title may end in a number too: `Wrong default: 0`.
    if found["bare"] and not (file or name.rstrip("*").endswith("comments")):
        return None
    return _Counted(int(found["enclosed"] or found["bare"]), file)


def _opens_with(title: str, starts: Sequence[str]) -> bool:
    """By whole words, so that `Tools` is not `tools/build.py`. An emoji may be spelt as its name."""
    words = re.sub(r"^(?::\w++:)?[\W\u2139]*+(?:\d++ )?|\*", "", title).casefold()
    return re.sub(r"[:\s]+", " ", f"{words} ").startswith(tuple(f"{start.casefold()} " for start in starts))


def _masked(body: str) -> str:
    """Less its quote marks too, since bots put whole lists of findings in a callout."""
    lines, fence, depth = list[str](), "", 0
    for line in re.split(r"\r?\n", body):
        quote = _QUOTE.match(line)
        assert quote
        bare = line[quote.end() :]
        # A suggestion for a Markdown file may leave its fence open.
        if fence and not bare.startswith(("</details>", "</blockquote>")):
            lines[-1] += f"\n{bare if depth else line}".translate(_MASK)
            fence = "" if bare.strip().startswith(fence) and not bare.strip().strip(fence[0]) else fence
        elif opening := _FENCE.match(bare):
            lines.append(bare.translate(_MASK))
            fence, depth = opening[1], quote.end()
        else:
            lines.append(_SPAN.sub(lambda span: span[0].translate(_MASK), bare))
            fence = ""
    return "\n".join(lines)


def _unmasked(text: str) -> str:
    text = html.unescape(re.sub(r"&(?!#?\w++;)", "&amp;", re.sub(r"\n\s*\n", "\n\n", text)))
    return text.translate(_UNMASK).strip()


def _parsed(body: str, asides: Sequence[str], *, with_headings: bool) -> Part:
    """An aside is a collapsed part, or the text from a heading to the next heading or collapsed part."""
    is_aside = partial(_opens_with, starts=asides)

    def add(text: str) -> None:
        sections = _HEADING.split(text)
        kept = (
            s for s in sections if not (with_headings and s[:1] == "#" and is_aside(s.partition("\n")[0]))
        )
        opened[-1].pieces.append("".join(kept))

    text = _masked(body)
    for pattern, plainer in _PLAINER:
        text = pattern.sub(plainer, text)
    opened, start = [Part()], 0
    for tag in _DETAILS.finditer(text):
        add(text[start : tag.start()])
        start = tag.end()
        if tag[0].startswith("</"):
            del opened[max(len(opened) - 1, 1) :]
        elif len(opened) < _MOST_DEPTH:
            part = Part((tag["title"] or "").strip("#\n "))
            opened[-1].pieces += [] if is_aside(part.title) else [part]
            opened.append(part)
    add(text[start:])
    return opened[0]


def _flat(piece: str | Part) -> str:
    return piece if isinstance(piece, str) else "\n\n".join((piece.title, *map(_flat, piece.pieces)))


def _take(
    part: Part, locator: Locator, file: str | None, entries: list[Finding], *, in_list: bool = False
) -> str:
    """Moves the part's findings to `entries`, and returns what is left of it."""
    title, counted = part.title, _counted(part.title, locator)
    is_list, file = counted is not None, (counted.file if counted else None) or file
    lines = [each for p in part.pieces for each in (p.split("\n") if isinstance(p, str) else [p])]
    leads = dict(_leads(lines, locator, file, is_list=is_list))
    placed = [
        n for n, line in enumerate(lines) if isinstance(line, Part) and not file and _titled(line, locator)
    ]
    titled = _titled(part, locator)
    # Under any other title, lines that open with a place may be praise or a summary: they stay prose.
    if not (is_list or in_list or placed or titled or _NUMBERED.match(title)):
        leads = {}
    if not is_list and (titled or _NUMBERED.match(title) or (len(leads) == 1 and not placed)):
        text = _flat(part)
        entries.append(_entry(titled or next(iter(leads.values()), None) or _first(text, locator), text))
        return ""
    before, left = len(entries), list[str]()
    for start, stop in pairwise(sorted({0, *leads, *placed, len(lines)})):
        run = lines[start:stop]
        if start in leads:
            entries.append(_entry(leads[start], "\n".join(map(_flat, run))))
        else:
            left += (
                line
                if isinstance(line, str)
                else _take(line, locator, file, entries, in_list=is_list or in_list)
                for line in run
            )
    rest = "\n".join(left)
    if not rest.strip():
        return ""
    if title.strip("*") == _SECURITY_TITLE and len(entries) == before:
        entries.append(_entry(_first(rest, locator), f"{title}\n\n{rest}"))
        return ""
    return _folded(title, rest)


def _titled(part: Part, locator: Locator) -> Mention | None:
    return next((m for m in locator.mentions(part.title) if m.names_file and m.line is not None), None)


def _folded(title: str, text: str) -> str:
    return f"<details>\n<summary>{title}</summary>\n\n{text}\n\n</details>"


def _entry(where: Mention | None, text: str) -> Finding:
    """Once its place is known, a link's address only crowds out its words."""
    where, text = where or Mention(0, 0, False, None), _LINK.sub(r"\1", text).strip().removesuffix("---")
    return Finding(file=where.file, line=where.line, end_line=where.end_line, text=_unmasked(text))


def _leads(
    lines: Sequence[str | Part], locator: Locator, file: str | None, *, is_list: bool
) -> Iterator[tuple[int, Mention]]:
    """The lines that open a finding by giving its place. Under a file's name, only numbers do."""
    for index, line in enumerate(lines):
        if not isinstance(line, str):
            continue
        if is_list and (numbers := _LINES_ALONE.match(line)):
            yield index, Mention(0, 0, True, file, int(numbers["line"]), int(numbers["end"] or 0) or None)
            continue
        for place in () if file else locator.mentions(line):
            after = _AFTER_PLACE.match(line, place.stop)
            is_alone = after and after.end() == len(line)
            is_whole = place.line is not None or (is_list and is_alone and not line[:1].isalpha())
            if place.names_file and after and is_whole and _BEFORE_PLACE.fullmatch(line, 0, place.start):
                yield index, place
                break


def _first(text: str, locator: Locator) -> Mention | None:
    """The first link to lines, else the first line that it names, else the first file."""

    def rank(found: tuple[str, Mention]) -> tuple[bool, bool]:
        line, place = found
        return place.line is None, "](" not in line[: place.start]

    places = ((line, m) for line in text.split("\n") for m in locator.mentions(line) if m.file)
    return min(places, key=rank, default=("", None))[1]
