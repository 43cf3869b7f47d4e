"""What gets planted, and what is refused."""

import sys

from tests.project import AFTER, PLANTS


def python(code):
    return {"cmd": sys.executable, "args": ["-c", code]}


def test_a_seed_fixes_the_plants(shop):
    first, again, other = (shop.cli("plan", "--json", "--seed", seed).json["cases"] for seed in (1, 1, 2))
    assert first == again != other


def test_scope_widens_when_the_change_holds_no_plant(shop):
    shop.commit({"shop.py": AFTER + "# a remark\n"})
    report = shop.run([], plants=None).json
    assert (report["scope"], report["scopeWidened"]) == ("file", True)


def test_nothing_to_plant(shop):
    shop.commit({"README.md": "words\n"})
    assert shop.run([], plants=None).refused("no-plants", "README.md", "--allow-empty")
    empty = shop.run("false", "--allow-empty", plants=None)
    assert (empty.code, empty.json["gatePass"], empty.json["recall"]) == (0, None, None)
    assert shop.run([], "--files", "shop.py", plants=None).json["total"] >= 2
    assert shop.run([], "--files", "nope.py", plants=None).refused("usage", "nope.py")


def test_limits_on_the_number_of_plants(shop):
    assert shop.run([], "--min-plants", "3").refused("no-plants", "--min-plants")
    one = shop.run([], "--plants", "1", "--min-category-recall", "wrong-operator=0.5")
    assert list(one.json["perCategory"]) == ["wrong-operator"] and "fewer than 5" in one.err


def test_category_gates_need_a_known_and_planted_category(shop):
    assert shop.run([], "--min-category-recall", "of-by-one=1").refused("usage", "off-by-one")
    assert shop.run([], "--min-category-recall", "security=0").refused("no-plants", "security")


def test_every_problem_of_a_plants_file_is_reported_at_once(shop):
    (shop.root / "out").symlink_to(shop.home)
    shop.commit({})
    plants = [
        {**PLANTS[0], "original": "    if age >= 21:"},
        {**PLANTS[0], "file": "../shop.py"},
        {**PLANTS[0], "file": "out/shop.py"},
        PLANTS[1],
        {**PLANTS[1], "mutated": "    amount = price"},
        {"file": "shop.py", "line": 0, "orignal": "x"},
    ]
    phrases = (
        "plant 1",
        "leaves the repository",
        "out is a link",
        "plants 4 and 5 overlap",
        "plant 6: line",
        "orignal",
    )
    assert shop.run([], plants=plants).refused("bad-input", *phrases)
    assert shop.run([], plants="[{\u201cfile").refused("bad-input", "not valid JSON", "LEFT DOUBLE QUOTATION")


def test_plants_in_any_language(project):
    project.commit({"main.go": "func f(n int) bool {\n\treturn n >= 0\n}\n"})
    plants = [{"file": "main.go", "line": 2.0, "original": "\treturn n >= 0", "mutated": "\treturn n > 0"}]
    report = project.run([{"file": "main.go", "line": 2, "message": "Use `n >= 0`."}], plants=plants).json
    assert report["perCategory"]["custom"]["recall"] == 1


def test_witnesses_prove_or_exclude(shop):
    label = {
        "file": "shop.py",
        "line": 29,
        "original": '        return "nobody"',
        "mutated": '        return ""',
    }
    plants = [
        {**PLANTS[0], "witness": python("import shop; assert shop.is_adult(18)")},
        {**PLANTS[1], "witness": python("import shop; assert shop.total(1, 0) == 1")},
        {**label, "witness": python("raise SystemExit('always wrong')")},
        {
            **label,
            "line": 30,
            "original": "    return name.title()",
            "mutated": "    return name",
            "witness": {"cmd": "nope"},
        },
        {
            "file": "shop.py",
            "line": 13,
            "original": "# Amounts are in cents.",
            "mutated": "# Amounts are in euros.",
        },
    ]
    result = shop.run([], plants=plants)
    report = result.json
    assert [(plant["line"], plant["proof"]) for plant in report["plants"]] == [(7, "witnessed")]
    assert (report["total"], report["equivalentExcluded"], report["brokenWitnesses"]) == (1, 4, 2)
    assert "always wrong" in result.err and "could not start" in result.err and "timed out" not in result.err


def planted(project, field, *args, **where):
    result = project.cli("plan", "--json", *args, **where)
    assert result.code == 0, result.err
    return {plant[field] for plant in result.json["cases"][0]["plants"]}


def test_users_choose_categories_operators_and_files(shop):
    shop.commit(
        {
            "a/one.py": AFTER,
            "b/deep/two.py": AFTER,
            "web/app.ts": "export const ok = (n: number, m: number) => n < m;\n",
        }
    )
    assert planted(shop, "category", "--categories", "off-by-one,null-handling") == {
        "off-by-one",
        "null-handling",
    }
    assert planted(shop, "operator", "--operators", "comparison-boundary") == {"comparison-boundary"}
    assert planted(shop, "file", "--include", "b/") == {"b/deep/two.py"}
    assert planted(shop, "file", "--exclude", "*.py") == {"web/app.ts"}
    assert planted(shop, "proof", "--require-proof", "differs") == {"differs"}
    assert shop.cli("plan", "--json", "--operators", "comparison-bondary").refused("usage", "Did you mean")
    assert shop.cli("plan", "--json", "--require-proof", "witnessed").refused("usage", "--witness-cmd")


PLUGIN = '''
import libcst as cst
from calibrate.operators import Mutation, operator

@operator("text", cst.Attribute, fires=("return a.title()", "return a.upper()"), spares="return a.lower()")
def shouting(node, site):
    """`title` becomes `upper`."""
    if node.attr.value == "title":
        yield Mutation(node, node.with_changes(attr=cst.Name("upper")), "the name is shouted")
'''


def test_an_operator_is_added_through_an_entry_point(shop):
    site = shop.home / "site"
    (site / "extra-1.dist-info").mkdir(parents=True)
    (site / "extra-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: extra\nVersion: 1\n")
    (site / "extra-1.dist-info/entry_points.txt").write_text(
        "[review_calibration.operators]\nextra = extra\n"
    )
    (site / "extra.py").write_text(PLUGIN)
    env = {"PYTHONPATH": str(site)}
    assert planted(shop, "mutated", "--categories", "text", env=env, installed=True) == {
        "    return name.upper()"
    }
    (site / "extra.py").write_text(PLUGIN.replace("node.attr.value", "node.nothing"))
    assert shop.cli("plan", "--json", env=env, installed=True).refused(
        "setup-failed", "shouting", "AttributeError"
    )


def test_a_witness_that_never_loads_the_file_is_not_nothing_to_plant(shop):
    plants = [{**PLANTS[0], "witness": {"cmd": "true"}}]
    assert shop.run([], "--allow-empty", plants=plants).refused("no-plants", "destroyed")


def test_nothing_to_plant_names_the_cause(shop):
    def refused(*args, saying):
        return shop.cli("plan", "--json", *args).refused("no-plants", saying)

    assert refused("--categories", "security", saying="Widen or drop --categories.")
    assert refused(
        "--plants-file", shop.outside(PLANTS), "--exclude", "*.py", saying="Widen or drop --exclude."
    )
    assert refused("--source", "history", "--since", "2999-01-01", saying="earlier --since")
    shop.commit({"z.py": "def (\n", **{f"{number}.txt": "" for number in range(12)}})
    assert refused(saying="z.py")


def test_files_says_when_it_has_no_effect(shop):
    assert "--files has no effect" in shop.cli("plan", "--files", "shop.py").err


def test_mixed_sources_count_each_commit_and_file_once(shop):
    words = shop.commit({"README.md": "words\n"})
    sources = ["--source", "history,model,operator", "--planter-cmd", shop.saying({"plants": []})]
    suite = shop.cli("plan", "--json", "--last", "2", *sources).json
    assert (suite["commitsSeen"], len(suite["cases"])) == (2, 1)
    assert [each["commit"] for each in suite["dropped"]] == [words]
    assert [each["file"] for each in suite["skipped"]].count("README.md") == 1
