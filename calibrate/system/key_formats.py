"""Finds keys whose value we were never given, by their format alone."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from calibrate.system.secret_values import looks_like_a_key

# Of detect-secrets' detectors, those that match a key itself. The rest go by nearby words or by entropy, or match ids.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
_STRETCH = re.compile(r"[A-Za-z0-9]{16,}")
_WORD = re.compile(r"(?:\\[nrt])?([\w.:+/=-]{20,})", re.ASCII)
_REST = re.compile(r"[\w-]+", re.ASCII)
_NO_KEY = re.compile(r"[0-9a-f]+|[a-z]+|[a-z]*(?:[A-Z]{1,5}[a-z]{2,}[0-9]{0,3})+[A-Z]{0,5}")
# What it lacks: today's keys of the providers and hosts that we call. Each starts with a literal, which is fast.
_PREFIXED = [
    re.compile(rf"{prefix}(?<![\w-]{prefix})[\w-]{{16,}}|{prefix}(?<=\\[nrt]{prefix})[\w-]{{16,}}", re.ASCII)
    for prefix in ("sk-", "AIza", "gh[pousr]_", "github_pat_", "glpat-")
]
_BEARER = re.compile(r"Bearer ([\w.~+/=-]{16,})", re.ASCII)
# No quote, comma or bracket, so that a match never runs from one JSON string into the next.
_USERINFO = re.compile(r"://([\w.~%+-]*:[\w.~%+!*=-][\w.~%+!*=$&:-]*|[\w.~%-]{12,})@", re.ASCII)
_PRIVATE_KEY = re.compile(r"PRIVATE KEY-----(?:\s|\\+[nr])+([\w+/=]{16,}(?:(?:[\r\n]|\\+[nr])+ *[\w+/=]+)*)")


def keys_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    for pattern in _PREFIXED:
        yield from (found.span() for found in pattern.finditer(text) if looks_like_a_key(found[0]))
    yield from (found.span(1) for found in _BEARER.finditer(text) if looks_like_a_key(found[1]))
    for found in _USERINFO.finditer(text):
        if ":" in found[1] or looks_like_a_key(found[1]):
            yield found.span(1)
    yield from (found.span(1) for found in _PRIVATE_KEY.finditer(text))
    # The scanner takes a quarter of a second to load, and is slow on much text. So it gets only the odd words.
    for word in _WORD.finditer(text):
        if not all(_NO_KEY.fullmatch(each[:200]) for each in _STRETCH.findall(word[1])):
            yield from ((word.start(1) + start, word.start(1) + end) for start, end in _scanned(word[1]))


def _scanned(word: str) -> Iterator[tuple[int, int]]:
    for pattern in _patterns():
        for found in pattern.finditer(word):
            # Any long base64 holds a short prefix somewhere. And a pattern may stop before the key does.
            if not word[found.start() - 1 : found.start()].isalnum():
                rest = _REST.match(word, found.end())
                yield found.start(), rest.end() if rest else found.end()


@cache
def _patterns() -> list[re.Pattern[str]]:
    plugins = (
        (import_module(f"detect_secrets.plugins.{module}"), name) for module, name in _DETECTORS.items()
    )
    return [pattern for module, name in plugins for pattern in getattr(module, name).denylist]
