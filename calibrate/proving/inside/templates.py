"""Migrations take most of a short test run, so a migrated database is kept, and later runs start from a copy.

A copy serves a commit that has all of its migrations, unchanged; Django applies the others. It is taken before any
`post_migrate` handler or test has run.
"""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from . import records

MOST_TEMPLATES = 32


def _source(module: str) -> bytes:
    with suppress(Exception):
        file = getattr(sys.modules.get(module), "__file__", None)
        return Path(file or importlib.util.find_spec(module).origin).read_bytes()  # type: ignore[arg-type,union-attr]
    return b""


def _digest(module: str) -> str:
    """A data migration also depends on the modules that it imports."""
    sources = [_source(module)]
    for node in ast.walk(ast.parse(sources[0])) if b"RunPython" in sources[0] else ():
        if isinstance(node, ast.Import):
            sources += [_source(each.name) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            name = importlib.util.resolve_name(
                "." * node.level + (node.module or ""), module.rpartition(".")[0]
            )
            sources += [_source(name), *(_source(f"{name}.{each.name}") for each in node.names)]
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


def _state(connection: Any) -> tuple[object, set[object]]:
    """What a template must share with this run, and the migrations, of which it may have fewer."""
    from django.apps import apps
    from django.conf import settings
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(None, load=False)
    loader.load_disk()
    unmigrated = [model for app in loader.unmigrated_apps for model in apps.get_app_config(app).get_models()]
    modules = {base.__module__ for model in unmigrated for base in model.__mro__}
    routers = [each if isinstance(each, str) else type(each).__name__ for each in settings.DATABASE_ROUTERS]
    same = (
        [
            connection.alias,
            *(str(connection.settings_dict[key]) for key in ("ENGINE", "HOST", "PORT", "USER")),
        ],
        [sys.executable, settings.AUTH_USER_MODEL, routers],
        sorted(model._meta.label for model in unmigrated),
        sorted(map(_digest, modules)),
    )
    return same, {(key, _digest(type(each).__module__)) for key, each in loader.disk_migrations.items()}


def _can_copy(connection: Any) -> bool:
    from django.core.management import get_commands

    return (
        connection.vendor in ("sqlite", "postgresql")
        and connection.settings_dict["TEST"].get("MIGRATE", True)
        and get_commands()["migrate"] == "django.core"
    )


@contextmanager
def _replaced(owner: Any, name: str, value: object) -> Iterator[None]:
    old = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, old)


def _copy_of(connection: Any) -> str:
    if connection.vendor == "sqlite":
        name = str(records.FOLDER / f"{os.urandom(6).hex()}.sqlite3")
        with closing(sqlite3.connect(name)) as copy:
            connection.connection.backup(copy)
        return name
    name = str(connection.creation.get_test_db_clone_settings("base")["NAME"])
    records.note(connection, name)
    connection.creation._clone_test_db("base", 0, False)
    return name


@contextmanager
def from_a_template(connection: Any) -> Iterator[None]:
    """Wraps the making of a test database."""
    from django.db.migrations.executor import MigrationExecutor

    same, migrations = _state(connection) if _can_copy(connection) else (None, set())
    kept = [records.read(path) for path in records.FOLDER.glob("*.template")]
    fitting = [(len(has), name) for its, has, name in kept if its == same and has <= migrations]
    applied, template = max(fitting, default=(0, None))
    migrate, prepare = MigrationExecutor.migrate, connection.prepare_database

    def restore_and_prepare() -> None:
        connection.ensure_connection()
        with closing(sqlite3.connect(str(template))) as source:
            source.backup(connection.connection)
        prepare()

    def migrate_and_keep(executor: Any, *args: Any, **kwargs: Any) -> Any:
        MigrationExecutor.migrate = migrate
        state = migrate(executor, *args, **kwargs)
        with suppress(Exception, SystemExit):  # A copy only saves time.
            made = (same, migrations, _copy_of(connection))
            records.write(records.FOLDER / f"{os.urandom(6).hex()}.template", made)
        return state

    with ExitStack() as stack:
        if template and connection.vendor == "sqlite":
            stack.enter_context(_replaced(connection, "prepare_database", restore_and_prepare))
        elif template:
            connection.settings_dict["TEST"]["TEMPLATE"] = template
        if applied < len(migrations) and len(kept) < MOST_TEMPLATES:
            stack.enter_context(_replaced(MigrationExecutor, "migrate", migrate_and_keep))
        yield
