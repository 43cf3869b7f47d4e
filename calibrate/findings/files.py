"""The reviewer's checkout: which file does a path mean, and what does it hold?"""

import os
import posixpath
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import unquote

from mutants.text import decode

_MAX_PATH_CHARS = 4096
_MAX_DEPTH = 40
_INSTALLED = frozenset(("node_modules", "site-packages", "dist-packages"))
# Bots put these in a path so that it wraps, or does not.
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))
_MAX_SOURCE_BYTES = 2 * 1024 * 1024


def _composed(path: str) -> str:
    """macOS and git may spell one accented name in two ways."""
    return unicodedata.normalize("NFC", path)


class FileIndex:
    """`files` and `changed` are relative to `root`, with forward slashes. `read` serves a checkout that is gone."""

    def __init__(
        self,
        root: Path,
        files: Collection[str],
        changed: Collection[str],
        read: Callable[[str], bytes | None] | None = None,
    ) -> None:
        self._read = read or self._read_from_disk
        self.root = root
        self.changed = frozenset(changed)
        self.files = frozenset(files) | self.changed
        self._real_root = Path(os.path.realpath(root))
        self._prefixes = [
            _composed(str(path)).rstrip("/") + "/" for path in (os.path.abspath(root), self._real_root)
        ]
        self._by_composed = {_composed(file): file for file in sorted(self.files)}
        self._by_suffix: dict[str, str | None] = {}  # None where several changed files share it
        for file in self.changed:
            parts = _composed(file).split("/")
            for start in range(1, len(parts)):
                suffix = "/".join(parts[start:])
                self._by_suffix[suffix] = None if suffix in self._by_suffix else file
        self._lines: dict[str, tuple[str, ...]] = {}

    def resolve(self, path: str) -> str | None:
        """The file that a reviewer's path names; None when it names none, or could name several."""
        if path in self.files:
            return path
        path = path.translate(_UNSEEN).strip().strip("`'\"")
        if not path or len(path) > _MAX_PATH_CHARS:
            return None
        if path.startswith("file:"):
            path = "/" + unquote(path.removeprefix("file:").removeprefix("//localhost/")).lstrip("/")
        forms = dict.fromkeys((path, path.replace("\\", "/"), path.removeprefix("@"), unquote(path)))
        spellings = [self._relative(form) for form in forms]
        # Without its diff prefix a path is whole. As a suffix, `b/util.py` would reach `a/util.py`.
        unprefixed = [name[2:] for name in spellings if name.startswith(("a/", "b/"))]
        for name in (*spellings, *unprefixed):
            if file := self._by_composed.get(name.lstrip("/")):
                return file
        by_suffix = next(filter(None, map(self._by_suffix.get, spellings)), None)
        return by_suffix or next(filter(None, map(self._mounted, forms)), None)

    def _mounted(self, path: str) -> str | None:
        """The one file that fits a path from the checkout's parent, or from a container's root."""
        name = posixpath.normpath(_composed(path))
        parts = name.split("/")
        if parts[0] == self._real_root.name:
            return self._by_composed.get("/".join(parts[1:]))
        if parts[0] or name.startswith(tuple(self._prefixes)) or _INSTALLED.intersection(parts):
            return None
        tails = ("/".join(parts[start:]) for start in range(max(2, len(parts) - _MAX_DEPTH), len(parts)))
        fitting = list(filter(None, map(self._by_composed.get, tails)))
        return fitting[0] if len(fitting) == 1 else None

    def is_ambiguous(self, path: str) -> bool:
        """Whether several changed files end in this path."""
        return self._by_suffix.get(self._relative(path), "") is None

    def lines(self, file: str) -> tuple[str, ...]:
        """A file's lines; none for a link, or a file that is unknown, too large or unreadable."""
        if file not in self._lines:
            data = self._read(file) or b""
            # An edit may end on the empty line after the last line end.
            self._lines[file] = (*decode(data).lines, *[""] * data.endswith((b"\n", b"\r")))
        return self._lines[file]

    def text(self, file: str) -> str:
        """A file's text with its own line ends, for tools that count from its start."""
        return (self._read(file) or b"").decode("utf-8-sig", "replace")

    def _relative(self, path: str) -> str:
        """A path under the root keeps a leading slash, so that it is never taken for a suffix."""
        name = posixpath.normpath(_composed(path))
        if name.startswith("//"):
            name = name[1:]
        for prefix in self._prefixes:
            if name.startswith(prefix):
                return name[len(prefix) - 1 :]
        return name

    def _read_from_disk(self, file: str) -> bytes | None:
        path = self._real_root / file
        try:
            if file not in self.files or os.path.realpath(path) != str(path) or not path.is_file():
                return None
            return path.read_bytes() if path.stat().st_size <= _MAX_SOURCE_BYTES else None
        except (OSError, ValueError):
            return None
