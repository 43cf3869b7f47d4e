"""Test code that no file name gives away."""

import pytest

from mutants.candidate import SourceFile
from mutants.languages import language_of, outline_of

CRATE = {
    "src/lib.rs": """#[cfg(all(not(any(a, b)), test))]
// Shared by the tests.
pub(crate) mod fakes;
mod stock;
#[cfg(not(test))]
mod clock;
#[cfg(test)]
#[path = "odd/place.rs"]
mod moved;
#[cfg(test)]
mod checks { mod data; }
#[cfg(test)]
mod both;
""",
    "src/main.rs": "mod both;\n",
    "src/fakes/mod.rs": "mod deep;\n",
    "src/stock.rs": "#[cfg(test)]\nmod seed;\nmod fakes;\n",
}


@pytest.mark.parametrize(
    ("names", "is_test"),
    [
        ("fakes/mod fakes/deep odd/place checks/data stock/seed", True),
        ("lib stock clock both stock/fakes data", False),
    ],
)
def test_a_rust_file_that_only_tests_declare(names, is_test):
    def search(word):
        return [(path, text.encode()) for path, text in CRATE.items() if word in text]

    is_test_module = language_of("a.rs").is_test_module
    assert [name for name in names.split() if is_test_module(f"src/{name}.rs", search) != is_test] == []


@pytest.mark.parametrize(
    ("path", "code", "lines"),
    [
        ("a.ts", "const f = (a) => a < 3;\nif (import.meta.vitest) {\n  it('f', () => f(1) < 3);\n}\n", {1}),
        ("a.rs", "#![cfg(test)]\nfn f(a: u8) -> bool { a < 3 }\n", set()),
        ("a.rs", "fn f(a: u8) -> bool {\n    #[cfg(test)]\n    note(a < 9);\n    a < 3\n}\n", {4}),
    ],
)
def test_tests_inside_a_source_file_take_no_plants(path, code, lines):
    language = language_of(path)
    found = language.candidates(SourceFile(path, code.encode(), None, None), language.operators())
    assert {each.line for each in found} == lines


def test_an_outline_knows_vitests_block():
    outline = outline_of("a.js", b"let a = 1;\nif (import.meta.vitest) {\n  check(a);\n}\n")
    assert [(block.first, block.last) for block in outline.test_blocks] == [(2, 4)]
