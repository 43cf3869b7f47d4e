"""Plants that would be too easy, and input that would be only partly used."""

import sys
import textwrap

import pytest

from calibrate.schema.suite import Suite
from tests.project import AFTER, PLANTS

MOVED = "def old(a, b):\n    return a < b\n"
FRESH = "\n\n\n\n\n\n\n\ndef new(c, d):\n    return c + d\n"


def plants_of(project, *args):
    result = project.cli("plan", "--json", *args)
    assert result.code == 0, result.err
    return [(plant["original"].strip(), plant["fixInDiff"]) for plant in result.json["cases"][0]["plants"]]


@pytest.fixture(params=["re-indented", "moved"])
def moved(request, project):
    project.commit({"a.py": MOVED, "b.py": "X = None\n"})
    if request.param == "moved":
        project.commit({"a.py": None, "b.py": "X = None\n" + MOVED + FRESH})
    else:
        project.commit({"a.py": None, "b.py": MOVED})
        project.commit({"b.py": "class A:\n" + textwrap.indent(MOVED, "    ") + FRESH})
    return project


def test_a_plant_whose_fix_is_in_the_diff_is_chosen_last_and_marked(moved):
    for seed in range(3):
        assert plants_of(moved, "--plants", 1, "--seed", seed) == [("return c + d", False)]
    assert plants_of(moved) == [("return a < b", True), ("return c + d", False)]


def test_it_comes_after_a_plant_with_no_witness(project):
    project.commit({"a.py": MOVED})
    project.commit({"a.py": MOVED.replace("    ", "  ") + FRESH})
    witness = ("--witness-cmd", f"{sys.executable} -c 'import a; assert a.old(1, 2) and not a.old(1, 1)'")
    assert plants_of(project, "--plants", 1, *witness) == [("return c + d", False)]
    both = project.cli("plan", "--json", *witness).json["cases"][0]["plants"]
    assert [(p["fixInDiff"], p["proof"] == "witnessed") for p in both] == [(True, True), (False, False)]


def test_a_gated_category_takes_one_when_it_has_no_other(moved):
    report = moved.run([], "--plants", 1, "--min-category-recall", "off-by-one=0", plants=None).json
    assert [(plant["category"], plant["fixInDiff"]) for plant in report["plants"]] == [("off-by-one", True)]


def test_authored_plants_are_marked_too_and_the_mark_is_no_part_of_the_fingerprint(moved):
    lines = (moved.root / "b.py").read_text().split("\n")
    written = [
        {"file": "b.py", "line": number, "original": line, "mutated": line.replace("return", "return not")}
        for number, line in enumerate(lines, 1)
        if "return" in line
    ]
    path = moved.outside(written)
    assert plants_of(moved, "--plants-file", path, "--plants", 1) == [("return c + d", False)]
    suite = moved.cli("plan", "--json", "--plants-file", path).json
    marked = Suite.model_validate(suite).fingerprint
    assert [plant.pop("fixInDiff") for plant in suite["cases"][0]["plants"]] == [True, False]
    assert Suite.model_validate(suite).fingerprint == marked


@pytest.mark.parametrize("witness", [None, {"cmd": sys.executable, "args": ["-c", "import shop"]}])
def test_an_authored_plant_with_a_syntax_error_is_refused(shop, witness):
    shop.commit({"a.ts": "export const ok = (n: number) => n < 3;\n", "shop.py": AFTER + "\n"})
    typed = {"file": "a.ts", "line": 1, "original": "export const ok = (n: number) => n < 3;"}
    plants = [
        {**PLANTS[0], "mutated": "    if age > 18", "witness": witness},
        {**typed, "mutated": "export const ok = (n: number) => n <;", "witness": witness},
    ]
    phrases = ("plant 1: shop.py:7", "does not compile", "plant 2: a.ts:1", "does not parse")
    assert shop.run([], plants=plants).refused("bad-input", *phrases)


def test_a_file_that_the_parser_cannot_read_unplanted_still_takes_plants(project):
    project.commit({"a.js": "let a = 1 < 2;\n%%% macro\n", "b.js": "let a = 1 < 2;\n"})
    edit = {"line": 1, "original": "let a = 1 < 2;", "mutated": "let a = 1 > 2;"}
    path = project.outside([{"file": name, **edit} for name in ("a.js", "b.js")])
    assert len(plants_of(project, "--plants-file", path)) == 2


def test_also_is_refused_on_a_plant_that_is_no_past_bug(shop):
    assert shop.run([], plants=[{**PLANTS[0], "also": [PLANTS[1]]}]).refused("bad-input", "plant 1: also")
    suite = shop.cli("plan", "--json", "--plants-file", shop.outside(PLANTS[:1])).json
    suite["cases"][0]["plants"][0]["also"] = [PLANTS[1]]
    result = shop.run([], "--suite", shop.outside(suite), plants=None)
    assert result.refused("bad-input", "`also`", "shop.py:7")
