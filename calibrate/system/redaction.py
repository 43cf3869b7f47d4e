"""Takes secrets out of text, and leaves all else as it was."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus, unquote

from calibrate.system import secret_values
from calibrate.system.key_formats import keys_in
from calibrate.system.secret_values import Secret

HIDDEN = "[redacted]"
# The start of a word, also after a line break that JSON has spelled out.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
# The rest of a folder's or a file's name.
_IN_PATH = r"[\w-]*(?:\\?/\w|\.[a-z]{1,4}\b)"
_of_commands: set[Secret] = set()


def learn_secrets(command: str) -> None:
    """A program may echo its arguments, so from now on `redact` knows those that are secret."""
    _of_commands.update(secrets_of(command))


def secrets_of(command: str) -> frozenset[Secret]:
    return frozenset((*secret_values.in_command(command), *secret_values.unnamed_in_command(command)))


def redact(text: str) -> str:
    """Remove the secrets of the environment and of the commands that we run, and keys of a known format."""
    return _without_keys(without(text, _of_environment() | frozenset(_of_commands)))


def redact_command(line: str) -> str:
    """What stays the same when a key is replaced. It may still hold a secret, so only its digest is kept."""
    return _without_keys(without(line, _of_environment() | frozenset(secret_values.in_command(line))))


def without(text: str, secrets: frozenset[Secret]) -> str:
    for spelling, pattern in _spellings(secrets):
        if spelling in text:
            text = pattern.sub(rf"\1{HIDDEN}", text) if pattern else text.replace(spelling, HIDDEN)
    return text


def _without_keys(text: str) -> str:
    kept, done = [], 0
    for start, end in sorted(keys_in(text)):
        if start >= done:
            kept += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*kept, text[done:]])


def _of_environment() -> frozenset[Secret]:
    return _in_variables(tuple(os.environ.items()))


@lru_cache(maxsize=4)
def _in_variables(variables: Iterable[tuple[str, str]]) -> frozenset[Secret]:
    return frozenset(each for name, value in variables for each in secret_values.in_variable(name, value))


@lru_cache(maxsize=16)
def _spellings(secrets: frozenset[Secret]) -> list[tuple[str, re.Pattern[str] | None]]:
    """Longest first, since one may hold another. With a pattern, a spelling is a secret only where that matches."""
    found = {
        (spelling, _place_of(secret.name, part, spelling))
        for secret in secrets
        for part in _parts(secret.value)
        for spelling in _encodings(part)
    }
    return sorted(found, key=lambda each: (-len(each[0]), each[0], str(each[1])))


def _parts(value: str) -> Iterator[str]:
    """A program may print one line of a key, or the token of `Bearer TOKEN`."""
    yield value
    for part in re.findall(r"""[^\s"',:\\]{16,}""", value.replace("\\n", "\n")):
        if secret_values.random_parts(part):
            yield part


def _encodings(value: str) -> set[str]:
    raw = os.fsencode(value) if value.isprintable() else value.encode(errors="replace")
    spelled = {value, unquote(value), quote(raw), quote(raw, safe=""), quote_plus(raw), repr(value)[1:-1]}
    spelled.add(value.replace("'", "'\"'\"'"))
    for _ in range(2):  # An agent's JSON may hold the JSON of its findings.
        spelled |= {json.dumps(each, ensure_ascii=only)[1:-1] for each in spelled for only in (True, False)}
    spelled |= {each.replace("/", "\\/") for each in spelled}
    return spelled | ({base64.b64encode(raw).decode()} if len(raw) >= 12 else set())


def _place_of(name: str, value: str, spelling: str) -> re.Pattern[str] | None:
    """A password such as `postgres` is a word too, so it is hidden only after its name.

    One such as `my_shop` may also be in a path, without which a finding that is read again would be a miss.
    """
    is_word = len(value) < 6 or (len(value) < 16 and re.fullmatch(r"[A-Za-z]+|[0-9.]+", value))
    if not is_word:
        if len(value) >= 24 or (len(value) >= 12 and secret_values.looks_like_a_key(value)):
            return None
        return re.compile(rf"({_START}){re.escape(spelling)}(?![A-Za-z0-9]|{_IN_PATH})")
    if name:
        before = rf"""{_START}{re.escape(name)}[\\"']*[ :=,]+[\\"']*(?:(?i:bearer|basic|token) )?"""
    else:
        before = r"://[^\s/:@]*:"
    return re.compile(rf"({before}){re.escape(spelling)}(?![A-Za-z0-9])")
