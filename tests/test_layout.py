"""Rules of the layout that the import contracts cannot hold."""

import re
from typing import get_args

from calibrate.planning.sources import SOURCES
from calibrate.settings.options import Options
from tests.forked import run_forked
from tests.project import ROOT

SOURCE = [path for package in ("calibrate", "mutants", "judges") for path in (ROOT / package).rglob("*.py")]


def test_the_root_holds_four_modules():
    assert {path.stem for path in (ROOT / "calibrate").glob("*.py")} == {
        "__init__",
        "__main__",
        "operators",
        "errors",
    }


def test_no_stage_asks_for_a_source_or_a_suffix_by_name():
    asks = re.compile(r"""source [=!]= "|endswith\(\(?"\.(py|js|ts)(?!on)""")
    assert {path.relative_to(ROOT).as_posix() for path in SOURCE if asks.search(path.read_text())} == {
        "mutants/plant.py",
        "mutants/javascript/language.py",
        "calibrate/proving/runners/probed.py",
        "calibrate/proving/runners/pytest/runner.py",
    }


def test_the_sources_that_can_be_asked_for_are_those_of_the_table():
    assert set(get_args(get_args(Options.model_fields["source"].annotation)[0])) == set(SOURCES)


def test_the_fork_server_has_done_its_imports(shop):
    """It passes over an import that fails, and every test that starts the command is then slower."""
    done = "import gc; assert gc.get_freeze_count()"
    assert run_forked(["--version"], shop.root, {}, done)[0] == 0
