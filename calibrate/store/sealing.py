"""Encrypts what only this user may read again. The key is never in the store, which CI uploads and teams copy."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock


def seal(text: str) -> str | None:
    """None where no key can be kept, as in a home folder that is read-only."""
    from cryptography.fernet import Fernet

    with suppress(OSError, RuntimeError, ValueError):
        path = _key_path()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            path.touch(mode=0o600)
            if not path.read_bytes():
                path.write_bytes(Fernet.generate_key())
        return Fernet(path.read_bytes()).encrypt(os.fsencode(text)).decode()
    return None


def unseal(sealed: str) -> str | None:
    """None for another user, or on another machine."""
    from cryptography.fernet import Fernet, InvalidToken

    with suppress(OSError, RuntimeError, ValueError, InvalidToken):
        return os.fsdecode(Fernet(_key_path().read_bytes()).decrypt(sealed))
    return None


def _key_path() -> Path:
    state = os.environ.get("XDG_STATE_HOME", "")
    return (
        Path(state) if os.path.isabs(state) else Path.home() / ".local/state"
    ) / "review-calibration/resume.key"
