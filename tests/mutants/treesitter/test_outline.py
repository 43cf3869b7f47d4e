"""One outline serves every grammar."""

import subprocess
import sys

import pytest

from mutants.candidate import SourceFile
from mutants.fixes.earlier import blocks_around
from mutants.fixes.hunks import hunks_of
from mutants.fixes.inline import blanked, inline_test_lines, with_tests_of
from mutants.generate import find_candidates
from mutants.languages import LANGUAGES, language_of, outline_of
from mutants.proposed import proposed_plant

# In each, `total` takes two parameters, calls `add`, and holds `a + 1` and the comment `why`.
SAMPLES = {
    "a.go": (
        'package p\n\nimport "fmt"\n\nvar limit = 1\n\n// Sums.\nfunc (c *Cart[T]) total(a, b int) int {\n'
        '\treturn c.add(a + 1, "//") // why\n}\n',
        ["limit", "Cart.total"],
    ),
    "a.rs": (
        "use std::fmt;\n\nimpl<T> Sum for Cart<T> {\n    /// Sums.\n    #[inline]\n    fn total(&self, a: u8) -> u8 {\n"
        '        self.add(a + 1, "//") // why\n    }\n}\n',
        ["Cart.total"],
    ),
    "A.java": (
        "package p;\nimport java.util.List;\nenum Cart {\n  ONE;\n  /** Sums. */\n  @Override\n"
        '  int total(int a, int b) {\n    return add(a + 1, "//"); // why\n  }\n}\n',
        ["Cart.ONE", "Cart.total"],
    ),
    "a.ts": (
        'import { add } from "x"\ninterface Options { a: 1 }\n/** Sums. */\n'
        'export const total = (a: number, b: number) => {\n  return add(a + 1, "//") // why\n}\n',
        ["total"],
    ),
    "a.js": (
        '(function (root) {\n  "use strict";\n  var add = require("add");\n  function Cart() {}\n  // Sums.\n'
        '  Cart.prototype.total = function (a, b) {\n    return add(a + 1, "//"); // why\n  };\n})(this);\n',
        ["Cart", "Cart.total"],
    ),
    "a.cjs": (
        'module.exports = {\n  // Sums.\n  total(a, b) {\n    return add(a + 1, "//"); // why\n  },\n};\n',
        ["total"],
    ),
    "A.cs": (
        "using System;\nnamespace Shop;\nclass Cart\n{\n    int limit = 1;\n    /// Sums.\n    [Pure]\n"
        '    int total(int a, int b)\n    {\n        return add<int>(a + 1, "//"); // why\n    }\n}\n',
        ["Cart.limit", "Cart.total"],
    ),
    "A.kt": (
        "package p\n\nclass Cart(val b: Int) {\n    val limit = 1\n    companion object {\n        /** Sums. */\n"
        '        fun total(a: Int, b: Int): Int {\n            return b.add(a + 1, "//") // why\n        }\n    }\n}\n',
        ["Cart.limit", "Cart.total"],
    ),
    "a.rb": (
        'require "set"\nmodule Shop\n  class Cart\n    LIMIT = 1\n    # Sums.\n    def self.total(a, b)\n'
        '      add a + 1, "#" # why\n    end\n  end\nend\n',
        ["Cart.LIMIT", "Cart.total"],
    ),
    "a.php": (
        "<?php\nnamespace Shop;\nuse A\\B;\nclass Cart\n{\n    private $limit = 1;\n    /** Sums. */\n"
        '    function total($a, $b)\n    {\n        return $this->add($a + 1, "//"); # why\n    }\n}\n',
        ["Cart.limit", "Cart.total"],
    ),
    "a.c": (
        "#include <a.h>\n#ifdef X\nstatic int limit = 1;\n#endif\n/* Sums. */\nstatic int *total(int a, int b)\n{\n"
        '    return add(a + 1, "//"); /* why */\n}\n',
        ["limit", "total"],
    ),
    "a.h": (
        "#pragma once\nnamespace shop {\n// Sums.\ntemplate <class T>\nint &Cart<T>::total(int a, int b) {\n"
        '  return this->add(a + 1, "//"); // why\n}\n}\n',
        ["Cart.total"],
    ),
}


def outline(path, text):
    return outline_of(path, text.encode())


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


def test_every_grammar_has_a_sample():
    assert {language_of(path) for path in SAMPLES} == {each for each in LANGUAGES if each.wheels}


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_is_divided_into_named_units(path):
    text, names = SAMPLES[path]
    found, line = outline(path, text), line_of(text, "a + 1")
    total = found.units[-1]
    assert [unit.name for unit in found.units] == names
    assert (total.first, found.parameters(total), found.calls(total)) == (line_of(text, "Sums."), 2, {"add"})
    assert total.first not in found.code(total)
    assert found.code(total)[line].rstrip(");").endswith(('"//"', '"#"'))
    name, (first, last) = language_of(path).enclosing_function(path, text.encode(), line, line)
    assert (name, total.first < first < line, last) == (names[-1], True, total.last)


@pytest.mark.parametrize("path", SAMPLES)
def test_only_a_change_of_code_is_a_fix_or_a_plant(path):
    text, _ = SAMPLES[path]

    def judged(old, new):
        changed = text.replace(old, new)
        problem = language_of(path).problem(path, text.encode(), changed.encode())
        hunks = hunks_of(path, outline(path, text), outline(path, changed))
        return problem and problem[0], [hunk.edit.line for hunk in hunks]

    for old, new in (("why", "because"), ("Sums", "Adds"), ("a + 1", "a  +\n 1")):
        assert judged(old, new)[0] == "equivalent"
    assert judged("why", "because")[1] == judged("a + 1", "a  +\n 1")[1] == []
    assert judged("a + 1", "a - 1") == judged('1, "', '1, " ') == (None, [line_of(text, "a + 1")])
    assert judged("a + 1", "a + ] 1")[0] == "invalid"


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize(("start", "end", "encoding"), [("\ufeff", "\r\n", "utf-8"), ("", "\n", "latin-1")])
def test_lines_are_the_same_however_the_file_was_saved(path, start, end, encoding):
    text, _ = SAMPLES[path]
    saved = outline_of(path, (start + text.replace("Sums", "Sümé").replace("\n", end)).encode(encoding))
    plain = outline(path, text)
    assert [(unit, saved.code(unit)) for unit in saved.units] == [(u, plain.code(u)) for u in plain.units]


def test_brackets_that_regroup_are_code():
    before, after = (
        outline("a.go", f"func f() int {{\n\treturn {each}\n}}\n") for each in ("a+b*c", "(a+b)*c")
    )
    assert len(hunks_of("a.go", before, after)) == 1


def test_a_new_overload_is_not_taken_for_the_one_that_was_fixed():
    old = "  int f(int a) {\n    return a;\n  }\n"
    new = "  int f(long a, long b) {\n    return 0;\n  }\n" + old.replace("a;", "a + 1;")
    [hunk] = hunks_of("A.java", *(outline("A.java", f"class A {{\n{each}}}\n") for each in (old, new)))
    assert (hunk.edit.mutated, hunk.edit.original) == ("    return a;", "    return a + 1;")


def test_a_macro_that_cannot_be_parsed_costs_no_other_function():
    text = (
        "typedef struct {\n  void *(CALL *make)(int size);\n} hooks;\n"
        "int walk(list *all) {\n  int n = SIZE(struct, *);\n  return n @;\n}\nint clean(int a) {\n  return a;\n}\n"
    )
    found = outline("a.c", text)
    assert {u.name: found.is_readable(u) for u in found.units} == {
        "hooks": False,
        "walk": True,
        "clean": True,
    }
    assert language_of("a.c").problem("a.c", text.encode(), text.replace("a;", "-a;").encode()) is None


@pytest.mark.parametrize(
    ("path", "before", "after", "is_changed"),
    [
        ("a.go", 'import (\n"math/rand"\n)', 'import (\n"crypto/rand"\n)', True),
        ("a.ts", 'import { a } from "x"', 'import { a } from "y"', True),
        ("a.ts", 'import { a } from "x"', 'import {\n  b,\n  type a,\n} from "x"', False),
        ("a.rs", "use a::b;", "use a::{b, c::d};", False),
        ("a.c", "#include <a.h>", "#include <a.h>\n#include <b.h>", False),
    ],
)
def test_a_new_import_changes_no_other(path, before, after, is_changed):
    old, new = (outline(path, text).imports() for text in (before, after))
    assert any(new.get(name, source) != source for name, source in old.items()) == is_changed


@pytest.mark.parametrize(
    ("path", "head", "function", "tail"),
    [
        ("a.go", 'package p\n\nimport "fmt"\n\n', "// Doc.\nfunc f{}() {{\n\tg()\n}}\n", ""),
        ("A.cs", "namespace N {\nclass A {\n", "// Doc.\nvoid F{}() {{\n  G();\n}}\n", "}\n}\n"),
        ("a.rb", "module M\nclass A\n", "# Doc.\ndef f{}\n  g\nend\n", "end\nend\n"),
    ],
)
def test_a_file_stays_whole_without_any_run_of_its_functions(path, head, function, tail):
    found = outline(path, head + "".join(map(function.format, range(9))) + tail)
    runs = {blocks_around(found, unit.first, 8)[-1] for unit in found.units}
    assert len(runs) == 3
    for first, last in runs:
        rest = "\n".join([*found.lines[: first - 1], *found.lines[last:], ""])
        assert rest.startswith(head) and rest.endswith(tail)
        assert (outline(path, rest).errors(), rest.count("Doc.")) == (0, 6)


def test_lines_are_widened_to_their_statement():
    data = b"package p\nfunc f() {\n\tif g(1,\n\t\t2) {\n\t\th(1,\n\t\t\t2)\n\t}\n}\n"
    assert [language_of("a.go").statement_lines(data, n, n) for n in (3, 6)] == [range(3, 5), range(5, 7)]


RUST = (
    "mod m {\n    fn f() -> u8 { 1 }\n    #[test]\n    fn old() {}\n}\n\n"
    "#[cfg(test)]\nmod tests {\n    fn t() {}\n}\n"
)


def test_inline_tests_are_no_units_and_can_be_taken_out_in_place():
    found = outline("a.rs", RUST)
    assert [[unit.name for unit in units] for units in (found.units, found.tests)] == [
        ["m.f"],
        ["m.old", "tests.t"],
    ]
    data = RUST.replace("\n", "\r\n").encode()
    assert (
        blanked(data, inline_test_lines("a.rs", data))
        == b"mod m {\r\n    fn f() -> u8 { 1 }\r\n\r\n\r\n}\r\n"
    )


def test_old_code_gets_new_tests_in_their_own_modules():
    new = "fn helper() {}\n" + RUST.replace("old", "new").replace("t()", "u()").replace("1", "2")
    expected = RUST.replace("old", "new").replace("t()", "u()")
    assert with_tests_of("a.rs", RUST.encode(), new.encode()).decode() == expected


@pytest.mark.parametrize(
    ("line", "mutated", "reason"),
    [
        (3, '    g(a + b, "//")', None),
        (3, "    g(a, b)// The wrong way round.", "it adds a comment"),
        (3, "    g(a, 1)", "an unused name (`b`)"),
        (3, "    g(b, a", "does not parse"),
        (3, "    g(\n        b, a,\n    )", "the same code"),
        (6, "fn t() { f(2); }", "it changes a test"),
    ],
)
def test_a_models_plant_is_checked(line, mutated, reason):
    text = "fn f(a: u8) -> u8 {\n    let b = a / 2;\n    g(b, a)\n}\n#[test]\nfn t() { f(1); }\n"
    source = SourceFile("a.rs", text.encode(), frozenset(range(1, 7)))
    result = proposed_plant(source, line, text.split("\n")[line - 1], mutated, "other", "")
    assert reason in result.reason if reason else result.function == "f"


def test_a_language_with_no_operators_says_what_it_has():
    _, [skip] = find_candidates([SourceFile("a.rb", b"def f\n  1\nend\n", frozenset({2}))])
    assert skip.reason == "no operators are written for Ruby: use --source history or model"


def test_no_grammar_is_imported_until_a_file_needs_it():
    code = "import sys, calibrate.planning.sources; print([m for m in sys.modules if m.startswith('tree_sitter')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
