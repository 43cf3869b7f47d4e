"""A bot's Markdown, less what is no part of its review. Pure."""

import re
from collections.abc import Sequence

_HIDDEN = re.compile(r"(?s)<!--.*?-->")
_DETAILS = re.compile(
    r"(?is)<details\b[^<>]*+>(?:\s*+<summary\b[^<>]*+>(?P<title>.{0,400}?)</summary>)?|</details>"
)
_HEADING = re.compile(r"(?m)^(?:(?P<marks>#{1,6}) |<h(?P<level>[1-6])>)(?P<title>.*)|^<details\b")


def without_asides(body: str, asides: Sequence[str]) -> str:
    """An aside is a collapsed part, or the text from a heading to the next heading or collapsed part."""

    def is_aside(title: str | None) -> bool:
        words = re.sub(r"^\W+", "", re.sub(r"<[^<>]*>", "", title or "")).casefold()
        return words.startswith(tuple(aside.casefold() for aside in asides))

    text, kept, start, depth = _HIDDEN.sub("", body.replace("\r\n", "\n")), [], 0, 0
    for tag in _DETAILS.finditer(text):
        if depth:
            depth += -1 if tag[0].startswith("</") else 1
            start = tag.end()
        elif is_aside(tag["title"]):
            kept.append(text[start : tag.start()])
            depth = 1
    text = "".join(kept) + ("" if depth else text[start:])
    heads = list(_HEADING.finditer(text))
    for head, end in reversed(list(zip(heads, [*(h.start() for h in heads[1:]), len(text)], strict=False))):
        if is_aside(head["title"]):
            text = text[: head.start()] + text[end:]
    return text.strip()
