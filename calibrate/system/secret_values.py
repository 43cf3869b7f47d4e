"""Which values are secrets: those that a variable or a command's argument names as one."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_SURE_NAME = re.compile(
    r"(?:token|secret|pass(?:word|wd|phrase)|_pass|_pwd|credentials?|authorization|_headers"
    r"|(?:api|access|private|secret)[-_]?key|^--key)$",
    re.IGNORECASE,
)
# Settings have such names too (`SORT_KEY`, `--auth oauth`, `TOKEN_ENCODING`), so the value must bear it out.
_LIKELY_NAME = re.compile(
    r"(?:key|token|secret|pass(?:word|wd|phrase)?|credential|auth|cookie|webhook|bearer"
    r"|(?<![a-z])(?:pat|dsn|jwt|sig))s?(?![a-z])",
    re.IGNORECASE,
)
_RUN = re.compile(r"[A-Za-z0-9]{10,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_FIELD = re.compile(r""""([\w.-]{1,80})"\s*:\s*"((?:\\.|[^"\\])*)\"""")
_HEADER = re.compile(r"([\w-]+):\s*(?:(?:bearer|basic|token) +)?(\S+)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(?<![^?&;,=])(?=([\w.-]+)=([^&;]+))")
_USERINFO = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")
# A variable, a placeholder or the next option.
_NO_VALUE = re.compile(r"\$[\w{(]|\{\w+\}$|--?[a-z][a-z-]*(?:=|$)|\[redacted\]")


class Secret(NamedTuple):
    name: str
    value: str


def looks_like_a_key(text: str) -> bool:
    """It holds a stretch that no word or version number explains."""
    return any(len(run) >= 20 or not (run.isalpha() or run.isdigit()) for run in _RUN.findall(text))


def random_parts(text: str) -> list[str]:
    """Stricter, for a value with no name. `TestSha256Base64Encode` has long pieces, and git's ids are public."""
    return [
        run
        for run in _RUN.findall(text)
        if len(run) >= 16
        and len(run) < 3.5 * len(_PIECE.findall(run))
        and not re.fullmatch("[0-9a-f]{40}", run)
    ]


def may_name_a_secret(name: str) -> bool:
    return bool(_SURE_NAME.search(name) or _LIKELY_NAME.search(name))


def in_variable(name: str, value: str) -> Iterator[Secret]:
    yield from _named(name, value)
    yield from _inside(value)
    if name.upper().endswith("_HEADERS"):
        yield from (each for header in re.split(r"[\n,]", value) for each in _in_word(header.strip()))


def in_command(line: str) -> Iterator[Secret]:
    """Also of an address, which is a command of one word."""
    before = ""
    for word in words_of(line):
        if before.startswith("-") and "=" not in before:
            yield from _of_option(before, word)
        yield from _in_word(word)
        before = word


def unnamed_in_command(line: str) -> Iterator[Secret]:
    """Arguments that look like nothing but a key. One may be an id, so it still tells two commands apart."""
    for word in words_of(line):
        value = word.rpartition("=")[2] or word
        if re.fullmatch(r"[\w+/=:.@-]+", value) and not os.path.exists(value):
            yield from (Secret("", part) for part in random_parts(value))


def words_of(line: str) -> Iterator[str]:
    """A word with spaces may be a command too, as after `sh -c`, so its own words follow it."""
    words = line.split()
    with suppress(ValueError):
        words = shlex.split(line)
    for word in words:
        yield word
        if word != line and len(word.split()) > 1:
            yield from words_of(word)


def _in_word(word: str) -> Iterator[Secret]:
    yield from _inside(word)
    option, equals, value = word.partition("=")
    if equals and option.startswith("-"):
        yield from _of_option(option, value)
        word = value
    elif equals and option.isidentifier():
        yield from _named(option, value)
    if header := _HEADER.fullmatch(word):
        yield from _named(header[1], header[2])
    if len(word.split()) == 1:
        for name, value in _ASSIGNMENT.findall(word):
            yield from _named(name, value)


def _of_option(option: str, value: str) -> Iterator[Secret]:
    user, colon, password = value.partition(":")
    if option in ("-u", "--user", "--auth", "--proxy-user") and colon and not password.startswith("//"):
        if _is_value(password):
            yield Secret(user, password)
    elif not option.startswith("--no-"):
        yield from _named(option, value)


def _inside(value: str) -> Iterator[Secret]:
    """JSON's fields, and the password of an address."""
    for name, field in _FIELD.findall(value):
        yield from _named(name, field)
    yield from (Secret("", password) for password in _USERINFO.findall(value) if _is_value(password))


def _named(name: str, value: str) -> Iterator[Secret]:
    value = value.strip()
    if (_SURE_NAME.search(name) or (_LIKELY_NAME.search(name) and looks_like_a_key(value))) and _is_value(
        value
    ):
        yield Secret(name, value)


def _is_value(value: str) -> bool:
    """A count, a switch or a file's path is a setting. A key may start with a slash, but names no file."""
    is_setting = re.fullmatch(r"\d{0,5}|true|false|none|null", value, re.IGNORECASE)
    is_path = os.path.exists(value) or (re.match(r"[~.]*/", value) and not looks_like_a_key(value))
    return not (is_setting or is_path or _NO_VALUE.match(value))
