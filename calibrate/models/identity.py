"""What makes a model or a reviewer the same from run to run: a digest of all that can change its answers."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from calibrate.models.providers import Endpoint
from calibrate.system.commands import is_interpreter
from calibrate.system.redaction import redact_command

# More than any prompt. A model's weights are told apart by this much and their size.
_MOST_BYTES = 16 << 20
# A name inside a word, as in `--prompt=FILE`, `@FILE` or `sh -c "… $(cat FILE)"`. What a shell writes to is no input.
_NAME = re.compile(r"""(>\s*)?([^\s'"`()<>|&;=@,]+)""")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def endpoint_identity(endpoint: Endpoint) -> str:
    """Keys, headers and limits are left out: they decide whether an answer comes, and not what it says."""
    address = [endpoint.base_url.rstrip("/"), endpoint.api_version, endpoint.region, endpoint.project]
    return digest([endpoint.provider, endpoint.model, address, endpoint.effort])


def names_in(argv: Sequence[str]) -> Iterator[str]:
    """All that may be the name of a file which the command reads."""
    for word in argv:
        yield word
        yield from (found[2] for found in _NAME.finditer(word) if not found[1])


def command_identity(argv: Sequence[str], cwd: Path, env: Mapping[str, str] | None = None) -> str:
    """Its words, `env`, and the files that it names. A file counts by its content, the same in every clone."""

    def content(name: str) -> str | None:
        path = cwd / os.path.expanduser(name)
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            return None
        if is_interpreter(name):
            return path.name
        with path.open("rb") as stream:
            data = stream.read(_MOST_BYTES)
        return f"{hashlib.sha256(data).hexdigest()}:{path.stat().st_size}"

    def spelled(word: str) -> str:
        return content(word) or _NAME.sub(
            lambda found: (not found[1] and content(found[2])) or found[0], word
        )

    settings = [f"{name}={redact_command(value)}" for name, value in sorted((env or {}).items())]
    return digest(redact_command(shlex.join([*settings, *map(spelled, argv)])))
