"""Each runner on its real program: it names the test that failed, and tells that from not building."""

import shlex
import sys
from pathlib import Path

import pytest

from calibrate.proving.runners import runner_for
from calibrate.proving.runners.compile_errors import shows_compile_error
from calibrate.schema.naming import command_name
from tests.project import PLANTS
from tests.tools import program

BRACES = "{head}adult({age}){result} {{\n\treturn age >= 18{end}\n}}\n" + "\n" * 9
BRACES += "{head}spare({age}){result} {{\n\treturn age >= 65{end}\n}}\n"
SCRIPT = (
    BRACES.format(head="function ", age="age", result="", end=";") + "module.exports = { adult, spare };\n"
)
SCRIPT_TEST = """const { adult } = require("./shop.js");
const assert = require("node:assert");
describe("shop", () => {
  it("lets a child be", () => assert.ok(!adult(3)));
  it("knows an adult", () => assert.ok(adult(18)));
  it.skip("waits", () => assert.fail());
});
"""
NODE_TEST = 'const { describe, it } = require("node:test");\n' + SCRIPT_TEST
GO = "package shop\n" + BRACES.format(head="func ", age="age int", result=" bool", end="")
GO_TEST = """package shop
import "testing"
func TestChild(t *testing.T) { if adult(3) { t.Fatal("no") } }
func TestAdult(t *testing.T) { t.Run("at 18", func(t *testing.T) { if !adult(18) { t.Fatal("no") } }) }
"""
GO_FILES = {"go.mod": "module example.com/m\ngo 1.20\n", "shop/shop.go": GO, "shop/shop_test.go": GO_TEST}
RUST = BRACES.format(head="pub fn ", age="age: u32", result=" -> bool", end=";")
RUST += "#[cfg(test)]\nmod tests {\n#[test]\nfn adult() { assert!(super::adult(18)); }\n}\n"
CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
JAVA = "class Shop {\n" + BRACES.format(head="static boolean ", age="int age", result="", end=";") + "}\n"
JAVA_TEST = """class ShopTest {
  @org.junit.jupiter.api.Test void adult() { org.junit.jupiter.api.Assertions.assertTrue(Shop.adult(18)); }
}
"""
JARS = ("junit-platform", "junit-jupiter", "opentest4j", "open-test", "apiguardian", "picocli", "univocity")
PACKAGE = {"package.json": '{"name": "shop"}', "shop.js": SCRIPT}


def plants_in(files, file):
    """One that a test fails on, one that does not build, and one that survives."""
    lines = files[file].split("\n")

    def plant(word, old, new):
        line = next(number for number, text in enumerate(lines, 1) if word in text)
        return {
            "file": file,
            "line": line,
            "original": lines[line - 1],
            "mutated": lines[line - 1].replace(old, new),
        }

    unbuilt = (
        plant("module.exports", "spare", "gone") if file.endswith("js") else plant("spare(", "age", "years")
    )
    return [plant(">= 18", ">=", ">"), unbuilt, plant(">= 65", ">=", ">")]


def proofs(project, command, plants, *args, **where):
    args = ["--witness-cmd", command, *args] if command else args
    result = project.cli("plan", "--json", "--plants-file", project.outside(plants), *args, **where)
    assert result.code == 0, result.err
    return (
        [plant["witnessedBy"] for plant in result.json["cases"][0]["plants"]],
        [each["kind"] for each in result.json["exclusions"]],
    )


@pytest.mark.parametrize(
    ("command", "files", "file", "witness"),
    [
        (
            "go test -C . -tags x ./... -failfast -run Adult",
            GO_FILES,
            "shop/shop.go",
            "example.com/m/shop::TestAdult",
        ),
        (
            "cargo test -q -- --exact tests::adult --format terse",
            {"Cargo.toml": CARGO, "src/lib.rs": RUST},
            "src/lib.rs",
            "tests::adult",
        ),
        (
            "node --test --experimental-test-coverage --disable-warning X",
            {**PACKAGE, "shop.test.js": NODE_TEST},
            "shop.js",
            "shop.test.js::shop > knows an adult",
        ),
        (
            "jest --bail --json --outputFile out.json --coverage",
            {**PACKAGE, "shop.test.js": SCRIPT_TEST},
            "shop.js",
            "shop.test.js::shop > knows an adult",
        ),
        (
            "vitest --mode dev --globals --bail 1 --pass-with-no-tests --outputFile=out --coverage.enabled=false",
            {
                **PACKAGE,
                "shop.test.js": SCRIPT_TEST.replace(
                    'const { adult } = require("./shop.js")', 'import { adult } from "./shop.js"'
                ),
            },
            "shop.js",
            "shop.test.js::shop > knows an adult",
        ),
    ],
    ids=["go", "cargo", "node", "jest", "vitest"],
)
def test_a_runner_names_the_failed_test_and_an_unviable_mutant_is_no_proof(
    project, command, files, file, witness
):
    program(command.split()[0])
    project.commit(files)
    # A shared target folder would give the survivor the build of the mutant before it.
    shared = {"CARGO_TARGET_DIR": str(project.home / "shared")}
    if command.startswith("cargo"):
        folder = shared["CARGO_TARGET_DIR"]
        command = f"env CARGO_TARGET_DIR={folder} {command.replace(' -q', f' -q --target-dir {folder}')}"
    assert proofs(project, command, plants_in(files, file), env=shared) == ([witness, None], ["unviable"])
    assert not (project.home / "shared").exists()


def test_any_command_that_writes_junit_xml(project):
    program("javac")
    console = Path("/usr/share/java/junit-platform-console-standalone.jar")
    if not console.exists():
        program("junit5")
    jars = ":".join(map(str, (jar for name in JARS for jar in console.parent.glob(f"{name}*.jar"))))
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    line = (
        f"javac -J{quick.replace(' ', ' -J')} -cp {jars} -d classes *.java && java {quick} -cp {jars}:classes "
        "org.junit.platform.console.ConsoleLauncher -c ShopTest -e junit-jupiter --reports-dir reports"
    )
    stale = '<testsuite><testcase name="old"><failure/></testcase></testsuite>'
    files = {"Shop.java": JAVA, "ShopTest.java": JAVA_TEST, "reports/old.xml": stale, "run.sh": line}
    project.commit(files)
    plants = plants_in(files, "Shop.java")[:2]
    assert proofs(project, "sh run.sh", plants, "--witness-junit", "reports") == (
        ["ShopTest::adult()"],
        ["unviable"],
    )
    assert (project.root / "reports/old.xml").read_text() == stale


def test_junit_xml_outranks_the_exit_code_and_must_be_there(shop):
    writer = (
        "import shop\nfault = '' if shop.is_adult(18) else '<error type=\"a.b.KeyError\"/>'\n"
        "open('out.xml', 'w').write(f'<all><testcase name=\"adult\" time=\"?\">{fault}</testcase></all>')\n"
    )
    shop.commit({"check.py": writer})
    command = f"{sys.executable} -S check.py"
    assert proofs(shop, command, PLANTS, "--witness-junit", "*.xml") == (["adult", None], [])
    plan = ["plan", "--json", "--witness-cmd", command, "--witness-junit"]
    assert shop.cli(*plan, "typo.xml").refused("setup-failed", "no JUnit XML", "typo.xml")
    assert shop.cli(*plan, "../out.xml").refused("usage", "top of the repository")
    assert shop.cli("plan", "--json", "--witness-junit", "out.xml").refused("usage", "add --witness-cmd")


def test_a_compilers_error_in_any_command_is_no_proof(project):
    program("cc")
    code = (
        BRACES.format(head="int ", age="int age", result="", end=";") + "int main() { return !adult(18); }\n"
    )
    project.commit({"shop.c": code})
    command = "sh -c 'cc shop.c && ./a.out'"
    witnesses, excluded = proofs(project, command, plants_in({"shop.c": code}, "shop.c")[:2])
    assert (witnesses, excluded) == ([f"{command_name(command)} exited with code 1"], ["unviable"])


def test_a_package_that_the_command_leaves_out_is_never_run(project):
    program("go")
    other = 'package other\nimport "testing"\nimport _ "example.com/m/shop"\nfunc TestIt(t *testing.T) {}\n'
    project.commit({**GO_FILES, "other/a_test.go": other})
    assert proofs(project, "go test ./other/...", plants_in(GO_FILES, "shop/shop.go")[:1]) == ([None], [])


def test_a_go_test_that_dies_or_is_flaky(project):
    program("go")
    # Every second run on a mutant passes.
    flaky = f"""package shop
import ("os"; "testing")
func TestFlaky(t *testing.T) {{
  if !spare(65) && os.Remove("{project.home}/mark") != nil {{ os.Create("{project.home}/mark"); t.Fail() }}
}}
"""
    project.commit({**GO_FILES, "shop/flaky_test.go": flaky})
    killed, _, survivor = plants_in(GO_FILES, "shop/shop.go")
    dies = {**killed, "mutated": '\tif age == 18 { go func() { panic("x") }(); select {} }; return false'}
    assert proofs(project, "go test ./...", [dies, survivor]) == (["example.com/m/shop::TestAdult", None], [])


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("env CGO_ENABLED=0 go -C api test ./...", "go test"),
        ("cargo +nightly --offline test", "cargo test"),
        ("pnpm exec vitest", "Vitest"),
        ("node node_modules/jest/bin/jest.js", "Jest"),
        ("node --import tsx --test", "node --test"),
        ("go vet ./...", "the command"),
        ("cargo nextest run", "the command"),
        ("node test.js", "the command"),
    ],
)
def test_a_runner_is_known_behind_its_launcher(command, name):
    assert runner_for(shlex.split(command)).name == name


def test_a_compilers_message_is_told_from_a_tests():
    compilers = [
        "[ERROR] /a/Shop.java:[3,9] cannot find symbol",
        "e: file:///a/Shop.kt:3:9 Unresolved reference",
        "Shop.cs(3,9): error CS0103: no such name",
        "\x1b[91merror\x1b[0m TS2322: wrong type",
        "error[E0425]: cannot find value",
        "FAIL\texample.com/m [build failed]",
    ]
    tests = [
        "    shop_test.go:12: got 3",
        "[ERROR]   ShopTest.adult:12 expected: <true>",
        "error: test failed, to rerun pass `--lib`",
        "\tat Shop.adult(Shop.java:3)",
        "/a/ShopTests.swift:12: error: ShopTests.testAdult : XCTAssertTrue failed",
    ]
    assert [shows_compile_error(f"x\n{each}\n") for each in compilers + tests] == [True] * 6 + [False] * 5
