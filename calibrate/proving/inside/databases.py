"""Gives each run of a Django project's tests databases of its own, and keeps it from all others."""

from __future__ import annotations

import inspect
import os
import tempfile
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from . import records
from .templates import from_a_template

GUARDED = "_ONLY_TEST_DATABASES"
_MARK = "_proof_"
_REFUSAL = (
    "review-calibration keeps tests from the database {!r}, which is not a test database. If it is meant for tests, "
    "wrap the test command in `sh -c '…'` and pass --witness-jobs 1."
)


def _own_name(creation: Any) -> str:
    usual, tag = creation._get_test_db_name(), os.urandom(6).hex()
    if creation.connection.vendor == "sqlite":
        return usual if creation.is_in_memory_db(usual) else str(records.FOLDER / f"{tag}.sqlite3")
    # It starts as usual, since a user may have rights only to `test_…`. PostgreSQL cuts names at 63 bytes.
    return f"{usual.encode()[:32].decode(errors='ignore')}{_MARK}{tag}"


def _never_kept(method: Callable[..., Any], creation: Any, *args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(method).bind(creation, *args, **kwargs)
    call.arguments["keepdb"] = False
    return method(*call.args, **call.kwargs)


def isolate(module: Any) -> None:
    """Django's runner and pytest-django both make their databases through this class."""
    base = module.BaseDatabaseCreation
    create, clone, destroy = base.create_test_db, base.clone_test_db, base.destroy_test_db

    def create_test_db(self: Any, *args: Any, **kwargs: Any) -> Any:
        connection = self.connection
        if connection.vendor == "oracle":  # Its tests have a user of their own, and no database.
            return create(self, *args, **kwargs)
        name = _own_name(self)
        connection.settings_dict["TEST"] = {**connection.settings_dict["TEST"], "NAME": name}
        records.note(connection, name)
        with from_a_template(connection):
            return _never_kept(create, self, *args, **kwargs)

    def clone_test_db(self: Any, suffix: str, *args: Any, **kwargs: Any) -> Any:
        records.note(self.connection, self.get_test_db_clone_settings(suffix)["NAME"])
        return clone(self, suffix, *args, **kwargs)

    def destroy_test_db(self: Any, *args: Any, **kwargs: Any) -> Any:
        name = self.connection.settings_dict["NAME"]
        if self.connection.vendor == "oracle":
            return destroy(self, *args, **kwargs)
        _never_kept(destroy, self, *args, **kwargs)
        if not kwargs.get("suffix"):
            records.forget(self.connection, name)
        return None

    base.create_test_db, base.clone_test_db = create_test_db, clone_test_db
    base.destroy_test_db = destroy_test_db


def _is_throwaway_file(name: str) -> bool:
    """In memory, in the checkout, or not there yet in the folder for temporary files."""
    if name in ("", ":memory:") or "mode=memory" in name:
        return True
    path = os.path.realpath(unquote(urlsplit(name).path) if name.startswith("file:") else name)

    def is_in(folder: object) -> bool:
        return path.startswith(os.path.join(os.path.realpath(str(folder)), ""))

    is_new = not os.path.exists(path) or not os.path.getsize(path)
    return is_in(os.environ[GUARDED]) or is_in(records.FOLDER) or (is_new and is_in(tempfile.gettempdir()))


def guard(module: Any) -> None:
    """Django makes only the databases that the chosen tests declare. The other aliases still name the real ones."""
    if GUARDED not in os.environ:
        return
    connect, allowed = module.BaseDatabaseWrapper.connect, set()

    def guarded(self: Any) -> Any:
        name = self.settings_dict["NAME"]
        if self.vendor == "sqlite":
            is_allowed = name in allowed or _is_throwaway_file(str(name or ""))
        else:
            is_allowed = self.alias == module.NO_DB_ALIAS or _MARK in str(name) or _only_administers()
        if not is_allowed:
            raise self.Database.OperationalError(_REFUSAL.format(str(name)))
        allowed.add(name)
        return connect(self)

    module.BaseDatabaseWrapper.connect = guarded


def _only_administers() -> bool:
    """Where `postgres` cannot be reached, Django sends CREATE DATABASE through the real one."""
    return any(frame.function == "_nodb_cursor" for frame in inspect.stack(0))
