"""The folder in which runs note the databases that they make, so that those of a killed run can be dropped."""

from __future__ import annotations

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent.parent / "databases"


def write(path: Path, value: object) -> None:
    """Whole or not at all, since other runs read it."""
    draft = path.with_suffix(".draft")
    draft.write_bytes(pickle.dumps(value))
    draft.replace(path)


def read(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def _record(name: str) -> Path:
    return FOLDER / f"{name.encode().hex()}.made"


def note(connection: Any, name: str) -> None:
    """Call it before the database is made. SQLite's files go with the folder."""
    if connection.vendor != "sqlite":
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            settings = pickle.dumps({**connection.settings_dict, "NAME": name})
            write(_record(name), (name, sys.path, settings))
            (FOLDER / "python").write_bytes(os.fsencode(sys.executable))


def forget(connection: Any, name: str) -> None:
    if connection.vendor != "sqlite":
        _record(name).unlink(missing_ok=True)


def drop_all() -> None:
    """In a process of its own, which loads no more of the project than its database backend. Prints what is left."""
    records = [read(path) for path in FOLDER.glob("*.made")]
    sys.path[:] = dict.fromkeys([*sys.path, *(entry for _, path, _ in records for entry in path)])
    from django.conf import settings
    from django.db.utils import ConnectionHandler

    settings.configure()
    for name, _, pickled in records:
        try:
            connection = ConnectionHandler({"default": pickle.loads(pickled)})["default"]
            with connection._nodb_cursor() as cursor:
                cursor.execute(f"DROP DATABASE IF EXISTS {connection.ops.quote_name(name)}")
        except Exception:
            continue
        forget(connection, name)
