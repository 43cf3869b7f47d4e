"""A real commit message, made safe to publish: it calls on nobody, links to nothing and commands nothing. Pure."""

import re

_TRAILER = re.compile(r"(?im)^[ \t]*(?:[\w-]+-(?:by|to|on|id)|cc)[ \t]*:.*$")
_ADDRESS = re.compile(r"(?i)\b(?:[a-z][a-z0-9+.-]{1,15}://|www\.)\S+|<?[\w.+-]{1,64}@[\w-]+\.[\w.-]+>?")
# `#1`, `owner/name#1`, `GH-1`, and GitLab's `!1`, `&1`, `%1` and `$1`, with the word that would close them.
_REFERENCE = re.compile(
    r"(?i)(?:\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|refs?|see):? +)?"
    r"(?:[\w./-]{0,200}[#!&%$]\d+;?|\bGH-\d+)"
)
_MENTION = re.compile(r"(?i)@|&(?:commat|num|excl|#x[0-9a-f]+);")
_TRACKER_KEY = re.compile(r"\b([A-Z][A-Z0-9]+)-(?=\d)")
# These make a draft, or tell a bot or CI to pass the change over.
_DIRECTIVE = re.compile(
    r"(?i)^\W*(?:wip|draft)\b[\]):!]*|\[(?:skip|no)[ -][\w -]{1,20}\]|\[[\w -]{1,20}[ -]skip\]"
)
_COMMAND = re.compile(r"(?m)^([ \t]*)/+")
_MOST_TITLE, _MOST_BODY = 200, 10_000


def sanitize_message(message: str) -> tuple[str, str]:
    """A title and a body."""
    text, earlier = message[:_MOST_BODY].replace("\r", "\n").replace("\0", ""), None
    while text != earlier:  # Taking one thing out may join two halves of another.
        earlier = text
        for pattern in (_TRAILER, _ADDRESS, _REFERENCE, _DIRECTIVE, _MENTION):
            text = pattern.sub("", text)
        text = _TRACKER_KEY.sub(r"\1 ", text)
        text = re.sub(r" *[(\[][ ,]*[)\]](?!\S)(?<!\w\(\))", "", _COMMAND.sub(r"\1", text)).strip()
    title, _, body = text.partition("\n")
    return title.strip()[:_MOST_TITLE] or "Update the code", re.sub(r"\n{3,}", "\n\n", body).strip()


def branch_stem(title: str) -> str:
    """No digits, which GitLab would take for an issue."""
    return "-".join(re.findall(r"[a-z]+", title.lower())[:4])[:40].strip("-") or "update"
