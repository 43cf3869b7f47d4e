"""unittest and Django's runner, on real test runs, and the databases that those may and may not touch."""

import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import partial

import psycopg
import pytest

from calibrate.pipeline.context import Context
from calibrate.proving.checkout_pool import CANARY, CheckoutPool
from calibrate.proving.runners import runner_for
from calibrate.proving.runners.runner import Request
from calibrate.settings.options import Options
from calibrate.system.listener import Listener
from calibrate.system.pool import parallel
from tests.project import AFTER, PLANTS
from tests.tools import program

UNITTEST = [sys.executable, "-m", "unittest"]
DJANGO = [sys.executable, "site/manage.py", "test", "site/", "--keepdb", "--parallel", "2"]
PYTEST_DJANGO = [
    sys.executable,
    "-m",
    "pytest",
    "-p",
    "pytest_django.plugin",
    "--ds=settings",
    "--reuse-db",
    "site",
]
TESTS = """
import os, unittest, shop

class Ages(unittest.TestCase):
    def test_adult(self):
        with self.subTest():
            self.assertTrue(shop.is_adult(18))

    def test_flaky(self):
        self.assertTrue(shop.is_adult(18) or os.path.exists("seen") or not open("seen", "w"))

    @unittest.skip("later")
    def test_skipped(self): ...

class Totals(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert shop.total(2, 1) == 3

    def test_total(self): ...
"""
MIGRATION = """
import os
from django.db import migrations, models

def log(*_):
    with open(os.environ["LOG"], "a") as file:
        print("{name}", file=file)

class Migration(migrations.Migration):
    dependencies = {after}
    fields = [("id", models.AutoField(primary_key=True))]
    operations = [migrations.CreateModel("{name}", fields), migrations.RunPython(log)]
"""
DJANGO_TESTS = """
import os, time, unittest
from django.db import connection
from django.test import TransactionTestCase

def add():
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO till_sale VALUES (1)")

class Sales(TransactionTestCase):
    def test_add(self):
        add()

    def test_meet(self):
        add()
        open(os.path.join(os.environ["MEETING"], str(os.getpid())), "w").close()
        while len(os.listdir(os.environ["MEETING"])) < 2:
            time.sleep(0.01)
        os._exit(0)

class Undeclared(unittest.TestCase):
    def test_add(self):
        add()
"""
ADD, MEET, UNDECLARED = (
    f"site/till/tests.py::{name}" for name in ("Sales::test_add", "Sales::test_meet", "Undeclared::test_add")
)


@pytest.fixture
def stack(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("LOG", str(project.home / "log"))
    monkeypatch.setenv("MEETING", tempfile.mkdtemp(dir=project.home))
    with ExitStack() as made:
        yield made


def pool_of(project, stack, files):
    project.commit(files)
    context = Context.open(project.root, Options(), Listener())
    return stack.enter_context(CheckoutPool(context.proof, context.changes["HEAD"], reuse=True))


def site(database):
    return {
        "site/manage.py": "import os\nfrom django.core.management import execute_from_command_line as run\n"
        "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nrun()\n",
        "site/settings.py": f"INSTALLED_APPS = ['till']\nDATABASES = {{'default': {database!r}}}\n"
        "open('logs/a', 'w')\n",
        "site/pytest.ini": "[pytest]\npython_files = tests.py\n",
        "site/till/__init__.py": "",
        "site/till/migrations/__init__.py": "",
        "site/till/migrations/0001.py": MIGRATION.format(name="Sale", after=[]),
        "site/till/tests.py": DJANGO_TESTS,
        ".gitignore": "logs\n",
        "logs/mine": "",
    }


@pytest.fixture(scope="module")
def postgres():
    initdb = program("initdb", *glob.glob("/usr/lib/postgresql/*/bin/initdb"))
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        free.close()
        shutil.chown(folder, user or os.geteuid())
        run = partial(subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        run([initdb, "-NA", "trust", "-U", "shop", "data"])
        control = [os.path.join(os.path.dirname(initdb), "pg_ctl"), "-D", "data"]
        run([*control, "-o", f"-F -p {port} -h 127.0.0.1 -k ''", "start"])
        try:
            with psycopg.connect(
                host="127.0.0.1", port=port, user="shop", dbname="postgres", autocommit=True
            ) as db:
                db.execute("CREATE DATABASE test_shop")
                yield db
        finally:
            run([*control, "-m", "immediate", "stop"])


@pytest.mark.parametrize(
    ("command", "is_named"),
    [
        ("uv run ./manage.py test", True),
        ("python -Wa -m django test --settings=a", True),
        ("coverage run -m unittest discover", True),
        ("python tests/runtests.py", True),
        ("python manage.py check", False),
        ("make test", False),
    ],
)
def test_the_commands_that_name_their_tests(command, is_named):
    assert runner_for(command.split()).names_tests == is_named


def test_unittest_witnesses_plants_by_name_and_a_flaky_test_does_not(shop):
    shop.commit({"test_shop.py": TESTS.replace("test_flaky", "test_a_flaky")})
    plants = shop.outside(PLANTS)
    suite = shop.cli("plan", "--json", "--plants-file", plants, "--witness-cmd", " ".join(UNITTEST)).json
    assert [plant["witnessedBy"] for plant in suite["cases"][0]["plants"]] == [
        "test_shop.py::Ages::test_adult",
        "test_shop.py::Totals::test_total",
    ]


def test_only_the_chosen_tests_are_loaded_and_a_module_that_does_not_load_is_no_failure(project, stack):
    files = {"shop.py": AFTER, "test_shop.py": TESTS, "test_other.py": "import os; os._exit(3)"}
    run = partial(runner_for(UNITTEST).run, pool_of(project, stack, files))
    functions = [("test_shop.py", "Ages.test_adult"), ("test_shop.py", "Ages.test_skipped")]
    chosen = run({}, Request(files=["test_shop.py"], functions=functions))
    assert (chosen.passed, chosen.skipped) == (
        ["test_shop.py::Ages::test_adult"],
        ["test_shop.py::Ages::test_skipped"],
    )
    broken = run({"shop.py": CANARY}, Request(files=["test_shop.py"]))
    assert not broken.built and not broken.failures
    assert run({}, Request(tests=["test_shop.py::Ages::test_gone"])).found_none


def test_a_script_that_is_not_built_on_unittest_is_one_test(project, stack):
    pool = pool_of(project, stack, {"shop.py": AFTER, "runtests.py": "import shop; assert shop.is_adult(18)"})
    runner = runner_for([sys.executable, "runtests.py"])
    assert runner.run(pool, {}, Request()).passed and not runner.names_tests
    assert runner.run(pool, {"shop.py": AFTER.replace(">= 18", "> 18").encode()}, Request()).failures


def test_the_real_and_the_kept_sqlite_file_are_left_alone_and_migrations_run_once(project, stack):
    real, kept = project.home / "real.db", project.home / "kept.db"
    for path in (real, kept):
        with closing(sqlite3.connect(path)) as db:
            db.execute("CREATE TABLE till_sale (id)")
    before = real.read_bytes(), kept.read_bytes()
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(real), "TEST": {"NAME": str(kept)}}
    pool = pool_of(project, stack, site(database))
    run = partial(runner_for(DJANGO).run, pool)
    assert run({}, Request(tests=[ADD])).passed == [ADD]
    later = {
        "site/till/migrations/0002.py": MIGRATION.format(name="Refund", after=[("till", "0001")]).encode()
    }
    assert run(later, Request(tests=[ADD])).passed == [ADD]
    changed = {"site/till/migrations/0001.py": MIGRATION.format(name="Other", after=[]).encode()}
    assert "no such table" in run(changed, Request(tests=[ADD])).failures[0].summary
    assert (project.home / "log").read_text().split() == ["Sale", "Refund", "Other"]
    assert "not a test database" in run({}, Request(tests=[UNDECLARED])).failures[0].output
    hidden = runner_for(
        ["sh", "-c", f"{sys.executable} site/manage.py test till.tests.Sales.test_add --noinput"]
    )
    assert hidden.run(pool, {}, Request()).passed
    assert (real.read_bytes(), kept.read_bytes()) == before


def test_runs_on_postgresql_share_no_database_and_leave_none_even_if_they_die(project, stack, postgres):
    def databases():
        return postgres.execute("SELECT oid, datname FROM pg_database ORDER BY 1").fetchall()

    before, where = databases(), {"HOST": "127.0.0.1", "PORT": postgres.info.port, "USER": "shop"}
    pool = pool_of(project, stack, site({"ENGINE": "django.db.backends.postgresql", "NAME": "shop", **where}))
    assert runner_for(DJANGO).run(pool, {}, Request(tests=[ADD])).passed == [ADD]
    # Each adds the same row, and waits for the other.
    asks = [(DJANGO, MEET), (PYTEST_DJANGO, MEET.removeprefix("site/"))]
    met = parallel(lambda ask: runner_for(ask[0]).run(pool, {}, Request(tests=[ask[1]]), 60), asks, 2)
    assert [each.finished.code for each in met] == [0, 0] and len(os.listdir(os.environ["MEETING"])) == 2
    assert (project.home / "log").read_text() == "Sale\n" and len(databases()) == len(before) + 3
    stack.close()
    assert databases() == before


def test_a_database_that_is_down_is_an_error_and_disproves_nothing(project, stack, postgres):
    database = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "shop",
        "USER": "shop",
        "HOST": "127.0.0.1",
    }
    files = {**site(database), "site/till/tests.py": "", "site/shop.py": AFTER.replace(">= 18", "> 18")}
    project.commit(files)
    test = "import shop, django.test\nclass T(django.test.TestCase):\n"
    test += "    def test_it(self):\n        assert shop.is_adult(18)\n"
    project.commit({"site/shop.py": AFTER, "site/till/tests.py": test}, "Fix the boundary")
    plan = ["plan", "--source", "history", "--json", "--witness-cmd", " ".join(DJANGO)]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = project.cli(*plan, env={"PGPORT": str(closed.getsockname()[1])})
    assert down.refused("setup-failed", "OperationalError", "check that it is up")
    [plant] = project.cli(*plan, env={"PGPORT": str(postgres.info.port)}).json["cases"][0]["plants"]
    assert plant["witnessedBy"] == "site/till/tests.py::T::test_it"
