"""What makes a command the same reviewer from run to run: its words, and the content of the files that they name."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from calibrate.system.commands import is_interpreter
from calibrate.system.text import redact_command

# More than any prompt. A model's weights are told apart by this much and their size.
_MOST_BYTES = 16 << 20
# A name inside a word, as in `--prompt=FILE`, `@FILE` or `sh -c "… $(cat FILE)"`. What a shell writes to is no input.
_NAME = re.compile(r"""(>\s*)?([^\s'"`()<>|&;=@,]+)""")


def identity(argv: Sequence[str], cwd: Path) -> str:
    """A file counts by its content alone, so that one reviewer is the same in every clone."""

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

    line = redact_command(shlex.join(map(spelled, argv)))
    return hashlib.sha256(json.dumps(line).encode()).hexdigest()[:16]
