"""Results that took long to work out, kept under all that they depend on."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

Value = TypeVar("Value")


class CacheFile:
    """One SQLite file: there are thousands of small entries, and each must outlast a kill."""

    def __init__(self, database: sqlite3.Connection, fresh: bool) -> None:
        self._database, self._lock = database, threading.Lock()
        self._trusted: set[bytes] | None = set() if fresh else None

    def read(self, key: bytes) -> bytes | None:
        with self._lock:
            if self._trusted is not None and key not in self._trusted:
                return None
            with suppress(sqlite3.Error):
                row = self._database.execute("SELECT value FROM memo WHERE key = ?", (key,)).fetchone()
                return row[0] if row else None
        return None

    def write(self, rows: Sequence[tuple[bytes, bytes]]) -> None:
        with self._lock, suppress(sqlite3.Error), self._database:
            self._database.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows)
            if self._trusted is not None:
                self._trusted.update(key for key, _ in rows)


@contextmanager
def open_cache_file(path: Path, *, fresh: bool = False) -> Iterator[CacheFile]:
    """With `fresh`, what was kept before is worked out again. A damaged file is begun anew, and never stops a run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        database = _connected(path)
    except sqlite3.OperationalError:  # Locked, read-only or out of space: the file itself may be sound.
        database = _connected(":memory:")
    except sqlite3.DatabaseError:
        for each in path.parent.glob(f"{path.name}*"):
            each.unlink(missing_ok=True)
        database = _connected(path)
    with closing(database):
        yield CacheFile(database, fresh)


def _connected(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, value BLOB NOT NULL)"
    )
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError
    return database


class ResultCache(Generic[Value]):
    """One kind of result. `depends_on` is all that its results share; a key names the rest."""

    def __init__(self, cache_file: CacheFile, kind: TypeAdapter[Value], *depends_on: object) -> None:
        self._cache_file, self._kind = cache_file, kind
        self._prefix = json.dumps(depends_on, default=str).encode()

    def get(self, key: str) -> tuple[Value] | None:
        with suppress(ValueError):  # A damaged entry is only a miss.
            if (data := self._cache_file.read(self._key(key))) is not None:
                return (self._kind.validate_json(data),)
        return None

    def put(self, values: dict[str, Value]) -> None:
        self._cache_file.write(
            [(self._key(key), self._kind.dump_json(value)) for key, value in values.items()]
        )

    def get_or_compute(self, key: str, work_out: Callable[[], Value]) -> Value:
        if known := self.get(key):
            return known[0]
        value = work_out()
        self.put({key: value})
        return value

    def _key(self, key: str) -> bytes:
        return hashlib.sha256(self._prefix + key.encode(errors="replace")).digest()[:16]
