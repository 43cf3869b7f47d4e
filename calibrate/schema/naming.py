"""What a reviewer or a command is called, wherever one is named."""

import hashlib
import re
import shlex
from itertools import pairwise
from typing import Protocol

from calibrate.system.commands import is_interpreter
from calibrate.system.redaction import redact_command, secrets_of, without
from calibrate.system.secret_values import may_name_a_secret, random_parts

_WIDTH = 90
_GAP = "…"
_DIGEST = re.compile(r" #[0-9a-f]{8}$")
# Any other argument could be a password, whatever it looks like. Four letters could be guessed from the digest anyway.
_PUBLIC = re.compile(
    r"-[A-Za-z]|--(?:[a-z]{1,15}(?:-[a-z]{1,15}){0,4})?|(?:\{(?:base|head|diff|output)\}|\.{2,3}|HEAD)+"
    r"|[A-Za-z]{1,4}|[./\[\]{}-]{1,5}|check|review"
    r"|[\w./~@-]+\.(?:py|sh|[cm]?[jt]s|rb|pl|jar|md|txt|json|toml|ya?ml)"
)
_MODEL = re.compile(r"[\w./:@-]+")
# Scoring knows this one's limit on comments by its name, however it is started.
_TOOL = "pr-agent"


class Named(Protocol):
    @property
    def label(self) -> str | None: ...
    @property
    def review_cmd(self) -> str | None: ...
    @property
    def reviewer_id(self) -> str | None: ...


def reviewer_name(run: Named) -> str:
    """Its label; or else its command's name, and the fingerprint that tells one version of its prompt from another."""
    if run.label:
        return run.label
    command = run.review_cmd or "(no command)"
    return (
        f"{shortened(_DIGEST.sub('', command))} [{run.reviewer_id[:6]}]"
        if run.reviewer_id
        else shortened(command)
    )


def shortened(command: str) -> str:
    """Commands often differ only at the end, where the model is named."""
    line = " ".join(command.split())
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH // 3]}{_GAP}{line[-2 * _WIDTH // 3 :]}"


def command_name(line: str) -> str:
    """All that is kept of a command: its program, files, options and model. A digest stands for the rest.

    Two commands have one name only if they differ in nothing but a key.
    """
    redacted, secrets = redact_command(line), secrets_of(line)
    try:
        words = shlex.split(redacted)
    except ValueError:
        words = [*redacted.split()[:1], _GAP]
    shown = [_GAP if "=" in program else program for program in words[:1]]
    shown += [
        _shown(word, before) if without(word, secrets) == word else _GAP for before, word in pairwise(words)
    ]
    if shown == words and redacted == line and _GAP not in words:
        return line
    return _with_digest(
        " ".join(word for last, word in pairwise(["", *shown]) if not last == word == _GAP), redacted
    )


def address_name(url: str) -> str:
    """Without a log-in or a query, which may hold a key."""
    bare = redact_command(re.sub(r"(?<=://)[^/]*@|[?#].*", "", url))
    return url if bare == url else _with_digest(f"{bare}{_GAP}", redact_command(url))


def is_abridged(name: str) -> bool:
    """Whether it stands for a command or an address, and cannot be used as one."""
    return _GAP in name and bool(_DIGEST.search(name))


def _with_digest(shown: str, whole: str) -> str:
    digest = hashlib.sha256(whole.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{shown if _GAP in shown else f'{shown} {_GAP}'} #{digest}"


def _shown(word: str, before: str) -> str:
    option, equals, value = word.partition("=")
    if equals and option.startswith("--") and _PUBLIC.fullmatch(option):
        return f"{option}={_shown(value, option)}"
    is_model = before in ("--model", "-m") and _MODEL.fullmatch(word)
    may_be_secret = random_parts(word) or (before.startswith("-") and may_name_a_secret(before))
    if (
        is_model or _PUBLIC.fullmatch(word) or (is_interpreter(word) and _MODEL.fullmatch(word))
    ) and not may_be_secret:
        return word
    return _TOOL if word == _TOOL else f"{_GAP}{_TOOL}{_GAP}" if _TOOL in word else _GAP
