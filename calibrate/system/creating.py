"""Makes new files: all of them or none, and never in another's place."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from calibrate.system.atomic import temporary_for, write_atomically
from calibrate.system.signals import uninterrupted


def create_all(files: Mapping[Path, str]) -> None:
    """In order. Raises `FileExistsError` where anything has the name, a dangling link included."""
    with uninterrupted(), ExitStack() as undo:
        for path, text in files.items():
            for folder in reversed([each for each in path.parents if not os.path.lexists(each)]):
                folder.mkdir()
                undo.callback(folder.rmdir)
            whole = temporary_for(path, secrets.token_hex(8))
            try:
                write_atomically(whole, text.encode())
                os.link(whole, path)  # Unlike a rename, this replaces nothing.
            finally:
                whole.unlink(missing_ok=True)
            undo.callback(path.unlink)
        undo.pop_all()
