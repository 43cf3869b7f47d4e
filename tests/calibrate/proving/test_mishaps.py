"""Outages, retries, odd reports and filters neither make a proof nor lose one."""

import shlex
import sys

import pytest

from calibrate.proving.runners.names import family_of
from tests.project import AFTER, PLANTS
from tests.tools import program

PYTEST = f"{sys.executable} -m pytest -q"
SCRIPT = f"{sys.executable} -S check.py"
HISTORY = ("plan", "--json", "--source", "history", "--view", "snapshot", "--witness-cmd")
CASE = '<testcase classname="Shop" name="{}">{}</testcase>'.format


@pytest.fixture(autouse=True)
def bare_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def plan(project, command, *args):
    plants = project.outside(PLANTS[:1])
    return project.cli("plan", "--json", "--plants-file", plants, "--witness-cmd", command, *args)


def witnesses(result):
    assert result.code == 0, result.err
    return [plant["witnessedBy"] for case in result.json["cases"] for plant in case["plants"]]


def junit(project, right, wrong, code=0):
    """The report holds `right` on the original. On the mutant it holds `wrong`, and the exit code is `code`."""
    script = (
        f"import shop\nok = shop.is_adult(18)\ncases = {right!r} if ok else {wrong!r}\n"
        f"open('out.xml', 'w').write(f'<all>{{cases}}</all>')\nraise SystemExit(0 if ok else {code})\n"
    )
    project.commit({"check.py": script})
    return plan(project, SCRIPT, "--witness-junit", "out.xml")


def fixed(project, files):
    project.commit({"shop.py": AFTER.replace(">= 18", "> 18")})
    project.commit({"shop.py": AFTER, **files}, "Fix the age")


def test_a_report_with_colour_codes_and_a_retry(shop):
    retried = CASE("mail", "<failure/>") + CASE("mail", "")
    coloured = CASE("adult", '<failure message="&#27;[31mno">\x1b[0m\0</failure>')
    assert witnesses(junit(shop, retried + CASE("adult", ""), retried + coloured, 1)) == ["Shop::adult"]


def test_a_retry_is_no_proof_and_no_exit_code_is_made_up(shop):
    passed, failed = CASE("mail", ""), CASE("mail", '<failure message="no answer"/>')
    assert witnesses(junit(shop, passed, failed + passed)) == [None]
    result = junit(shop, failed, failed)
    assert result.refused("setup-failed", "Shop::mail fails", "no answer") and "exited" not in result.err


def test_a_case_whose_id_is_new_in_each_run(shop):
    tests = (
        "import os, pytest, shop\n@pytest.mark.parametrize('token', [os.urandom(8).hex()])\n"
        "def test_adult(token):\n    assert shop.is_adult(18)\n"
    )
    shop.commit({"test_shop.py": tests})
    assert witnesses(plan(shop, PYTEST)) == ["test_shop.py::test_adult"]
    assert family_of("v2.test.js::takes 3f2a-77b1 at 12:30") == "v2.test.js::takes … at …"


def going_down(project, runs):
    """A script that passes on any code, until its service goes down after so many runs."""
    log = str(project.home / "log")
    return f"import shop\nlog = open({log!r}, 'a')\nlog.write('x')\nassert log.tell() <= {runs}\n"


def test_an_outage_that_begins_midway_proves_no_plant(shop):
    shop.commit({"check.py": going_down(shop, 2)})
    result = plan(shop, SCRIPT)
    assert witnesses(result) == [None] and "check that it is up" in " ".join(result.err.split())


def test_an_outage_after_the_first_run_is_named(shop):
    body = going_down(shop, 1).replace("\n", "\n    ")
    shop.commit({"test_shop.py": f"def test_adult():\n    {body}assert shop.is_adult(18)\n"})
    result = plan(shop, PYTEST)
    assert witnesses(result) == [None] and "check that it is up" in " ".join(result.err.split())


def test_an_outage_that_begins_midway_proves_no_fix(project):
    fixed(project, {"tests/check.py": going_down(project, 1)})
    command = f"{sys.executable} -S tests/check.py"
    assert project.cli(*HISTORY, command).refused("setup-failed", "fails after the fix")


def test_an_outage_is_named_and_not_remembered(project):
    state = project.home / "state"
    tests = (
        f"import pytest, shop\ndef test_adult():\n    state = open({str(state)!r}).read()\n"
        "    assert state != 'down', 'no database'\n    if state == 'skip':\n        pytest.skip()\n"
        "    assert shop.is_adult(18)\ndef test_child():\n    assert not shop.is_adult(1)\n"
    )
    fixed(project, {"tests/test_shop.py": tests})
    state.write_text("down")
    assert project.cli(*HISTORY, PYTEST).refused("setup-failed", "test_adult fails", "no database")
    state.write_text("skip")
    assert project.cli(*HISTORY, PYTEST).refused("no-plants", "skipped")
    for now in ("up", "down"):  # The second plan runs no test.
        state.write_text(now)
        assert witnesses(project.cli(*HISTORY, PYTEST)) == ["tests/test_shop.py::test_adult"]


def test_a_fixs_test_that_pytest_leaves_out_is_never_run(project):
    mark = project.home / "mark"
    fixed(project, {"tests/live/test_a.py": f"open({str(mark)!r}, 'w')\n", "tests/test_b.py": ""})
    result = project.cli(*HISTORY, f"{PYTEST} tests --ignore tests/live")
    assert result.refused("no-plants", "leaves its tests out") and not mark.exists()


def test_a_fixs_test_that_go_leaves_out_is_never_run(project):
    program("go")
    mark = project.home / "mark"
    code = "package p\n\nfunc Adult(a int) bool {{\n\treturn a {} 18\n}}\n".format
    test = f'package p\nimport ("os"; "testing")\nfunc TestLive(t *testing.T) {{ os.Create("{mark}") }}\n'
    project.commit({"go.mod": "module p\n", "a.go": code(">")})
    project.commit({"a.go": code(">="), "a_test.go": test}, "Fix the age")
    result = project.cli(*HISTORY, "go test -vet=off -run Unit")
    assert result.refused("no-plants", "leaves its tests out") and not mark.exists()


def test_a_rust_module_that_only_tests_declare_is_no_part_of_a_past_bug(project):
    code = "pub fn {}(a: u8) -> bool {{\n    a {} 18\n}}\n".format
    head = "#[cfg(test)]\nmod samples;\n"
    project.commit({"src/lib.rs": head + code("adult", ">"), "src/samples.rs": code("old", "<")})
    project.commit({"src/samples.rs": code("old", ">"), "tests/a.rs": "// a\n"}, "Fix the wrong sample")
    both = {"src/lib.rs": head + code("adult", ">="), "src/samples.rs": code("old", "==")}
    project.commit({**both, "tests/a.rs": "// b\n"}, "Fix the wrong age")
    suite = project.cli(*HISTORY[:-1]).json
    (plant,) = (plant for case in suite["cases"] for plant in case["plants"])
    assert (plant["file"], plant.get("also") or []) == ("src/lib.rs", [])
    assert "changes only test code" in [each["reason"] for each in suite["dropped"]]


def test_vitests_tests_inside_a_source_file_are_witnesses(project):
    source = (
        "export const adult = (age) => age >= 18;\n"
        "if (import.meta.vitest) it('adult', () => expect(adult(18)).toBe(true));\n"
    )
    settings = "export default { test: { globals: true, includeSource: ['shop.js'] } };\n"
    project.commit({"shop.js": source, "vitest.config.mjs": settings})
    command = f"{shlex.quote(program('vitest'))} run --pool=threads"
    result = project.cli("plan", "--json", "--operators", "comparison-boundary", "--witness-cmd", command)
    assert witnesses(result) == ["shop.js::adult"]
