"""Past bugs in languages other than Python."""

from tests.tools import program

EVERYTHING = "git cat-file --batch-all-objects --batch; find . -type f | xargs cat"
CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'


def rust(age="a > 18", half="a / 3", tests=""):
    return (
        f"pub fn is_adult(a: u8) -> bool {{\n    {age}\n}}\n\npub fn half(a: u8) -> u8 {{\n    {half}\n}}\n\n"
        f"#[cfg(test)]\nmod tests {{\n    // SECRET\n{tests}}}\n"
    )


def plan(project, *args, **how):
    path = project.outside("")
    result = project.cli("plan", "--source", "history", "--json", "--out", path, *args, **how)
    assert result.code == 0, result.err
    return result.json, path


def test_inline_tests_prove_a_bug_and_are_never_shown(project):
    program("cargo")
    adult = "    #[test]\n    fn adult() { assert!(super::is_adult(18)); }\n"
    halves = "    #[test]\n    fn halves() { assert_eq!(super::half(6), 3); }\n"
    project.commit({"Cargo.toml": CARGO, "src/lib.rs": rust()})
    project.commit({"src/lib.rs": rust("a >= 18", tests=adult), "Cargo.toml": CARGO + "\n"}, "Fix the age")
    project.commit({"src/lib.rs": rust("a >= 18", "a / 2", adult + halves)}, "fix(half): divide by two")
    suite, path = plan(
        project, "--witness-cmd", "cargo test --offline", "--witness-jobs", "1", "--view", "snapshot"
    )
    [case] = suite["cases"]
    assert [(p["function"], p["witnessedBy"], p["also"]) for p in case["plants"]] == [
        ("is_adult", "tests::adult", []),
        ("half", "tests::halves", []),
    ]
    seen = project.look(EVERYTHING, "--suite", path, plants=None)
    assert "a > 18" in seen and "SECRET" not in seen


def test_hide_tests_takes_them_out_of_source_files(project):
    project.commit({"src/lib.rs": rust(), "src/other.rs": rust(half="a")})
    project.commit({"src/lib.rs": rust("a >= 18", tests="    fn more() {}\n")})
    plants = [{"file": "src/lib.rs", "line": 2, "original": "    a >= 18", "mutated": "    a >= 19"}]
    seen = project.look(f"{EVERYTHING}; git diff main change", "--hide-tests", plants=plants)
    assert "-    a > 18\n+    a >= 19" in seen and "SECRET" not in seen and "a >= 18" not in seen


def test_a_missing_grammar_is_named_and_its_results_are_not_kept(project, tmp_path):
    source = "package p\n\nfunc IsAdult(a int) bool {{\n\treturn a {} 18\n}}\n".format
    project.commit({"a.go": source(">")})
    project.commit({"a.go": source(">="), "a_test.go": "package p\n", "go.mod": "module p\n"}, "Fix the age")
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['tree_sitter_go'] = None\n")
    without = project.cli("plan", "--source", "history", env={"PYTHONPATH": str(tmp_path)}, installed=True)
    assert without.code != 0 and "`go` extra" in " ".join(without.err.split())
    assert plan(project)[0]["cases"][0]["plants"][0]["category"] == "off-by-one"


def test_a_new_field_that_the_tests_use_is_a_feature(project):
    source = "package p\n\ntype O struct {{\n\tA int\n{}}}\n\nfunc f(o O) int {{\n\treturn o.A{}\n}}\n".format
    project.commit({"a.go": source("", "")})
    project.commit(
        {"a.go": source("\tExtra int\n", " + o.Extra"), "a_test.go": "var _ = O{Extra: 1}"}, "Fix f"
    )
    assert "want of a new name" in " ".join(project.cli("plan", "--source", "history").err.split())
